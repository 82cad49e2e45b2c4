/*
 * Random draws from a generator that the caller owns and seeds.
 */
#ifndef BAYES_RANDOM_H
#define BAYES_RANDOM_H

#include "base/base.h"

#include "common/pg_prng.h"

typedef pg_prng_state Random;

/* Independent streams from one seed: one for each start, replicate or row. */
extern Random random_stream(uint64 seed, uint64 stream);
extern double random_uniform(Random *random); /* never 0 or 1 */
extern double random_normal(Random *random);
extern double random_gamma(Random *random, double shape);
extern double random_beta(Random *random, double a, double b);
extern double random_binomial(Random *random, double n, double p);

/* A position, in proportion to weights that need not sum to one. */
extern int random_choice(Random *random, const double *weights, int n);

#endif
