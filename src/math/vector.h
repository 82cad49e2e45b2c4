/*
 * Arithmetic on arrays of doubles.
 */
#ifndef BAYES_VECTOR_H
#define BAYES_VECTOR_H

#include "base/base.h"

/* Four sums run side by side, in an order that is the same on every machine. */
static inline double
dot(const double *a, const double *b, int64 n)
{
	double sums[4] = {0};
	int64 i = 0;

	for (; i + 4 <= n; i += 4)
		for (int lane = 0; lane < 4; lane++)
			sums[lane] += a[i + lane] * b[i + lane];
	for (; i < n; i++)
		sums[0] += a[i] * b[i];
	return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline void
add_scaled(double *restrict into, const double *restrict from, double scale, int64 n)
{
	for (int64 i = 0; i < n; i++)
		into[i] += scale * from[i];
}

static inline void
scale_by(double *values, double scale, int64 n)
{
	for (int64 i = 0; i < n; i++)
		values[i] *= scale;
}

static inline void
set_zero(double *values, int64 n)
{
	memset(values, 0, n * sizeof(double));
}

static inline void
set_equal(double *into, const double *from, int64 n)
{
	memcpy(into, from, n * sizeof(double));
}

#endif
