/*
 * The sampling covariance of estimates that a learner has found from gathered rows (Binder 1983).
 */
#ifndef BAYES_SANDWICH_H
#define BAYES_SANDWICH_H

#include "model/design/variance.h"

/*
 * Sets the scores of a row of weight 1, which arrive as zeros. It returns false for a row that the
 * estimates leave out. What it allocates is freed after each row.
 */
typedef bool (*RowScorer)(void *argument, Value *row, double *scores);

typedef struct ScoreCovariance
{
	int n;
	double *matrix; /* n by n */
	double freedom; /* from the clusters and strata that hold some of the scored rows */
} ScoreCovariance;

/*
 * The covariance of the weighted totals of n scores, which need not be zero. The counts must have
 * "layer_rows", and the weights are theirs, as rescaled.
 */
extern ScoreCovariance score_covariance(const Counts *counts, int n, RowScorer scorer,
										void *argument);

/* B M B, for symmetric n by n matrices. The bread is the inverse of the curvature. */
extern double *sandwich(const double *bread, const double *meat, int n);

#endif
