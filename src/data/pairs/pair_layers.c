/*
 * Each pair has a family, of which only the layers are counted.
 *
 * That costs far more than the grid does, so under weights alone it is given up once the table is
 * wide, and the squared weights are estimated instead (model/design/pair_squares.c). Tables only
 * grow, so the order of the rows does not decide which happens.
 */
#include "data/pairs/pair_layers.h"

#include "math/moments.h"

#define MAX_SQUARED_FEATURES 10
#define MAX_SQUARED_CELLS 20000

struct PairLayers
{
	MemoryContext context; /* of the families; NULL once they are given up */
	const Schema *schema;
	int target;
	bool optional;
	int n_vars;
	int64 n_families;
	int64 family_capacity;
	Family **families;
};

PairLayers *
pair_layers_create(const Schema *schema, int target, const Design *design)
{
	PairLayers *tally = new_object(PairLayers);

	*tally = (PairLayers){memory_context(CurrentMemoryContext), schema, target,
						  !design_is_declared(design)};
	return tally;
}

/* The numbers in one layer of all pairs. */
static double
cells_needed(const PairLayers *tally, int *n_features)
{
	const Schema *schema = tally->schema;
	double states = 0;
	double gaussians = 0;
	double cells = 0;

	*n_features = 0;
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		if (!is_feature(schema, v, tally->target))
			continue;
		++*n_features;
		if (var->kind == VAR_GAUSSIAN)
			cells += states * moments_width(1) + gaussians++ * moments_width(2);
		else
		{
			cells += var->n_states * (states + gaussians * moments_width(1));
			states += var->n_states;
		}
	}
	return cells * (tally->target >= 0 ? schema->vars[tally->target]->n_states : 1);
}

double
pair_layers_bytes_needed(const PairLayers *tally, int n_layers)
{
	int n;
	double cells = cells_needed(tally, &n);

	return tally->optional ? 0 : cells * (1 + n_layers) * sizeof(double) + sizeof(Family) * n * n;
}

static void
add_families(PairLayers *tally, int var)
{
	const Schema *schema = tally->schema;

	for (int other = 0; other < var && is_feature(schema, var, tally->target); other++)
	{
		Family *family;

		if (!is_feature(schema, other, tally->target))
			continue;
		CHECK_FOR_INTERRUPTS();
		family = pair_stored_shape(schema, tally->target, other, var);
		family_allocate(family, schema, false);
		reserve_array(tally->context, Family *, tally->families, tally->family_capacity,
					  tally->n_families + 1);
		tally->families[tally->n_families++] = family;
	}
}

void
pair_layers_grow(PairLayers *tally, int n_layers)
{
	MemoryContext caller;
	int n;

	if (tally->optional &&
		(cells_needed(tally, &n) > MAX_SQUARED_CELLS || n > MAX_SQUARED_FEATURES))
		pair_layers_release(tally);
	if (tally->context == NULL)
		return;
	caller = MemoryContextSwitchTo(tally->context);
	for (; tally->n_vars < tally->schema->n; tally->n_vars++)
		add_families(tally, tally->n_vars);
	for (int64 i = 0; i < tally->n_families; i++)
	{
		CHECK_FOR_INTERRUPTS();
		family_grow(tally->families[i], tally->schema);
		family_reserve_layers(tally->families[i], tally->schema, n_layers);
	}
	MemoryContextSwitchTo(caller);
}

void
pair_layers_count(PairLayers *tally, const Batch *batch, const int *layers, const double *weights)
{
	for (int64 i = 0; i < tally->n_families; i++)
		family_count_layers(tally->families[i], batch, layers, weights);
}

/* The recoding leads from the finished counts to the tally, which must have grown to fit. */
void
pair_layers_absorb(PairLayers *tally, const Pairs *pairs, const Recoding *recoding, double scale)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	if (tally->optional && pairs->n_layers == 0 && pairs->n_cells > 0)
		pair_layers_release(tally);
	for (int64 i = 0; pairs->n_layers > 0 && i < tally->n_families; i++)
	{
		Family *family = tally->families[i];
		Variable *const *vars = tally->schema->vars;
		int parent = schema_find(pairs->schema, vars[family->parents[family->n_parents - 1]]->name);
		int child = schema_find(pairs->schema, vars[family->var]->name);

		if (parent >= 0 && child >= 0)
			family_add(family, pairs_layered_family(pairs, parent, child), recoding, scale);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
pair_layers_finish(const PairLayers *tally, Pairs *pairs, const Recoding *recoding, double scale)
{
	int n_layers = design_layers(recoding->layers->to);
	double *counts = pairs->counts;
	MemoryContext scratch;
	MemoryContext caller;

	if (tally->context == NULL || pairs->n_cells == 0)
		return;
	pairs->n_layers = n_layers;
	pairs->counts = new_array(double, pairs->n_cells *(1 + n_layers));
	pairs->layers = pairs->counts + pairs->n_cells;
	memcpy(pairs->counts, counts, pairs->n_cells * sizeof(double));
	pfree(counts);

	scratch = memory_context(CurrentMemoryContext);
	caller = MemoryContextSwitchTo(scratch);
	for (int64 i = 0; i < tally->n_families; i++)
	{
		pairs_store_layers(pairs, family_recoded(tally->families[i], recoding, scale));
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
pair_layers_release(PairLayers *tally)
{
	if (tally->context != NULL)
		MemoryContextDelete(tally->context);
	tally->context = NULL;
	tally->n_families = 0;
}
