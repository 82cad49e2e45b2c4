/*
 * What the rows show of likely mistakes and the counts would not keep: codes such as 9999 among a
 * number's values, and the look of the weights. Nothing here depends on the order of the rows.
 */
#ifndef BAYES_CLUES_H
#define BAYES_CLUES_H

#include "data/read/batch.h"
#include "data/schema/recoding.h"

/* The values of one number. Each that looks like a code has a bit, by sign; the rest are the scale.
 */
typedef struct Extent
{
	bool has_scale;
	double low;
	double high;
	uint64 met[2];
	uint64 met_again[2];
} Extent;

/* Starts as {0}, which is also what counts taken from a stored value have. */
typedef struct Clues
{
	int64 capacity;
	Extent *extents; /* by variable; those past the capacity have met nothing */
	bool fractional_weights;
	double least_weight; /* 0 until one is met */
} Clues;

extern void clues_watch(Clues *clues, const Schema *schema, const Batch *batch, bool frequencies);
extern void clues_add(Clues *into, const Clues *from, const Recoding *recoding);
extern Extent *clues_extent(Clues *clues, const Schema *schema, int var);

/* The variable's codes that lie far from its scale, as "98, 99"; NULL if there are none. */
extern char *clues_far_codes(const Clues *clues, int var, double *low, double *high);

#endif
