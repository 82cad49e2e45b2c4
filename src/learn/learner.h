/*
 * The learners. Each says what it needs from the rows and turns that into a model; reading,
 * counting, parallel work and merging are the same for all.
 */
#ifndef BAYES_LEARNER_H
#define BAYES_LEARNER_H

#include "model/model.h"

/* The smoothing of the counting learners: one in each cell. */
#define LAPLACE_PRIOR ((Prior){false, 1})

typedef struct Learner
{
	const char *name;
	const char *argument; /* the option that the aggregate's second argument sets, or NULL */
	Gathering gather;
	bool mergeable;		  /* its models hold all that it counted */
	bool sharded_passes;  /* it iterates, and each shard can run a pass over its own rows */
	bool regresses;		  /* its target is a number, not a class */
	bool conditional;	  /* it models a class, of any type, given the rest; rows without one are
							 skipped */
	bool ordered_numbers; /* integers and floats are ordered numbers unless listed in "categorical"
						   */
	const OptionSpec *const *options;

	/* May be NULL. Checks the options before any row is read, and adds those that they imply. */
	void (*prepare)(Json *options);

	/* NULL if the counts themselves are the result. There is at least one row. */
	Model *(*fit)(const Counts *counts, const Json *options, Notices *notices);
} Learner;

extern const OptionSpec target_option[];
extern const OptionSpec structure_option[];

extern const Learner naive_bayes_learner;
extern const Learner network_learner;
extern const Learner pair_counts_learner;
extern const Learner chow_liu_learner;
extern const Learner tan_learner;
extern const Learner em_learner;
extern const Learner learn_network_learner;
extern const Learner latent_class_learner;
extern const Learner markov_network_learner;
extern const Learner linear_learner;
extern const Learner logistic_learner;
extern const Learner classifier_learner;
extern const Learner rake_learner;
extern const Learner hmm_learner;
extern const Learner markov_mixture_learner;

extern const Learner *learner_named(const char *name);
extern const Learner *learner_of(const Model *model);

/* What follows from a learner's description. */
extern const char *learner_argument_type(const Learner *learner); /* in SQL; NULL if it has none */
extern bool learner_folds_in_rows(const Learner *learner);
extern bool learner_runs_on_shards(const Learner *learner);
extern bool learner_warm_starts(const Learner *learner);

/* The names of the learners that pass a test, as "a, b and c". */
extern char *learners_that(bool (*test)(const Learner *learner));

#endif
