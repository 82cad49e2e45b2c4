/*
 * Iterative scaling (Deming and Stephan 1940): the factors of one margin after another are
 * multiplied by the margin that is wanted over the one that they now give.
 */
#ifndef BAYES_SCALING_H
#define BAYES_SCALING_H

#include "base/base.h"

/* The log of a factor after its step. One that reaches nothing stays as it is. */
static inline double
scaled_log(double factor, double wanted, double current)
{
	return log(factor) + (current > 0 ? log(wanted) - log(current) : 0);
}

#endif
