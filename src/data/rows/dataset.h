/*
 * The distinct rows, sorted, ready to be read many times. Sorting makes every pass, and every
 * random draw in it, independent of the order in which rows arrived.
 */
#ifndef BAYES_DATASET_H
#define BAYES_DATASET_H

#include "base/spool.h"
#include "data/rows/rows.h"

#define DATASET_BATCH_ROWS 256

typedef struct Dataset
{
	const Schema *schema;
	int64 n_rows;
	double weight;
	Spool *pages;
	Batch *batch;
	int loaded; /* the page in the batch, or -1 */
} Dataset;

/* Sees each distinct row once, in order; returns false to leave it out. */
typedef bool (*RowFilter)(void *argument, const Value *row, double weight, double repeats);

extern Dataset *dataset_create(const Schema *schema, double budget); /* empty */
extern Dataset *dataset_build(const Rows *rows, RowFilter filter, void *argument);

/* The sort and the sorted rows each keep at most "budget" bytes in memory. */
extern Dataset *dataset_build_within(const Rows *rows, RowFilter filter, void *argument,
									 double budget);

/* Batches are numbered from 0; NULL after the last. Each is valid until the next is read. */
extern const Batch *dataset_batch(Dataset *dataset, int index);

#endif
