/*
 * Fitting again and again, to the same rows under other weights or to simulated ones. Each such set
 * of rows is a replicate. Its fit depends only on the seed and its number, never on another
 * replicate.
 */
#ifndef BAYES_RESAMPLING_H
#define BAYES_RESAMPLING_H

#include "base/workers.h"
#include "data/count/counter.h"
#include "data/rows/dataset.h"
#include "math/random.h"

/* The caller embeds this as the first field of its own state, which only "collect" may change. */
typedef struct Resampling
{
	const Counts *counts;
	Dataset *rows; /* those of the counts, sorted so that their order cannot change a draw */
	uint64 seed;

	/* The rows of a replicate. Replicates are numbered from 0. */
	Rows *(*draw)(const struct Resampling *resampling, int number, Random *random);

	/* The counts hold the replicate's rows, but still the original margins and totals. */
	void *(*refit)(const struct Resampling *resampling, int number, const Counts *counts,
				   Random *random);

	/* Gets each result in order of number. The result is freed afterwards. */
	void (*collect)(struct Resampling *resampling, int number, const void *result);

	size_t result_bytes; /* a result holds no pointer */

	/*
	 * For parallel workers. "parcel_own" passes the rest of the caller's state, once the counts,
	 * rows and seed are there. "unpacker" names a WORK_UNPACKER that calls resampling_unpack.
	 */
	void (*parcel_own)(Parcel *parcel, struct Resampling *resampling);
	const char *unpacker;
	double own_bytes; /* the memory of a refit, apart from its rows */

	/* "collect" sets this if it needs no later result. */
	bool is_settled;
} Resampling;

extern void resampling_run(Resampling *resampling, int replicates);

/* In a parallel worker. The state has only its functions set, and must outlive the Work. */
extern Work *resampling_unpack(Parcel *state, Resampling *resampling);

/* A "draw": the clusters or, without those, the rows, with replacement. */
extern Rows *bootstrap_rows(const Resampling *resampling, int number, Random *random);

#endif
