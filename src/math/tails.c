/*
 * Upper tails of the distributions of test statistics.
 */
#include "math/tails.h"

#include "math/special.h"

/* Past this many degrees of freedom, the beta ratio loses more than the limit does. */
#define LARGE_FREEDOM 1e8
#define MAX_TERMS 100000

/* The upper incomplete gamma ratio, by a series or a continued fraction (DLMF 8.7.1 and 8.9.2). */
static double
gamma_tail(double a, double x)
{
	double front = exp(a * log(x) - x - lgamma(a));
	double value = x + 1 - a;
	double c = value;
	double d = 0;

	if (x < a + 1)
	{
		double term = 1 / a;
		double sum = term;

		for (int i = 1; i < MAX_TERMS && term > 1e-17 * sum; i++)
			sum += term *= x / (a + i);
		return 1 - front * sum;
	}
	for (int i = 1; i < MAX_TERMS; i++)
	{
		double numerator = i * (a - i);
		double denominator = x + 2 * i + 1 - a;

		d = 1 / (denominator + numerator * d);
		c = denominator + numerator / c;
		value *= c * d;
		if (fabs(c * d - 1) < 1e-15)
			break;
	}
	return front / value;
}

double
f_tail(double f, double above, double below)
{
	if (isnan(f) || !(above > 0 && below > 0))
		return NAN;
	if (f <= 0 || isinf(f * above))
		return f <= 0;
	if (below > LARGE_FREEDOM)
		return gamma_tail(above / 2, f * above / 2);
	return beta_cdf(below / (below + above * f), below / 2, above / 2);
}
