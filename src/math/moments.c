/*
 * Merging moments, and least squares from them.
 */
#include "math/moments.h"

/* An input with less than this share of its variance left by the earlier ones adds nothing. */
#define COLLINEAR 1e-11

/* Adds the data behind "from", with its weights multiplied by scale. */
void
moments_merge(double *into, const double *from, int d, double scale)
{
	if (!(from[0] * scale > 0))
		return;
	moments_add(into, d, from + 1, from[0] * scale);
	for (int i = 1 + d; i < moments_width(d); i++)
		into[i] += from[i] * scale;
}

/* The moments of some of the numbers, in the order given. */
void
moments_select(double *into, const double *from, int d, const int *kept, int n_kept)
{
	into[0] = from[0];
	for (int i = 0; i < n_kept; i++)
	{
		into[1 + i] = from[1 + kept[i]];
		for (int j = 0; j <= i; j++)
			into[moments_product(n_kept, i, j)] = from[moments_product(d, kept[i], kept[j])];
	}
}

/*
 * Regresses number 0 on the other d - 1 by sweeping, and returns the residual sum of squares.
 */
double
moments_regress(const double *moments, int d, double *slopes)
{
	double *a;
	double residual;

	if (d == 1)
		return moments[2];

	a = new_array(double, (int64) d *d);
	for (int i = 0; i < d; i++)
		for (int j = 0; j < d; j++)
			a[i * d + j] = moments[moments_product(d, i, j)];
	for (int k = 1; k < d; k++)
	{
		double *pivot_row = a + (size_t) k * d;
		double pivot = pivot_row[k];
		bool usable = pivot > COLLINEAR * moments[moments_product(d, k, k)];

		for (int j = 0; j < d; j++)
			pivot_row[j] = usable ? pivot_row[j] / pivot : 0;
		for (int i = 0; i < d; i++)
		{
			double factor = i == k ? 0 : a[i * d + k];

			for (int j = 0; j < d; j++)
				a[i * d + j] -= factor * pivot_row[j];
		}
	}
	for (int k = 1; k < d; k++)
		slopes[k - 1] = a[(size_t) k * d];
	residual = fmax(a[0], 0);
	pfree(a);
	return residual;
}

/* The weighted sum of squares of number 0 about a given linear function of the others. */
double
moments_residual(const double *moments, int d, double intercept, const double *slopes)
{
	double offset = moments[1] - intercept;
	double squares = moments[moments_product(d, 0, 0)];

	for (int i = 1; i < d; i++)
	{
		offset -= slopes[i - 1] * moments[1 + i];
		squares -= 2 * slopes[i - 1] * moments[moments_product(d, i, 0)];
		for (int j = 1; j < d; j++)
			squares += slopes[i - 1] * slopes[j - 1] * moments[moments_product(d, i, j)];
	}
	return fmax(squares, 0) + moments[0] * offset * offset;
}
