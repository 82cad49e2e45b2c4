/*
 * Arithmetic on short arrays, such as the state probabilities at one step of a Markov chain, four
 * doubles at a time. The bits do not depend on the processor.
 */
#ifndef BAYES_QUADS_H
#define BAYES_QUADS_H

#include "base/base.h"

#define QUAD 4

typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(sizeof(double))));

static pg_attribute_always_inline void
add_scaled(double *restrict into, const double *restrict from, double scale, int n)
{
	int i = 0;

#pragma GCC unroll 2
	for (; i + QUAD <= n; i += QUAD)
		*(Quad *) (into + i) += scale * *(const Quad *) (from + i);
	for (; i < n; i++)
		into[i] += scale * from[i];
}

static pg_attribute_always_inline void
scale_by(double *values, double scale, int n)
{
	int i = 0;

#pragma GCC unroll 2
	for (; i + QUAD <= n; i += QUAD)
		*(Quad *) (values + i) *= scale;
	for (; i < n; i++)
		values[i] *= scale;
}

/* Returns the sum of the products. */
static pg_attribute_always_inline double
multiply(double *into, const double *a, const double *b, int n)
{
	Quad sums = {0};
	double rest = 0;
	int i = 0;

#pragma GCC unroll 2
	for (; i + QUAD <= n; i += QUAD)
		sums += *(Quad *) (into + i) = *(const Quad *) (a + i) * *(const Quad *) (b + i);
	for (; i < n; i++)
		rest += into[i] = a[i] * b[i];
	return (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest;
}

#endif
