/*
 * The exponential of eight numbers at once, to within a few units of the last place.
 */
#ifndef BAYES_LANES_EXP_H
#define BAYES_LANES_EXP_H

#include "math/lanes.h"

typedef uint64 LaneBits __attribute__((vector_size(sizeof(Lanes))));

/*
 * In place, for numbers up to 0. Those below "least", which must be above -700, give 0.
 * With x = n log 2 + r, a Taylor series gives exp r, and n is added to its exponent.
 */
static pg_attribute_always_inline void
lanes_exp(Lanes *values, double least)
{
	const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
	const double log_two_high = 0x1.62e42fee00000p-1;
	const double log_two_low = 0x1.a39ef35793c76p-33;
	LaneBits kept = ((LaneBits) (*values - least) >> 63) - 1;
	Lanes x = (Lanes) ((LaneBits) *values & kept);
	Lanes shifted = x * M_LOG2E + rounder;
	Lanes n = shifted - rounder;
	Lanes r = x - n * log_two_high - n * log_two_low;
	Lanes r2 = r * r;
	Lanes r4 = r2 * r2;
	Lanes low = 1.0 / 2 + r * (1.0 / 6) + r2 * (1.0 / 24 + r * (1.0 / 120));
	Lanes middle = 1.0 / 720 + r * (1.0 / 5040) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
	Lanes high =
		1.0 / 3628800 + r * (1.0 / 39916800) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
	Lanes series = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
	Lanes power = (Lanes) (((LaneBits) shifted + 1023) << 52);

	*values = (Lanes) ((LaneBits) (series * power) & kept);
}

#endif
