/*
 * The rows are kept as any others are, with their layer as a first variable.
 */
#include "data/design/layer_rows.h"

struct LayerStore
{
	const Schema *schema;
	Schema widened; /* only its variables are set */
	Variable layer;
	RowStore *rows;
	Value *row;
	int64 capacity;
};

typedef struct Visit
{
	const LayerRows *rows;
	LayerVisitor visitor;
	void *argument;
	Value *recoded;
} Visit;

/* Takes in the variables that the schema has gained. */
static void
widen(LayerStore *store)
{
	Schema *widened = &store->widened;
	int n = store->schema->n + 1;

	reserve_array(widened->context, Variable *, widened->vars, widened->capacity, n);
	reserve_array(widened->context, Value, store->row, store->capacity, n);
	for (; widened->n < n; widened->n++)
		widened->vars[widened->n] =
			widened->n == 0 ? &store->layer : store->schema->vars[widened->n - 1];
}

LayerStore *
layer_store_create(const Schema *schema)
{
	LayerStore *store = new_object(LayerStore);

	store->schema = schema;
	store->widened.context = CurrentMemoryContext;
	store->layer = (Variable){"layer", VAR_GAUSSIAN};
	store->rows = row_store_within(&store->widened, rows_copy_budget());
	return store;
}

void
layer_store_add(LayerStore *store, int layer, const Value *row, double weight)
{
	widen(store);
	store->row[0].number = layer;
	memcpy(store->row + 1, row, store->schema->n * sizeof(Value));
	row_store_add(store->rows, store->row, weight, 1);
}

static void
visit_row(void *argument, Value *row, double weight, double repeats)
{
	const Visit *visit = argument;
	const Recoding *recoding = visit->rows->recoding;
	int layer = (int) row[0].number;

	if (recoding == NULL)
	{
		visit->visitor(visit->argument, layer, row + 1, weight);
		return;
	}
	recode_row(recoding, row + 1, visit->recoded);
	layer = recoding->layers->layers[layer];
	visit->visitor(visit->argument, layer, visit->recoded,
				   weight * layer_scale(recoding->layers->to, layer, visit->rows->scale));
}

void
layer_rows_visit(const LayerRows *rows, LayerVisitor visitor, void *argument)
{
	Visit visit = {rows, visitor, argument,
				   rows->recoding != NULL ? unknown_row(rows->recoding->to) : NULL};

	widen(rows->store);
	rows_visit(&(Rows){rows->store->rows, NULL, 1}, visit_row, &visit);
}
