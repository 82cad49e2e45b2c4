/*
 * Special functions, and sums over arrays of probabilities.
 */
#ifndef BAYES_SPECIAL_H
#define BAYES_SPECIAL_H

#include "base/base.h"

#define LOG_TWO_PI 1.8378770664093454836

/* False for NaN. */
static inline bool
is_within(double x, double low, double high)
{
	return x >= low && x <= high;
}

static inline double
bounded_exp(double x, double low, double high)
{
	return fmax(fmin(exp(x), high), low);
}

/* x log y, where 0 log 0 is 0. */
static inline double
x_log_y(double x, double y)
{
	return x > 0 ? x * log(y) : 0;
}

static inline double
sum_of(const double *values, int64 n)
{
	double sum = 0;

	for (int64 i = 0; i < n; i++)
		sum += values[i];
	return sum;
}

static inline double
largest_of(const double *values, int64 n)
{
	double largest = -INFINITY;

	for (int64 i = 0; i < n; i++)
		largest = Max(largest, values[i]);
	return largest;
}

/* The mean and variance of a mixture, built up one component at a time. */
typedef struct Mixture
{
	double weight;
	double mean;
	double variance;
} Mixture;

static inline void
mixture_add(Mixture *mixture, double weight, double mean, double variance)
{
	double share = weight / (mixture->weight += weight);
	double shift = mean - mixture->mean;

	mixture->mean += share * shift;
	mixture->variance +=
		share * (variance - mixture->variance) + share * (1 - share) * shift * shift;
}

extern int first_largest(const double *values, int n);
extern double normalize_sum(double *values, int n);
extern double normalize_logs(double *values, int n);

extern double digamma(double x);
extern double trigamma(double x);
extern double log_beta(double a, double b);
extern double log_rising(double a, double n);
extern double beta_cdf(double x, double a, double b);
extern double beta_quantile(double p, double a, double b);
extern double normal_quantile(double p);
extern double student_upper_quantile(double tail, double freedom);

#endif
