/*
 * The list of learners, and what each can do.
 */
#include "learn/learner.h"

#include "lib/stringinfo.h"

const OptionSpec target_option[] = {{"target", OPTION_TEXT, "\"vote\""}, {NULL}};
const OptionSpec structure_option[] = {{"structure", OPTION_OBJECT, "{\"b\": [\"a\"]}"}, {NULL}};

static const Learner *const learners[] = {
	&naive_bayes_learner, &network_learner,		   &tan_learner,
	&chow_liu_learner,	  &pair_counts_learner,	   &linear_learner,
	&em_learner,		  &latent_class_learner,   &learn_network_learner,
	&hmm_learner,		  &markov_mixture_learner, &markov_network_learner,
	&classifier_learner,  &logistic_learner,	   &rake_learner};

const Learner *
learner_named(const char *name)
{
	const char *names[lengthof(learners)];

	for (size_t i = 0; i < lengthof(learners); i++)
	{
		names[i] = learners[i]->name;
		if (strcmp(names[i], name) == 0)
			return learners[i];
	}
	bad_argument(errmsg("there is no learner \"%s\"", clipped(name)),
				 errhint_nearest(name, names, lengthof(learners), "learners"));
}

/* NULL if no learner makes models of this kind. */
const Learner *
learner_of(const Model *model)
{
	for (size_t i = 0; i < lengthof(learners); i++)
		if (strcmp(model->kind->name, learners[i]->name) == 0)
			return learners[i];
	return NULL;
}

/* The second argument sets an option, so that option's spec gives its type. */
const char *
learner_argument_type(const Learner *learner)
{
	int forms;

	if (learner->argument == NULL)
		return NULL;
	forms = option_spec(learner->options, learner->argument)->forms;
	if (forms == OPTION_INTEGER)
		return "integer";
	return forms == OPTION_TEXT ? "text" : "jsonb";
}

/* Its counts can be kept and added to: in its models, or as those of bayes.pair_counts. */
bool
learner_folds_in_rows(const Learner *learner)
{
	return learner->fit != NULL && (learner->mergeable || learner->gather == GATHER_PAIRS);
}

bool
learner_runs_on_shards(const Learner *learner)
{
	return learner_folds_in_rows(learner) || learner->sharded_passes;
}

bool
learner_warm_starts(const Learner *learner)
{
	return options_include(learner->options, "init");
}

char *
learners_that(bool (*test)(const Learner *learner))
{
	StringInfo list = makeStringInfo();
	const char *names[lengthof(learners)];
	int n = 0;

	for (size_t i = 0; i < lengthof(learners); i++)
		if (test(learners[i]))
			names[n++] = learners[i]->name;
	for (int i = 0; i < n; i++)
	{
		if (i > 0)
			appendStringInfoString(list, i < n - 1 ? ", " : " and ");
		appendStringInfoString(list, names[i]);
	}
	return list->data;
}
