/*
 * Checking a recipe before it is stored or run: a learner's name, and its options mixed with those
 * of the registry.
 */
#include "api/registry/recipe.h"

#include "api/convert/output.h"
#include "utils/builtins.h"

static const OptionSpec registry_options[] = {{"freeze_columns", OPTION_BOOL, "true"},
											  {"frozen_columns", OPTION_OBJECT, "{}"},
											  {"by", OPTION_TEXT, "\"region\""},
											  {"group", OPTION_OBJECT, "{}"},
											  {"keep", OPTION_INTEGER, "10", 1, 1e9},
											  {"gate", OPTION_OBJECT, "{\"share\": 0.2}"},
											  {"warm_start", OPTION_BOOL, "false"},
											  {"incremental", OPTION_TEXT, "\"id\""},
											  {"window", OPTION_INTEGER, "30", 1, 1e6},
											  {"stale_hours", OPTION_NUMBER, "26", 0.01, 1e6},
											  {NULL}};

static const OptionSpec gate_options[] = {
	{"holdout", OPTION_TEXT, "\"public.checked_rows\""},
	{"share", OPTION_NUMBER, "0.2", 0.001, 0.9},
	{"key", OPTION_TEXT, "\"id\""},
	{"metric", OPTION_TEXT, "\"accuracy\"",
	 .choices = OPTION_CHOICES("log_loss", "brier", "accuracy", "auc", "rmse", "log_likelihood")},
	{"on_reject", OPTION_TEXT, "\"error\"", .choices = OPTION_CHOICES("warning", "error")},
	{"tolerance", OPTION_NUMBER, "0.01", 0, 1e100},
	{"same_columns", OPTION_BOOL, "false"},
	{"max_rows_lost", OPTION_NUMBER, "0.5", 0, 1},
	{"max_growth", OPTION_NUMBER, "1.5", 1, 1e9},
	{"max_answers_lost", OPTION_NUMBER, "0.5", 0, 1},
	{"max_unseen", OPTION_NUMBER, "0.5", 0, 1},
	{"max_drift", OPTION_NUMBER, "0.3", 0, 1},
	{"max_score_lost", OPTION_NUMBER, "0.5", 0, 1e9},
	{"max_score_gain", OPTION_NUMBER, "0.9", 0, 1},
	{NULL}};

const OptionSpec *const *
recipe_options(const Learner *learner, const OptionSpec *more)
{
	const OptionSpec **lists;
	int n = 0;

	while (learner->options[n] != NULL)
		n++;
	lists = new_array(const OptionSpec *, n + 2);
	lists[0] = more;
	for (int i = 0; i < n; i++)
		lists[i + 1] = learner->options[i];
	return lists;
}

void
recipe_check_method(const Learner *learner, const Json *options, const char *place)
{
	if (learner->fit == NULL)
		bad_argument(errmsg("bayes.%s does not give a model", learner->name),
					 errhint("Use \"chow_liu\" or \"tan\"."));
	if (learner->argument != NULL && json_get(options, learner->argument) == NULL)
		bad_argument(
			errmsg("method \"%s\" needs its %s", learner->name, learner->argument),
			errhint("Give a target as the %s argument, and anything else in the options.", place));
}

static void
check_recipe(const Learner *learner, const Json *options)
{
	const Json *gate = json_get(options, "gate");

	options_check(options, recipe_options(learner, registry_options));
	recipe_check_method(learner, options, "fourth");
	if (gate != NULL)
		options_check(gate, OPTION_LISTS(gate_options));
	options_exclusive(gate, "holdout", "share");
	options_exclusive(gate, "holdout", "key");
	if (json_get(options, "window") != NULL && json_get(options, "incremental") == NULL)
		bad_argument(errmsg("option \"window\" needs option \"incremental\""),
					 errhint("Name the column whose values are the periods, such as a day."));
	if (json_get(options, "incremental") != NULL && json_get(options, "window") == NULL &&
		!learner_folds_in_rows(learner))
		bad_argument(errmsg("method \"%s\" cannot fold in new rows", learner->name),
					 errhint("Add option \"window\", or use one of %s.",
							 learners_that(learner_folds_in_rows)));
}

/* Returns the learner's own options, its argument among them. */
SQL_FUNCTION(bayes_learner_options)
{
	const Json *options = json_from_datum(PG_GETARG_DATUM(1));
	Json *own = json_new_object();

	check_recipe(learner_named(string_argument(fcinfo, 0)), options);
	for (int i = 0; i < options->n; i++)
		if (!options_include(OPTION_LISTS(registry_options), options->keys[i]))
			json_add(own, options->keys[i], options->items[i]);
	return json_to_datum(own);
}

/* The option that a learner takes as its second argument, or NULL. */
SQL_FUNCTION(bayes_learner_argument)
{
	const char *argument = learner_named(string_argument(fcinfo, 0))->argument;

	if (argument == NULL)
		PG_RETURN_NULL();
	return CStringGetTextDatum(argument);
}

SQL_FUNCTION(bayes_learner)
{
	const Learner *learner = learner_named(string_argument(fcinfo, 0));
	Output output;

	output_begin(&output, fcinfo);
	put_text(&output, learner->argument);
	put_text(&output, learner_argument_type(learner));
	put_bool(&output, learner->regresses);
	put_bool(&output, learner->gather == GATHER_PAIRS);
	put_bool(&output, learner->mergeable);
	put_bool(&output, learner_folds_in_rows(learner));
	put_bool(&output, learner_runs_on_shards(learner));
	put_bool(&output, learner_warm_starts(learner));
	put_bool(&output, options_include(learner->options, "exclude"));
	return end_row(&output);
}
