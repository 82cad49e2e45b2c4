/*
 * How a classifier's scores vary over its training rows. It stands in for the joint distribution of
 * the inputs, in summing over those that a question leaves out and in sharing importance.
 *
 * Each input has two scores in a row: what it says alone (alone.h; for a bag, its credit), with the
 * row itself left out of the counts; and its credit (logit.h). With more than two classes, a
 * variance or covariance is the mean of those of the log-odds of two different classes, drawn by
 * their shares.
 */
#ifndef BAYES_SPREAD_H
#define BAYES_SPREAD_H

#include "model/logit/logit.h"

/* Covariances are kept for this many inputs: those whose scores vary most. */
#define MAX_LEADERS 64

typedef struct Spread
{
	double rows; /* the effective number of rows that were measured */

	/* For each input: a mean of each score, and a variance. */
	double *alone_means;
	double *credit_means;
	double *alone_variances;
	double *credit_variances;

	int n_leaders;
	int *leaders; /* inputs, in order */

	/* Square and symmetric, over the leaders' scores alone, their credits, and the total score. */
	double *covariance;

	/* Of the leaders' scores alone, within a class. */
	double *within;
} Spread;

static inline int
spread_size(const Spread *spread)
{
	return 2 * spread->n_leaders + 1;
}

/* Positions in the covariance. That of a leader's score alone is the leader's own. */
static inline int
credit_column(const Spread *spread, int leader)
{
	return spread->n_leaders + leader;
}

static inline int
total_column(const Spread *spread)
{
	return 2 * spread->n_leaders;
}

static inline double
spread_covariance(const Spread *spread, int a, int b)
{
	return spread->covariance[a * spread_size(spread) + b];
}

/* What a sample design multiplies sampling variances by, beyond Kish's effect of the weights. */
typedef struct InputDesign
{
	double freedom; /* infinite without a design; 0 if it cannot tell the variances */
	double *tests;	/* for each input, of the size of its effects; NULL without a design */
	double *values; /* for each input, of the variance that it explains */
} InputDesign;

extern void input_design_store(Model *model, const Slots *slots, InputDesign design);
extern InputDesign input_design_load(const Model *model, const Slots *slots);

extern void spread_store(Model *model, const Slots *slots, const Spread *spread);
extern Spread *spread_load(const Model *model, const Slots *slots);

#endif
