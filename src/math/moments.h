/*
 * Weighted moments of d numbers, as one flat array: the total weight, the d means, and the lower
 * triangle of the sums of products about the means, row by row. Centred sums stay accurate when
 * the data lie far from zero (Welford 1962; Chan, Golub and LeVeque 1979).
 */
#ifndef BAYES_MOMENTS_H
#define BAYES_MOMENTS_H

#include "base/base.h"

#define MAX_MOMENTS (MAX_PARENTS + 1)

static inline int
moments_width(int d)
{
	return 1 + d + d * (d + 1) / 2;
}

/* Where the sum of products of numbers i and j lies. */
static inline int
moments_product(int d, int i, int j)
{
	return 1 + d + (i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i);
}

/* The weight must be positive. */
static inline void
moments_add(double *moments, int d, const double *x, double weight)
{
	double total = moments[0] + weight;
	double share = weight / total;
	double spread = moments[0] * share;
	double *means = moments + 1;
	double *products = means + d;

	for (int i = 0; i < d; i++)
	{
		double scaled = spread * (x[i] - means[i]);

		for (int j = 0; j <= i; j++)
			*products++ += scaled * (x[j] - means[j]);
	}
	for (int i = 0; i < d; i++)
		means[i] += share * (x[i] - means[i]);
	moments[0] = total;
}

extern void moments_merge(double *into, const double *from, int d, double scale);
extern void moments_select(double *into, const double *from, int d, const int *kept, int n_kept);
extern double moments_regress(const double *moments, int d, double *slopes);
extern double moments_residual(const double *moments, int d, double intercept,
							   const double *slopes);

#endif
