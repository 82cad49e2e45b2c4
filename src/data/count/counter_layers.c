/*
 * The counter's part in a sample design: it counts each row again in its layers. Tables get layers
 * of counts, a regression of moments, and learners that gather rows get the rows of each layer.
 */
#include "data/count/counter.h"

/* Whether a family has layers. Under weights alone, those of words would double it for little. */
static bool
has_layers(const Counter *counter, const Family *family)
{
	Gathering gather = plan_gathers(&counter->plan);
	const Design *design = counter->totals.design;

	return design != NULL && (gather == GATHER_TABLES || gather == GATHER_PAIRS) &&
		   (design_is_declared(design) || !kind_is_bag(family->kind) || family->kind == VAR_SET);
}

void
counter_begin_layers(Counter *counter)
{
	Design *design;

	if (counter->plan.design == NULL)
		return;
	design = counter->totals.design = unconstify(Design *, design_sorted(counter->plan.design)->to);
	counter->batch->design = copy_array(
		DesignCells,
		(&(DesignCells){counter->context, design, counter->plan.weighting == WEIGHTING_FREQUENCY}),
		1);
	if (plan_gathers(&counter->plan) == GATHER_ROWS)
		counter->layer_rows = layer_store_create(counter->schema);
}

void
counter_grow_layers(Counter *counter)
{
	int needed;
	double bytes = 0;

	if (counter->totals.design == NULL)
		return;
	needed = design_layers(counter->totals.design);

	/* Clusters keep arriving in a table that is sorted by them, so leave room for more. */
	if (needed > counter->n_layers)
		counter->n_layers = Max(needed, counter->n_layers + counter->n_layers / 2);
	for (int v = 0; v < counter->n_vars; v++)
		if (has_layers(counter, counter->families[v]))
			bytes += family_cells_needed(counter->families[v], counter->schema) * sizeof(double);
	bytes *= counter->n_layers;
	if (counter->pair_layers != NULL)
		bytes += pair_layers_bytes_needed(counter->pair_layers, counter->n_layers);
	if (bytes > memory_limit())
		memory_require(bytes,
					   psprintf("the %s in each of %d %s",
								counter->pairs != NULL ? "counts of all pairs" : "tables", needed,
								design_kind_names[counter->totals.design->kind]),
					   "use fewer columns or states");
	for (int v = 0; v < counter->n_vars; v++)
		if (has_layers(counter, counter->families[v]))
			family_reserve_layers(counter->families[v], counter->schema, counter->n_layers);
	if (counter->pair_layers != NULL)
		pair_layers_grow(counter->pair_layers, counter->n_layers);
}

/* Counts each row of a batch in one layer. */
static void
count_pass(Counter *counter, const Batch *batch, const int *layers, const double *weights)
{
	Value *row = counter->layer_rows != NULL ? new_array(Value, batch->n_vars) : NULL;

	for (int v = 0; v < counter->n_vars; v++)
		if (counter->families[v]->layers != NULL)
			family_count_layers(counter->families[v], batch, layers, weights);
	if (counter->pair_layers != NULL)
		pair_layers_count(counter->pair_layers, batch, layers, weights);
	if (counter->squares != NULL)
		layer_moments_count(counter->squares, counter->schema, counter->totals.design, batch,
							layers, weights);
	for (int r = 0; row != NULL && r < batch->n_rows; r++)
	{
		if (weights[r] == 0)
			continue;
		batch_row(batch, r, row);
		layer_store_add(counter->layer_rows, layers[r], row, weights[r]);
	}
	memory_free(row);
}

/* A row's layer in one pass, and its weight there. The squares of a frequency's rows add up to it.
 */
static int
row_layer(const Batch *batch, int row, int pass, double *weight)
{
	const DesignCells *cells = batch->design;
	const Design *design = cells->design;
	int layer = pass;

	if (design->kind == DESIGN_STRATA)
		layer = 2 * cells->units[row] + pass;
	else if (design->kind == DESIGN_CLUSTERS)
		layer = cells->units[row];
	*weight = design->kind == DESIGN_REPLICATES
				  ? cells->replicates[(size_t) row * design->n_replicates + pass]
				  : batch->weights[row];
	if (layer_is_squared(design, layer) && !cells->frequencies)
		*weight *= *weight;
	return layer;
}

void
counter_count_layers(Counter *counter)
{
	const Batch *batch = counter->batch;
	const Design *design = batch->design->design;
	int passes = design->kind == DESIGN_REPLICATES ? design->n_replicates
												   : 1 + (design->kind == DESIGN_STRATA);
	int layers[MAX_BATCH_ROWS];
	double weights[MAX_BATCH_ROWS];

	for (int pass = 0; pass < passes; pass++)
	{
		for (int r = 0; r < batch->n_rows; r++)
			layers[r] = row_layer(batch, r, pass, &weights[r]);
		count_pass(counter, batch, layers, weights);
	}
}

void
counter_count_in_layer(Counter *counter, int layer, const Value *row, double weight)
{
	Batch one = {
		.n_vars = counter->n_vars, .n_rows = 1, .stride = 1, .values = unconstify(Value *, row)};

	count_pass(counter, &one, &layer, &weight);
}

typedef struct Absorbing
{
	Counter *counter;
	const Recoding *recoding;
	double scale;
	Value *row;
} Absorbing;

static void
absorb_row(void *argument, int layer, Value *row, double weight)
{
	const Absorbing *absorbing = argument;
	const LayerMap *map = absorbing->recoding->layers;

	recode_row(absorbing->recoding, row, absorbing->row);
	layer_store_add(absorbing->counter->layer_rows, map->layers[layer], absorbing->row,
					weight * layer_scale(map->to, layer, absorbing->scale));
}

void
counter_absorb_layer_rows(Counter *counter, const LayerRows *rows, const Recoding *recoding,
						  double scale)
{
	if (counter->layer_rows != NULL && rows != NULL)
		layer_rows_visit(rows, absorb_row,
						 &(Absorbing){counter, recoding, scale, unknown_row(counter->schema)});
}

/*
 * Version 1.0 stored no squared weights, nor does this one for a very large table. They are then
 * taken to be spread as the weights are.
 */
const Family *
family_as_layered(const Family *family, const Family *like, const Totals *totals,
				  const Schema *schema)
{
	Family *copy;

	if (like->layers == NULL || family->layers != NULL || family_cells(family) == 0 ||
		totals->rows == 0)
		return family;
	if (design_is_declared(totals->design))
		bad_value("\"%s\" lacks the counts of its %s", schema->vars[family->var]->name,
				  design_kind_names[totals->design->kind]);
	copy = copy_array(Family, family, 1);
	copy->n_layers = 1;
	copy->layers = new_array(double, family_cells(family));
	for (int config = 0; config < family->n_configs; config++)
		family_merge_block(family, family_layer(copy, config, 0), family_block(family, config),
						   totals_size(totals) / fmax(totals_effective_size(totals), 1));
	return copy;
}
