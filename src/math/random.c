/*
 * Random draws.
 */
#include "math/random.h"

#include "math/special.h"

Random
random_stream(uint64 seed, uint64 stream)
{
	Random random;

	pg_prng_seed(&random, seed);
	pg_prng_seed(&random, pg_prng_uint64(&random) ^ stream);
	return random;
}

double
random_uniform(Random *random)
{
	return pg_prng_double(random) + 0x1p-53;
}

/* Box and Muller's transform. */
double
random_normal(Random *random)
{
	double radius = sqrt(-2 * log(random_uniform(random)));

	return radius * cos(2 * M_PI * random_uniform(random));
}

/* Marsaglia and Tsang (2000). */
double
random_gamma(Random *random, double shape)
{
	double d = shape - 1.0 / 3;

	if (shape < 1)
	{
		double larger = random_gamma(random, shape + 1);

		return larger * pow(random_uniform(random), 1 / shape);
	}
	for (;;)
	{
		double z = random_normal(random);
		double v = pow(1 + z / sqrt(9 * d), 3);

		if (v > 0 && log(random_uniform(random)) < z * z / 2 + d * (1 - v + log(v)))
			return d * v;
	}
}

double
random_beta(Random *random, double a, double b)
{
	double x = random_gamma(random, a);
	double y = random_gamma(random, b);

	return x + y > 0 ? x / (x + y) : random_uniform(random) < a / (a + b);
}

/* Successes in a whole number n of trials. Large n is halved at its median (Knuth, 3.4.1). */
double
random_binomial(Random *random, double n, double p)
{
	double successes = 0;

	while (n > 16 && p > 0 && p < 1)
	{
		double rank = floor(n / 2) + 1;
		double median = random_beta(random, rank, n + 1 - rank);

		if (median >= p)
		{
			n = rank - 1;
			p /= median;
		}
		else
		{
			successes += rank;
			n -= rank;
			p = (p - median) / (1 - median);
		}
	}
	if (p <= 0 || p >= 1)
		return successes + (p > 0 ? n : 0);
	for (int i = 0; i < (int) n; i++)
		successes += random_uniform(random) < p;
	return successes;
}

int
random_choice(Random *random, const double *weights, int n)
{
	double left = random_uniform(random) * sum_of(weights, n);
	int chosen = 0;

	for (int i = 0; i < n && left > 0; i++)
		if (weights[i] > 0)
		{
			chosen = i;
			left -= weights[i];
		}
	return chosen;
}
