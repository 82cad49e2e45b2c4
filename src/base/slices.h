/*
 * A pass over the rows, cut into slices that parallel workers can share. Each slice is summed by
 * itself, and the sums are added in order. The cuts depend only on the size of the pass, so its
 * result has the same bits for any number of workers.
 */
#ifndef BAYES_SLICES_H
#define BAYES_SLICES_H

#include "base/base.h"

#define MAX_SLICES 32

/* Few fits take fewer passes. */
#define LIKELY_PASSES 10

typedef struct Slice
{
	int index;
	int n; /* in the whole pass */
} Slice;

#define WHOLE_PASS ((Slice){0, 1})

/* A power of two, so that the usual numbers of processes get equal shares. */
static inline int
slice_count(double work, double least_in_slice)
{
	int n = 1;

	while (n < MAX_SLICES && work >= 2 * n * least_in_slice)
		n *= 2;
	return n;
}

/* The slice's first item of so many, and the one after its last. */
static inline int
slice_first(Slice slice, int items)
{
	return (int) ((int64) items * slice.index / slice.n);
}

static inline int
slice_end(Slice slice, int items)
{
	return (int) ((int64) items * (slice.index + 1) / slice.n);
}

#endif
