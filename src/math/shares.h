/*
 * Arithmetic on the few shares of one step of a chain, four at a time. As with Lanes, the bits do
 * not depend on the processor; but eight lanes would mostly be empty here.
 */
#ifndef BAYES_SHARES_H
#define BAYES_SHARES_H

#include "base/base.h"

#define QUAD 4

typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(sizeof(double))));

static pg_attribute_always_inline void
add_scaled(double *restrict into, const double *restrict from, double scale, int n)
{
	int i = 0;

	for (; i + QUAD <= n; i += QUAD)
		*(Quad *) (into + i) += scale * *(const Quad *) (from + i);
	for (; i < n; i++)
		into[i] += scale * from[i];
}

#endif
