/*
 * The centre and spread of a numeric column, in which priors and limits on parameters are stated.
 */
#ifndef BAYES_SCALE_H
#define BAYES_SCALE_H

#include "data/count/family.h"

/* No variance falls below this share of its column's. */
#define VARIANCE_FLOOR 1e-9
#define MIN_VARIANCE 1e-250

static inline double
column_mean(const Variable *var)
{
	return var->margin != NULL ? var->margin[1] : 0;
}

/* Of a Gaussian column; 1 if it is constant. */
static inline double
column_variance(const Variable *var)
{
	return var->margin != NULL && var->margin[2] > 0
			   ? fmax(var->margin[2] / var->margin[0], MIN_VARIANCE)
			   : 1;
}

/* A constant column gets unit variance, the same in every class, so that it tells nothing. */
static inline double
variance_floor(const Variable *var)
{
	double squares = margin_squares(var, var->margin);

	return squares > 0 ? fmax(VARIANCE_FLOOR * squares / var->margin[0], MIN_VARIANCE) : 1;
}

#endif
