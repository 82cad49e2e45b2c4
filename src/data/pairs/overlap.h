/*
 * Counting the rows that two states share, by AND and popcount of their bitmaps.
 */
#ifndef BAYES_OVERLAP_H
#define BAYES_OVERLAP_H

#include "base/base.h"

#if defined(__x86_64__) && defined(__GNUC__) && !defined(BAYES_PORTABLE)
#define WIDE_KERNELS
#endif

/* The setting bayes.kernel: the widest code that may run. Every choice gives the same counts. */
typedef enum Kernel
{
	KERNEL_INCREMENTS, /* no bitmaps at all */
	KERNEL_PORTABLE,
	KERNEL_AVX2,
	KERNEL_AVX512
} Kernel;

extern int bayes_kernel;

/* Rows of bitmaps are padded to a multiple of this many words. */
#define OVERLAP_LANES 8

/*
 * bits[w * stride + s] holds the 64 rows of word w for state s. Adds to totals[s], for each s
 * up to "state", the number of rows in both bitmaps.
 */
typedef void (*OverlapCounter)(const uint64 *bits, size_t stride, int words, int state,
							   double *totals);

extern Kernel kernel_in_use(void);
extern OverlapCounter overlap_counter(void);
extern double overlap_cost(void);

#endif
