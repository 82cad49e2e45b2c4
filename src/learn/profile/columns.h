/*
 * The nodes of a profile: corrected counts, and the covariance of their estimates.
 */
#ifndef BAYES_PROFILE_COLUMNS_H
#define BAYES_PROFILE_COLUMNS_H

#include "learn/profile/model_error.h"
#include "learn/profile/confusion.h"

typedef struct Profiling
{
	const Counts *counts; /* a row begins with its likelihood in each class */
	int k;
	double *shares;
	double *bases; /* the expected rows of each class, unweighted */
	Confusion *confusion;
	ModelError error;
} Profiling;

extern void row_probabilities(const Profiling *profiling, const Value *row, double *q);

/* Each fills the node's counts and meta. "var" is in the counts' schema. */
extern void profile_column(const Profiling *profiling, int var, ModelNode *node);

/* What the design multiplies the variance of the sizes by, beyond Kish's effect. */
extern double sizes_design_effect(const Profiling *profiling);

/*
 * The sampling variance is that at the shares of "inside". It returns the design's degrees of
 * freedom, or infinity without a design.
 */
extern double profile_sizes(const Profiling *profiling, const Profiling *inside, ModelNode *node);

#endif
