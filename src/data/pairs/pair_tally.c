/*
 * Counting all pairs.
 *
 * Each state of each categorical feature gets a slot in a grid when it first appears. Where it
 * pays, rows reach that grid by way of a sparse grid (sparse_grid.c). Pairs with a Gaussian are
 * ordinary families.
 */
#include "data/pairs/pair_tally.h"

#include "data/pairs/sparse_grid.h"
#include "math/moments.h"

struct PairTally
{
	MemoryContext context;
	const Schema *schema;
	int target;
	PairGrid grid;
	SparseGrid *sparse;

	int64 n_families;
	int64 family_capacity;
	Family **families;
};

static int
n_classes(const PairTally *tally)
{
	return tally->target >= 0 ? tally->schema->vars[tally->target]->n_states : 1;
}

static bool
has_slots(const PairTally *tally, int var)
{
	return var != tally->target && tally->schema->vars[var]->kind == VAR_CATEGORICAL;
}

PairTally *
pair_tally_create(const Schema *schema, int target, bool weighted)
{
	PairTally *tally = new_object(PairTally);

	tally->context = CurrentMemoryContext;
	tally->schema = schema;
	tally->target = target;
	tally->grid = (PairGrid){.context = tally->context, .layers = weighted ? 2 : 1, .parts = 1};
	tally->sparse = sparse_grid_create(&tally->grid);
	return tally;
}

double
pair_tally_bytes_needed(const PairTally *tally)
{
	double slots = 0;
	double gaussians = 0;
	double cells;

	for (int v = 0; v < tally->schema->n; v++)
	{
		slots += has_slots(tally, v) ? tally->schema->vars[v]->n_states : 0;
		gaussians += tally->schema->vars[v]->kind == VAR_GAUSSIAN;
	}
	cells = tally->grid.layers * slots * slots / 2 + gaussians * slots * moments_width(1) +
			gaussians * gaussians / 2 * moments_width(2);
	return n_classes(tally) * cells * sizeof(double) +
		   gaussians * (tally->schema->n - gaussians / 2) * 2 * sizeof(Family);
}

static void
add_families(PairTally *tally, int var)
{
	const Schema *schema = tally->schema;

	for (int other = 0; other < var && is_feature(schema, var, tally->target); other++)
	{
		int child = schema->vars[var]->kind == VAR_GAUSSIAN ? var : other;
		Family *family;

		if (!is_feature(schema, other, tally->target) || schema->vars[child]->kind != VAR_GAUSSIAN)
			continue;
		CHECK_FOR_INTERRUPTS();
		family = pair_shape(schema, tally->target, var + other - child, child);
		family_allocate(family, schema, tally->grid.layers > 1);
		reserve_array(tally->context, Family *, tally->families, tally->family_capacity,
					  tally->n_families + 1);
		tally->families[tally->n_families++] = family;
	}
}

/* Makes room for the variables and states that the schema has gained. */
void
pair_tally_grow(PairTally *tally)
{
	const Schema *schema = tally->schema;
	MemoryContext caller = MemoryContextSwitchTo(tally->context);

	for (int v = tally->grid.n_vars; v < schema->n; v++)
		add_families(tally, v);
	for (int64 i = 0; i < tally->n_families; i++)
		family_grow(tally->families[i], schema);

	pair_grid_resize(&tally->grid, schema->n, n_classes(tally));
	for (int v = 0; v < schema->n; v++)
		if (has_slots(tally, v))
			pair_grid_add_states(&tally->grid, v, schema->vars[v]->n_states, UNKNOWN);
	MemoryContextSwitchTo(caller);
}

/* Sorts the rows by class. */
static void
group_rows(const PairTally *tally, const Batch *batch, ClassRows *groups)
{
	const Value *classes = tally->target >= 0 ? batch_column(batch, tally->target) : NULL;
	int *next;

	groups->batch = batch;
	groups->starts = new_array(int, n_classes(tally) + 2);
	next = groups->starts + 1;
	for (int r = 0; r < batch->n_rows; r++)
		next[1 + (classes != NULL ? classes[r].code : 0)]++;
	for (int c = 1; c < n_classes(tally); c++)
		next[c] += next[c - 1];
	for (int r = 0; r < batch->n_rows; r++)
		groups->rows[next[classes != NULL ? classes[r].code : 0]++] = r;
}

/* Every row must know its class. */
void
pair_tally_count(PairTally *tally, const Batch *batch)
{
	PairGrid *grid = &tally->grid;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ClassRows groups;

	for (int64 i = 0; i < tally->n_families; i++)
		family_count(tally->families[i], batch);

	group_rows(tally, batch, &groups);
	if (!sparse_grid_count(tally->sparse, &groups, memory_limit() - pair_tally_bytes_needed(tally)))
		for (int layer = 0; layer < grid->layers; layer++)
			pair_grid_count(grid, &groups, layer, layer == 0 ? batch->weights : batch->repeats,
							pair_grid_columns(grid));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* Moves the counts of two variables, in one class, between a triangle and a finished table. */
static pg_attribute_always_inline void
transfer_table(double *triangle, double *table, const Slots *a, const Slots *b, int width,
			   double scale, bool finishing)
{
	for (int i = 0; i < a->n; i++)
#pragma GCC unroll 4
		for (int j = 0; j < width; j++, table++)
		{
			double *cell = triangle + cell_of(slot_of(a, i), slot_of(b, j));

			if (finishing)
				*table = *cell * scale;
			else
				*cell += *table * scale;
		}
}

/* Moves the tables of variable b with each earlier one in the tile that starts at "first". */
static pg_attribute_always_inline void
transfer_tables(double *triangle, const Pairs *pairs, double *tables, const Slots *slots, int class,
				int first, int b, int width, double scale, bool finishing)
{
	for (int a = first; a < Min(b, first + PAIR_TILE); a++)
		if (slots[a].n > 0)
			transfer_table(triangle,
						   tables + pairs_offset(pairs, a, b) + (int64) class * slots[a].n * width,
						   &slots[a], &slots[b], width, scale, finishing);
}

/* Most tables are narrow, and a loop of a known length takes much less time over them. */
static pg_attribute_always_inline void
transfer_class(double *triangle, const Pairs *pairs, double *tables, const Slots *slots, int class,
			   double scale, bool finishing)
{
	for (int first = 0; first < pairs->schema->n; first += PAIR_TILE)
		for (int b = first; b < pairs->schema->n; b++)
		{
			int n = slots[b].n;

			CHECK_FOR_INTERRUPTS();
			if (n == 2)
				transfer_tables(triangle, pairs, tables, slots, class, first, b, 2, scale,
								finishing);
			else if (n == 3)
				transfer_tables(triangle, pairs, tables, slots, class, first, b, 3, scale,
								finishing);
			else if (n == 4)
				transfer_tables(triangle, pairs, tables, slots, class, first, b, 4, scale,
								finishing);
			else if (n > 0)
				transfer_tables(triangle, pairs, tables, slots, class, first, b, n, scale,
								finishing);
		}
}

/* "slots" and "classes" are indexed by the variables and states of the finished counts. */
static pg_attribute_always_inline void
transfer(PairGrid *grid, const Pairs *pairs, const Slots *slots, const int *classes, double scale,
		 bool finishing)
{
	for (int c = 0; c < pairs->n_classes; c++)
	{
		transfer_class(pair_grid_triangle(grid, classes[c], 0)->cells, pairs, pairs->counts, slots,
					   c, scale, finishing);
		if (pairs->base != NULL)
			transfer_class(pair_grid_triangle(grid, classes[c], 1)->cells, pairs, pairs->base,
						   slots, c, 1, finishing);
	}
}

/* The recoding leads from the finished counts to the tally, which must have grown to fit. */
void
pair_tally_absorb(PairTally *tally, const Pairs *pairs, const Recoding *recoding, double scale)
{
	Slots *slots = new_array(Slots, pairs->schema->n);
	int *sources = new_array(int, tally->grid.n_vars);

	for (int v = 0; v < tally->grid.n_vars; v++)
		sources[v] = schema_find(pairs->schema, tally->schema->vars[v]->name);
	for (int64 i = 0; i < tally->n_families; i++)
	{
		Family *family = tally->families[i];
		int parent = sources[family->parents[family->n_parents - 1]];

		if (parent >= 0 && sources[family->var] >= 0)
			family_add(family, pairs_family(pairs, parent, sources[family->var]), recoding, scale);
	}

	for (int v = 0; v < pairs->schema->n; v++)
	{
		if (!has_slots(tally, recoding->vars[v]))
			continue;
		slots[v].n = pairs->schema->vars[v]->n_states;
		slots[v].of_value = new_array(int, 1 + slots[v].n);
		for (int s = 0; s < slots[v].n; s++)
			slots[v].of_value[1 + s] =
				slot_of(&tally->grid.slots[recoding->vars[v]], recoding->states[v][s]);
	}
	transfer(&tally->grid, pairs, slots,
			 pairs->target >= 0 ? recoding->states[pairs->target] : (int[]){0}, scale, false);
}

/* The recoding leads from the tally to the finished counts. */
Pairs *
pair_tally_finish(PairTally *tally, const Recoding *recoding, double scale)
{
	Pairs *pairs =
		pairs_shape(recoding->to, tally->target >= 0 ? recoding->vars[tally->target] : -1);
	Slots *slots = new_array(Slots, tally->grid.n_vars);
	int *classes = new_array(int, pairs->n_classes);

	sparse_grid_settle(tally->sparse);
	pairs->counts = new_array(double, pairs->n_cells);
	pairs->base = tally->grid.layers > 1 ? new_array(double, pairs->n_cells) : NULL;
	for (int64 i = 0; i < tally->n_families; i++)
		pairs_store(pairs, family_recoded(tally->families[i], recoding, scale));

	for (int v = 0; v < tally->grid.n_vars; v++)
	{
		Slots *sorted = &slots[recoding->vars[v]];

		sorted->n = tally->grid.slots[v].n;
		sorted->of_value = new_array(int, 1 + sorted->n);
		for (int s = 0; s < sorted->n; s++)
			sorted->of_value[1 + recoding->states[v][s]] = slot_of(&tally->grid.slots[v], s);
	}
	for (int c = 0; tally->target >= 0 && c < pairs->n_classes; c++)
		classes[recoding->states[tally->target][c]] = c;
	transfer(&tally->grid, pairs, slots, classes, scale, true);
	return pairs;
}

void
pair_tally_release(PairTally *tally)
{
	for (int64 i = 0; i < tally->grid.triangle_capacity; i++)
	{
		memory_free(tally->grid.triangles[i].cells);
		tally->grid.triangles[i] = (Triangle){0};
	}
}
