/*
 * How much more the additive model's estimates vary under a sample design than they would among
 * independent rows of Kish's effective number.
 */
#ifndef BAYES_DESIGN_EFFECTS_H
#define BAYES_DESIGN_EFFECTS_H

#include "learn/logit/additive.h"
#include "learn/logit/cluster_folds.h"

/* The rows under their design, and the effects from which each row's residuals are taken. */
typedef struct Residuals
{
	const Counts *counts;	   /* with "layer_rows" */
	const ClusterFolds *folds; /* or NULL */
	double *effects;		   /* fitted to all the rows */
	double *held_out[N_FOLDS]; /* with folds: fitted without each */
} Residuals;

/* Ratios of variances. */
typedef struct DesignEffects
{
	double freedom;
	double overall;	 /* the mean of "tests", by what each input explains */
	double *tests;	 /* for each input, of its effects' common size */
	double *alone;	 /* the same, with the other inputs left out */
	double *values;	 /* for each input, of the variance that it explains */
	double *answers; /* for each answer and score */
} DesignEffects;

/*
 * "weights" are those of the slots. "owners" gives each slot's answer or -1, in the order of the
 * slots; it is NULL if no answers are wanted.
 */
extern DesignEffects design_effects(const Residuals *residuals, const Additive *additive,
									const double *weights, const int *owners, int n_answers);

#endif
