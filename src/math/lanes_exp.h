/*
 * The exponential and the logarithm of a number in each lane, to within a few units of the last
 * place.
 */
#ifndef BAYES_LANES_EXP_H
#define BAYES_LANES_EXP_H

#include "math/lanes.h"

typedef uint64 LaneBits __attribute__((vector_size(sizeof(Lanes))));

/* Splits x into n log 2 + r. Leaves r, and sets "powers" to 2^n, or to 0 if x is below "least". */
static pg_attribute_always_inline void
lanes_reduce(Lanes *values, Lanes *powers, double least)
{
	const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
	const double log_two_high = 0x1.62e42fee00000p-1;
	const double log_two_low = 0x1.a39ef35793c76p-33;
	LaneBits kept = ((LaneBits) (*values - least) >> 63) - 1;
	Lanes x = (Lanes) ((LaneBits) *values & kept);
	Lanes shifted = x * M_LOG2E + rounder;
	Lanes n = shifted - rounder;

	*values = x - n * log_two_high - n * log_two_low;
	*powers = (Lanes) ((((LaneBits) shifted + 1023) << 52) & kept);
}

/* The Taylor series of exp r, in place. */
static pg_attribute_always_inline void
lanes_series(Lanes *values)
{
	Lanes r = *values;
	Lanes r2 = r * r;
	Lanes r4 = r2 * r2;
	Lanes low = 1.0 / 2 + r * (1.0 / 6) + r2 * (1.0 / 24 + r * (1.0 / 120));
	Lanes middle = 1.0 / 720 + r * (1.0 / 5040) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
	Lanes high =
		1.0 / 3628800 + r * (1.0 / 39916800) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));

	*values = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
}

/* In place, for numbers up to 0. Those below "least", which must be above -700, give 0. */
static pg_attribute_always_inline void
lanes_exp(Lanes *values, double least)
{
	Lanes powers;

	lanes_reduce(values, &powers, least);
	lanes_series(values);
	*values *= powers;
}

/*
 * In place, for finite numbers from 1 up. With x = 2^n m and m within a factor sqrt 2 of 1, log m
 * is 2 atanh s for s = (m - 1) / (m + 1), whose series is short.
 */
static pg_attribute_always_inline void
lanes_log(Lanes *values)
{
	const LaneBits rounder = (LaneBits) ((Lanes){0} + 0x1p52);
	LaneBits n = ((LaneBits) (*values * M_SQRT2) >> 52) - 1023;
	Lanes m = (Lanes) ((LaneBits) *values - (n << 52));
	Lanes s = (m - 1) / (m + 1);
	Lanes z = s * s;
	Lanes z2 = z * z;
	Lanes z4 = z2 * z2;
	Lanes low = 2.0 / 3 + z * (2.0 / 5) + z2 * (2.0 / 7 + z * (2.0 / 9));
	Lanes high = 2.0 / 11 + z * (2.0 / 13) + z2 * (2.0 / 15 + z * (2.0 / 17));

	*values = ((Lanes) (n | rounder) - 0x1p52) * M_LN2 +
			  (2 * s + s * z * (low + z4 * (high + z4 * (2.0 / 19))));
}

#endif
