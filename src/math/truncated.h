/*
 * The standard normal distribution between two bounds, either of which may be infinite.
 */
#ifndef BAYES_TRUNCATED_H
#define BAYES_TRUNCATED_H

#include "base/base.h"

#define TRUNCATED_POINTS 120

typedef struct Truncated
{
	double log_mass;
	double mean;
	double variance;
} Truncated;

extern Truncated truncated_normal(double low, double high);

/*
 * Returns the place between the bounds where the density peaks. Fills in points, as offsets from
 * there, and positive weights in proportion to their probabilities.
 */
extern double truncated_points(double low, double high, double *offsets, double *weights);

#endif
