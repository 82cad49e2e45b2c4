/*
 * The list of learners.
 */
#include "learn/learner.h"

const OptionSpec target_option[] = {{"target", OPTION_TEXT, "\"vote\""}, {NULL}};
const OptionSpec structure_option[] = {{"structure", OPTION_OBJECT, "{\"b\": [\"a\"]}"}, {NULL}};

static const Learner *const learners[] = {
	&naive_bayes_learner, &tan_learner,			&chow_liu_learner,		 &network_learner,
	&em_learner,		  &pair_counts_learner, &learn_network_learner,	 &latent_class_learner,
	&linear_learner,	  &hmm_learner,			&markov_mixture_learner, &markov_network_learner};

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
