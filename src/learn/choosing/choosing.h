/*
 * Evidence on the number of latent classes, from refits: to folds, to rows simulated from one class
 * fewer, and to bootstrap samples. Each refit is a replicate of learn/resampling.h, whose result is
 * a few plain numbers.
 */
#ifndef BAYES_CHOOSING_H
#define BAYES_CHOOSING_H

#include "learn/choosing/candidate.h"

/* How the rows' gains in log likelihood, from one class fewer, vary between samples. */
typedef struct GainDesign
{
	double effect;	/* their total's variance, over that in a simple random sample */
	double freedom; /* of that estimate; infinite without a design */
} GainDesign;

typedef struct HeldOut
{
	double log_likelihood;
	double gain;		   /* over one class fewer */
	double standard_error; /* of the gain, in a simple random sample */
} HeldOut;

/* folds.c. The gain and its error are NaN with one class, or if a held-out row cannot occur. */
extern HeldOut held_out_fit(const Candidate *candidate);

/* ratio_test.c. These need at least two classes. */
extern double likelihood_ratio(const Candidate *candidate);
extern GainDesign gain_design(const Candidate *candidate);
extern double ratio_p_value(const Candidate *candidate, GainDesign design, int replicates);

/* recurrence.c. Both give a figure for each class. */
extern double *class_sizes(const Candidate *candidate);
extern double *class_recurrence(const Candidate *candidate, int replicates);

#endif
