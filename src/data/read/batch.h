/*
 * Coded rows, column by column. A batch with room for one row is also a plain row.
 */
#ifndef BAYES_BATCH_H
#define BAYES_BATCH_H

#include "data/schema/variable.h"

#define MAX_BATCH_ROWS 2048

typedef struct Batch
{
	MemoryContext context;
	int n_vars;
	int n_rows;
	int capacity;
	size_t stride; /* between columns */
	Value *values;
	int64 room; /* in values */
	double *weights;
	double *repeats; /* how many rows of the source each stands for */
	MemoryContext bags;
	int64 n_items;
	struct DesignCells *design; /* NULL unless the rows are counted under a sample design */
} Batch;

static inline Value *
batch_column(const Batch *batch, int var)
{
	return batch->values + var * batch->stride;
}

static inline bool
batch_is_full(const Batch *batch)
{
	return batch->n_rows == batch->capacity || batch->n_items > 100 * (int64) batch->capacity;
}

extern Batch *batch_create(const Schema *schema, int capacity);
extern void batch_resize(Batch *batch, const Schema *schema, int capacity);
extern void batch_widen(Batch *batch, const Schema *schema);
extern void batch_clear(Batch *batch);
extern Bag *batch_new_bag(Batch *batch, int64 capacity);
extern void batch_append(Batch *batch, const Schema *schema, const Value *row, double weight,
						 double repeats);
extern void batch_row(const Batch *batch, int index, Value *row);

#endif
