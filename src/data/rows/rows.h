/*
 * Rows kept for learners that need more than counts. Identical rows are kept once, with their
 * total weight; past a third of bayes.max_memory they go to a temporary file.
 */
#ifndef BAYES_ROWS_H
#define BAYES_ROWS_H

#include "data/read/batch.h"
#include "data/rows/packing.h"
#include "data/schema/recoding.h"

typedef struct RowStore RowStore;

/* A store as seen in another schema, with its weights scaled. */
typedef struct Rows
{
	RowStore *store;
	const Recoding *recoding;
	double scale;
} Rows;

/* Runs in a memory context that is reset after each row. */
typedef void (*RowVisitor)(void *argument, Value *row, double weight, double repeats);

/* The bytes that rows may hold in memory: those that were gathered, and each working copy. */
extern double rows_budget(void);
extern double rows_copy_budget(void);

/* An empty working copy, for rows with other weights or with their gaps filled. */
extern Rows *rows_create_copy(const Schema *schema);

extern RowStore *row_store_create(const Schema *schema);
extern RowStore *row_store_within(const Schema *schema, double budget); /* in bytes */
extern void row_store_add(RowStore *store, const Value *row, double weight, double repeats);
extern void row_store_add_batch(RowStore *store, const Batch *batch);

/* What the store holds, in memory or not. */
extern double rows_bytes(const Rows *rows);

/* In no particular order, and a row may come more than once. */
extern void rows_visit(const Rows *rows, RowVisitor visitor, void *argument);

#endif
