/*
 * The distinct rows of covariates, or patterns, and the sums over them that fit the logit of class
 * membership. Those sums are laid out as its parameters.
 */
#ifndef BAYES_PATTERNS_H
#define BAYES_PATTERNS_H

#include "data/rows/dataset.h"
#include "infer/exact/star.h"
#include "math/lanes.h"
#include "model/logit/membership.h"

/* What one covariate adds to a row of the design. */
typedef struct DesignTerm
{
	int column; /* or -1 */
	double x;
} DesignTerm;

typedef struct Patterns
{
	const Membership *membership;
	int n;
	int n_terms; /* of each; the constant has none */
	DesignTerm *terms;
	double *weights;
	double total;
	int *pattern_of; /* each row of the dataset */
	int *batch_starts;

	/*
	 * The classes lie side by side in this many blocks of lanes. For each block, "effects" and
	 * "sums" have a line for each column, after one for the terms that have no column.
	 */
	int blocks;
	Lanes *effects;	 /* as of patterns_settle */
	double *offsets; /* likewise, for each pattern: the log of its softmax's denominator */

	/* Work areas. For each block, the last two have a line for each row of a batch. */
	Lanes *sums;
	Lanes *priors;
	Lanes *posteriors;
} Patterns;

static inline DesignTerm
design_term(const Membership *membership, const Input *input, Value value)
{
	return (DesignTerm){membership->columns[input->first + input_place(input, value)],
						input_multiplier(input, value)};
}

extern Patterns *patterns_create(const Membership *membership, Dataset *rows);

/*
 * Under the present parameters, sets the sums that each column is expected to have in each class,
 * and the classes' shares. Returns the weighted sum of the logs of the softmax's denominators.
 */
extern double patterns_settle(const Patterns *patterns, double *fitted, double *shares);

/* Sets the probability of each class, as of patterns_settle. */
extern void pattern_shares(const Patterns *patterns, int pattern, double *shares);

/* The upper triangle of the second derivatives of that, in a square matrix. */
extern double *patterns_curvature(const Patterns *patterns);

/* As star_expect, for batch "index" of the dataset. Adds each column's sum in each class. */
extern double patterns_expect(const Patterns *patterns, Star *star, const Batch *batch, int index,
							  bool *done, double *sums);

#endif
