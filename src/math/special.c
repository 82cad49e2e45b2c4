/*
 * Special functions, and sums over arrays of probabilities.
 */
#include "math/special.h"

#include <float.h>

/* Values this close, relative to their size, differ by rounding alone. */
#define TIE 1e-12

/* Past this many observations on both sides, a Beta is taken as a skewed normal. */
#define BETA_NORMAL_LIMIT 1e6

/* Past this many degrees of freedom, a series about the normal gives Student's t to 11 digits. */
#define STUDENT_NORMAL_LIMIT 1e5

/* The position of the largest value; the first wins a tie. */
int
first_largest(const double *values, int n)
{
	double largest = largest_of(values, n);

	for (int i = 0; i < n; i++)
		if (values[i] >= largest - TIE * fabs(largest))
			return i;
	return 0;
}

/* Scales values to sum to one, and returns the old sum. All zeros become uniform. */
double
normalize_sum(double *values, int n)
{
	double sum = sum_of(values, n);

	for (int i = 0; i < n; i++)
		values[i] = sum > 0 ? values[i] / sum : 1.0 / n;
	return sum;
}

/* Turns log weights into probabilities, and returns the log of their sum; zeros if it is -inf. */
double
normalize_logs(double *values, int n)
{
	double largest = largest_of(values, n);

	if (largest == -INFINITY)
	{
		memset(values, 0, n * sizeof(double));
		return largest;
	}
	for (int i = 0; i < n; i++)
		values[i] = exp(values[i] - largest);
	return largest + log(normalize_sum(values, n));
}

/* For x > 0: the recurrence up to 12, then the asymptotic series. */
double
digamma(double x)
{
	double sum = 0;
	double s;

	while (x < 12)
		sum -= 1 / x++;
	s = 1 / (x * x);
	return sum + log(x) - 0.5 / x -
		   s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s / 132))));
}

double
trigamma(double x)
{
	double sum = 0;
	double s;

	while (x < 12)
	{
		sum += 1 / (x * x);
		x++;
	}
	s = 1 / (x * x);
	return sum + 1 / x + s / 2 + s / x * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s / 30)));
}

double
log_beta(double a, double b)
{
	double small = Min(a, b);
	double large = Max(a, b);

	if (large < 1e5)
		return lgamma(a) + lgamma(b) - lgamma(a + b);
	/* Stirling's series for the two large terms, which would cancel. */
	return lgamma(small) - (large - 0.5) * log1p(small / large) - small * log(a + b) + small +
		   (1 / large - 1 / (a + b)) / 12;
}

/* The incomplete beta ratio by its continued fraction (DLMF 8.17.22), with Lentz's method. */
double
beta_cdf(double x, double a, double b)
{
	bool mirrored = x > (a + 1) / (a + b + 2);
	double front;
	double value = 1;
	double c = 1;
	double d = 0;

	if (x <= 0 || x >= 1)
		return x > 0;
	front = exp(a * log(x) + b * log1p(-x) - log_beta(a, b));
	if (mirrored)
	{
		double old_a = a;

		a = b;
		b = old_a;
		x = 1 - x;
	}
	for (int i = 1; i < 20000; i++)
	{
		int m = i / 2;
		double term =
			(i % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) * x / ((a + i - 1) * (a + i));

		d = 1 + term * d;
		c = 1 + term / c;
		d = 1 / (d != 0 ? d : DBL_MIN);
		c = c != 0 ? c : DBL_MIN;
		value *= c * d;
		if (fabs(c * d - 1) < 1e-15)
			break;
	}
	value = fmin(fmax(front / (a * value), 0), 1);
	return mirrored ? 1 - value : value;
}

/* Newton's method, inside a bracket that shrinks at every step. */
double
beta_quantile(double p, double a, double b)
{
	double n = a + b;
	double x = a / n;
	double low = 0;
	double high = 1;

	/* A quantile near zero would lose its digits as the complement of one near one. */
	if (a > b && (b > BETA_NORMAL_LIMIT || p > beta_cdf(0.5, a, b)))
		return 1 - beta_quantile(1 - p, b, a);
	if (a > b)
		x = high = 0.5;
	if (Min(a, b) > BETA_NORMAL_LIMIT)
	{
		double z = normal_quantile(p);

		return x + z * sqrt(x * (b / n) / (n + 1)) + (z * z - 1) * (b - a) / n / (3 * (n + 2));
	}
	if (b > 1e12)
		return beta_quantile(p, a, 1e12) * 1e12 / b;

	for (int i = 0; i < 200 && x > DBL_MIN; i++)
	{
		double excess = beta_cdf(x, a, b) - p;
		double density = exp((a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta(a, b));
		double next = x - excess / density;

		if (fabs(next - x) <= 1e-12 * x)
			break;
		if (excess > 0)
			high = x;
		else
			low = x;
		x = next > low && next < high ? next : (low > 0 ? (low + high) / 2 : high / 16);
	}
	return x;
}

/* Newton's method on the log of the tail, which is concave, so it converges from zero. */
double
normal_quantile(double p)
{
	double z = 0;

	if (p > 0.5)
		return -normal_quantile(1 - p);
	for (int i = 0; i < 100; i++)
	{
		double tail = 0.5 * erfc(-z / M_SQRT2);
		double step = log(tail / p) * tail / exp(-0.5 * (z * z + LOG_TWO_PI));

		z -= step;
		if (fabs(step) < 1e-14)
			break;
	}
	return z;
}

/*
 * The t that is exceeded with the probability "tail", which is below one half. Newton's method runs
 * on the logs of t and of the tail, where the curve is concave and a small tail keeps its digits.
 */
double
student_upper_quantile(double tail, double freedom)
{
	double t = -normal_quantile(tail);
	double square = t * t;

	/* Fisher's expansion (Abramowitz and Stegun 26.7.5). */
	if (freedom > STUDENT_NORMAL_LIMIT)
		return t * (1 + (square + 1) / (4 * freedom) +
					((5 * square + 16) * square + 3) / (96 * freedom * freedom));
	for (int i = 0; i < 100; i++)
	{
		double ratio = t * t / freedom;
		double beyond = t > 1 ? beta_cdf(1 / (1 + ratio), freedom / 2, 0.5) / 2
							  : (1 - beta_cdf(ratio / (1 + ratio), 0.5, freedom / 2)) / 2;
		double density =
			exp(-(freedom + 1) / 2 * log1p(ratio) - log_beta(freedom / 2, 0.5)) / sqrt(freedom);
		double step = log(beyond / tail) * beyond / (t * density);

		t *= exp(step);
		if (fabs(step) < 1e-12)
			break;
	}
	return t;
}

/* lgamma(a + n) - lgamma(a), without cancellation when a is large. */
double
log_rising(double a, double n)
{
	return n > 0 ? lgamma(n) - log_beta(a, n) : 0;
}
