/*
 * The rows of each layer, for learners whose variance needs more than counts.
 */
#ifndef BAYES_LAYER_ROWS_H
#define BAYES_LAYER_ROWS_H

#include "data/rows/rows.h"

typedef struct LayerStore LayerStore;

/* A store as seen in another schema and design, with the weights of its rows scaled. */
typedef struct LayerRows
{
	LayerStore *store;
	const Recoding *recoding; /* or NULL */
	double scale;
} LayerRows;

/* The weight is the row's in that layer. It runs in a memory context that is reset after each row.
 */
typedef void (*LayerVisitor)(void *argument, int layer, Value *row, double weight);

extern LayerStore *layer_store_create(const Schema *schema);
extern void layer_store_add(LayerStore *store, int layer, const Value *row, double weight);

/* In no particular order, and a row may come more than once in a layer. A learner that leaves out
 * rows with gaps must skip them here too. */
extern void layer_rows_visit(const LayerRows *rows, LayerVisitor visitor, void *argument);

#endif
