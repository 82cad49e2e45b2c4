/*
 * Checking a recipe before it is stored or run: a learner's name, and its options mixed with those
 * of the registry.
 */
#include "api/values.h"
#include "learn/learner.h"
#include "utils/builtins.h"

static const OptionSpec registry_options[] = {
	{"keep", OPTION_INTEGER, "10", 1, 1e9},	  {"gate", OPTION_OBJECT, "{\"share\": 0.2}"},
	{"warm_start", OPTION_BOOL, "false"},	  {"incremental", OPTION_TEXT, "\"id\""},
	{"window", OPTION_INTEGER, "30", 1, 1e6}, {NULL}};

static const OptionSpec gate_options[] = {
	{"holdout", OPTION_TEXT, "\"public.checked_rows\""},
	{"share", OPTION_NUMBER, "0.2", 0.001, 0.9},
	{"key", OPTION_TEXT, "\"id\""},
	{"metric", OPTION_TEXT, "\"accuracy\"",
	 .choices = OPTION_CHOICES("log_loss", "brier", "accuracy", "auc", "log_likelihood")},
	{"tolerance", OPTION_NUMBER, "0.01", 0, 1e100},
	{NULL}};

#define MAX_OPTION_LISTS 16

static bool
is_registry_option(const char *name)
{
	for (const OptionSpec *spec = registry_options; spec->name != NULL; spec++)
		if (strcmp(spec->name, name) == 0)
			return true;
	return false;
}

static void
check_recipe(const Learner *learner, const Doc *options)
{
	const OptionSpec *lists[MAX_OPTION_LISTS] = {registry_options};
	const Doc *gate = doc_get(options, "gate");

	for (int i = 0; learner->options[i] != NULL && i + 2 < MAX_OPTION_LISTS; i++)
		lists[i + 1] = learner->options[i];
	options_check(options, lists);
	if (learner->fit == NULL)
		bad_argument(errmsg("bayes.%s does not give a model", learner->name),
					 errhint("Use \"chow_liu\" or \"tan\"."));
	if (learner->argument != NULL && doc_get(options, learner->argument) == NULL)
		bad_argument(
			errmsg("method \"%s\" needs its %s", learner->name, learner->argument),
			errhint("Give a target as the fourth argument, and anything else in the options."));
	if (gate != NULL)
		options_check(gate, OPTION_LISTS(gate_options));
	options_exclusive(gate, "holdout", "share");
	options_exclusive(gate, "holdout", "key");
	if (doc_get(options, "window") != NULL && doc_get(options, "incremental") == NULL)
		bad_argument(errmsg("option \"window\" needs option \"incremental\""),
					 errhint("Name the column whose values are the periods, such as a day."));
	if (doc_get(options, "incremental") != NULL && !learner->mergeable &&
		learner->gather != GATHER_PAIRS)
		bad_argument(
			errmsg("method \"%s\" cannot fold in new rows", learner->name),
			errhint(
				"Option \"incremental\" is for naive_bayes, network, tan, chow_liu and linear."));
}

/* Returns the learner's own options, its argument among them. */
SQL_FUNCTION(bayes_learner_options)
{
	const Doc *options = doc_from_datum(PG_GETARG_DATUM(1));
	Doc *own = doc_object();

	check_recipe(learner_named(string_argument(fcinfo, 0)), options);
	for (int i = 0; i < options->n; i++)
		if (!is_registry_option(options->keys[i]))
			doc_add(own, options->keys[i], options->items[i]);
	return doc_to_datum(own);
}

/* The option that a learner takes as its second argument, or NULL. */
SQL_FUNCTION(bayes_learner_argument)
{
	const char *argument = learner_named(string_argument(fcinfo, 0))->argument;

	if (argument == NULL)
		PG_RETURN_NULL();
	return CStringGetTextDatum(argument);
}
