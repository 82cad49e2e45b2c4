/*
 * Coded rows, column by column.
 */
#include "data/read/batch.h"

Batch *
batch_create(const Schema *schema, int capacity)
{
	Batch *batch = new_object(Batch);

	batch->context = CurrentMemoryContext;
	batch_resize(batch, schema, capacity);
	return batch;
}

/* Takes in the schema's new variables, keeping the rows. Every other cell starts unknown. */
void
batch_resize(Batch *batch, const Schema *schema, int capacity)
{
	Batch old = *batch;

	batch->n_vars = schema->n;
	batch->capacity = capacity;
	/* A stride of a power of two would put every column in the same set of the CPU's cache. */
	batch->stride = capacity + (capacity >= 64 ? 8 : 0);
	batch->room = (int64) batch->stride * schema->n;
	batch->values = MemoryContextAllocHuge(batch->context, batch->room * sizeof(Value));
	batch->weights = new_array_in(batch->context, double, 2 * (int64) capacity);
	batch->repeats = batch->weights + capacity;
	for (int v = 0; v < schema->n; v++)
	{
		Value *column = batch_column(batch, v);
		Value unknown = unknown_value(schema->vars[v]->kind);
		int kept = v < old.n_vars ? Min(old.n_rows, capacity) : 0;

		for (int r = 0; r < kept; r++)
			column[r] = batch_column(&old, v)[r];
		for (size_t r = kept; r < batch->stride; r++)
			column[r] = unknown;
	}
	for (int r = 0; r < old.n_rows; r++)
	{
		batch->weights[r] = old.weights[r];
		batch->repeats[r] = old.repeats[r];
	}
	memory_free(old.values);
	memory_free(old.weights);
}

/* Adds unknown columns for the schema's new variables, at a cost that is for those alone. */
void
batch_widen(Batch *batch, const Schema *schema)
{
	reserve_array(batch->context, Value, batch->values, batch->room,
				  (int64) batch->stride * schema->n);
	for (int v = batch->n_vars; v < schema->n; v++)
		for (int r = 0; r < batch->capacity; r++)
			batch_column(batch, v)[r] = unknown_value(schema->vars[v]->kind);
	batch->n_vars = schema->n;
}

void
batch_clear(Batch *batch)
{
	batch->n_rows = 0;
	if (batch->n_items > 0)
		MemoryContextReset(batch->bags);
	batch->n_items = 0;
}

/* The bag lasts until the batch is cleared. */
Bag *
batch_new_bag(Batch *batch, int64 capacity)
{
	if (batch->bags == NULL)
		batch->bags = memory_context(batch->context);
	batch->n_items += capacity + 1;
	return bag_create(batch->bags, capacity);
}

void
batch_append(Batch *batch, const Schema *schema, const Value *row, double weight, double repeats)
{
	for (int v = 0; v < schema->n; v++)
	{
		Value value = row[v];

		if (kind_is_bag(schema->vars[v]->kind) && value.bag != NULL)
			value.bag = memcpy(batch_new_bag(batch, value.bag->n), value.bag,
							   offsetof(Bag, items) + value.bag->n * sizeof(BagItem));
		batch_column(batch, v)[batch->n_rows] = value;
	}
	batch->weights[batch->n_rows] = weight;
	batch->repeats[batch->n_rows++] = repeats;
}

void
batch_row(const Batch *batch, int index, Value *row)
{
	for (int v = 0; v < batch->n_vars; v++)
		row[v] = batch_column(batch, v)[index];
}
