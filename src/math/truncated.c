/*
 * The closed forms cancel badly for a narrow range and underflow for a distant one. Gauss-Legendre
 * quadrature about the peak does neither, and is right to about ten digits.
 */
#include "math/truncated.h"

#include "math/special.h"

#define ORDER 5

/* The points stop where the log density has fallen this far below its peak. */
#define DEPTH 36.0

static const double nodes[ORDER] = {-0.9061798459386640, -0.5384693101056831, 0, 0.5384693101056831,
									0.9061798459386640};
static const double shares[ORDER] = {0.2369268850561891, 0.4786286704993665, 0.5688888888888889,
									 0.4786286704993665, 0.2369268850561891};

double
truncated_points(double low, double high, double *offsets, double *weights)
{
	double peak = fmin(fmax(0, low), high);
	double reach = 2 * DEPTH / (hypot(peak, sqrt(2 * DEPTH)) + fabs(peak));
	double start = fmax(low - peak, -reach);
	double half = fmax((fmin(high - peak, reach) - start) * ORDER / (2 * TRUNCATED_POINTS), 1e-200);

	for (int i = 0; i < TRUNCATED_POINTS; i++)
	{
		int panel = i / ORDER;
		double t = offsets[i] = start + half * (2 * panel + 1 + nodes[i % ORDER]);

		weights[i] = half * shares[i % ORDER] * exp(-t * (peak + t / 2));
	}
	return peak;
}

Truncated
truncated_normal(double low, double high)
{
	double offsets[TRUNCATED_POINTS];
	double weights[TRUNCATED_POINTS];
	double peak = truncated_points(low, high, offsets, weights);
	Mixture mixture = {0};

	for (int i = 0; i < TRUNCATED_POINTS; i++)
		mixture_add(&mixture, weights[i], offsets[i], 0);
	return (Truncated){log(mixture.weight) - (peak * peak + LOG_TWO_PI) / 2, peak + mixture.mean,
					   mixture.variance};
}
