/*
 * The rows that a search scores: as given, or with their gaps filled. Filling starts from the
 * sorted distinct rows, so neither their order nor weights in place of repeats change a draw.
 */
#include "learn/search/search.h"

#include "infer/exact/engine.h"

/* A small table has each row filled in several times, to keep down the noise of the draws. */
#define WANTED_DRAWS 20000
#define MAX_DRAWS_FOR_A_ROW 20
#define MAX_DRAWS_FOR_A_PATTERN 1000

Dataset *
search_dataset(const Rows *rows)
{
	return dataset_build_within(rows, NULL, NULL, rows_copy_budget());
}

/* A leaf is scored on the rows that know it whatever its parents are, so its gaps do no harm. */
static bool
needs_filling(const Schema *schema, const Constraints *constraints, int var, Value value)
{
	return is_feature(schema, var, -1) && !constraints->unobserved[var] &&
		   !value_is_known(value, schema->vars[var]->kind);
}

bool
rows_have_gaps(Dataset *rows, const Constraints *constraints)
{
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int v = 0; v < batch->n_vars; v++)
			for (int r = 0; r < batch->n_rows; r++)
				if (needs_filling(rows->schema, constraints, v, batch_column(batch, v)[r]))
					return true;
	return false;
}

typedef struct Completion
{
	const Schema *schema;
	const Constraints *constraints;
	Engine *engine;
	Random *random;
	RowStore *store;
	double draws; /* for each unit of weight */
} Completion;

static void
complete_row(const Completion *completion, const Value *row, double weight)
{
	const Schema *schema = completion->schema;
	Question question = {.row = row, .want_all = true, .remedy = "lower \"max_parents\""};
	int draws = (int) fmin(fmax(rint(weight * completion->draws), 1), MAX_DRAWS_FOR_A_PATTERN);
	bool complete = true;

	for (int v = 0; v < schema->n; v++)
		complete &= !needs_filling(schema, completion->constraints, v, row[v]);
	if (complete)
	{
		row_store_add(completion->store, row, weight, weight);
		return;
	}
	if (engine_collect(completion->engine, &question) == -INFINITY)
		return;
	for (int i = 0; i < draws; i++)
	{
		Value *filled = copy_array(Value, row, schema->n);

		CHECK_FOR_INTERRUPTS();
		engine_choose(completion->engine, completion->random, filled);
		for (int v = 0; v < schema->n; v++)
			if (!needs_filling(schema, completion->constraints, v, row[v]))
				filled[v] = row[v];
		row_store_add(completion->store, filled, weight / draws, weight / draws);
	}
}

/* Draws the gaps from the model's posterior. */
Rows *
rows_completed(Dataset *rows, const Model *model, const Constraints *constraints, Random *random)
{
	Rows *completed = rows_create_copy(rows->schema);
	Completion completion = {
		rows->schema,
		constraints,
		engine_create(model, 0),
		random,
		completed->store,
		fmin(ceil(WANTED_DRAWS / rint(rows->weight + 1)), MAX_DRAWS_FOR_A_ROW)};
	Value *row = unknown_row(rows->schema);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			MemoryContext caller = MemoryContextSwitchTo(scratch);

			batch_row(batch, r, row);
			complete_row(&completion, row, batch->weights[r]);
			MemoryContextSwitchTo(caller);
			MemoryContextReset(scratch);
		}
	return completed;
}
