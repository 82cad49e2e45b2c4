/*
 * Arithmetic on the few shares of one step of a chain, four at a time. As with Lanes, the bits do
 * not depend on the processor; but eight lanes would mostly be empty here.
 */
#ifndef BAYES_SHARES_H
#define BAYES_SHARES_H

#include "base/base.h"

#define QUAD 4

/* A share below exp of this, about 1e-250, becomes zero before it can turn subnormal and slow. */
#define LEAST_LOG_SHARE (-575.0)

typedef double Quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(sizeof(double))));
typedef uint64 QuadBits __attribute__((vector_size(sizeof(Quad))));

static pg_attribute_always_inline void
add_scaled(double *restrict into, const double *restrict from, double scale, int n)
{
	int i = 0;

	for (; i + QUAD <= n; i += QUAD)
		*(Quad *) (into + i) += scale * *(const Quad *) (from + i);
	for (; i < n; i++)
		into[i] += scale * from[i];
}

/*
 * exp(x) is 2^n exp(r) with |r| at most half of log 2, where 13 terms of the series reach full
 * precision. Adding 1.5 * 2^52 rounds n and leaves it in the low bits.
 */
static pg_attribute_always_inline void
quad_exp(Quad *values)
{
	const double rounder = 0x1.8p52;
	QuadBits kept = (QuadBits) (*values >= LEAST_LOG_SHARE);
	Quad x = (Quad) ((QuadBits) *values & kept);
	Quad shifted = x * M_LOG2E + rounder;
	Quad n = shifted - rounder;
	Quad r = x - n * 0x1.62e42feep-1 - n * 0x1.a39ef35793c76p-33; /* log 2 in two parts */
	Quad r2 = r * r;
	Quad r4 = r2 * r2;
	Quad low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
	Quad middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
	Quad high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800 + r * (1.0 / 39916800)) +
				r4 * (1.0 / 479001600);
	Quad series = low + r4 * (middle + r4 * high);

	*values = (Quad) (((QuadBits) series + ((QuadBits) shifted << 52)) & kept);
}

/* In place. No log may be above zero. */
static pg_attribute_always_inline void
shares_from_logs(double *values, int n)
{
	int i = 0;

	for (; i + QUAD <= n; i += QUAD)
		quad_exp((Quad *) (values + i));
	for (; i < n; i++)
		values[i] = values[i] >= LEAST_LOG_SHARE ? exp(values[i]) : 0;
}

#endif
