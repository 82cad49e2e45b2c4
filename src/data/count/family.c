/*
 * The shape of a family's counts, and sums over them.
 */
#include "data/count/family.h"

#include "math/moments.h"
#include "math/special.h"

#define TABLE_REMEDY "give it fewer parents or states"

static int
block_width(const Variable *var, int dimension)
{
	return dimension > 0 ? moments_width(dimension) : var->n_states + kind_is_bag(var->kind);
}

static int
own_dimension(VarKind kind)
{
	return kind == VAR_BETA ? 3 : kind == VAR_GAUSSIAN;
}

int
margin_width(const Variable *var)
{
	return block_width(var, own_dimension(var->kind));
}

/* In the margin of a number, its sum of squares about its mean. */
double
margin_squares(const Variable *var, const double *margin)
{
	return margin[moments_product(own_dimension(var->kind), 0, 0)];
}

double
family_cells_needed(const Family *family, const Schema *schema)
{
	const Variable *var = schema->vars[family->var];
	double cells = Max(block_width(var, family->dimension), 1);

	for (int i = 0; i < family->n_given; i++)
		cells *= Max(schema->vars[family->given[i]]->n_states, 1);
	return cells;
}

static void
require_table(const Family *family, const Schema *schema)
{
	double bytes = family_cells_needed(family, schema) * sizeof(double);

	if (bytes > memory_limit())
		memory_require(bytes, psprintf("the table of \"%s\"", schema->vars[family->var]->name),
					   TABLE_REMEDY);
}

static void
set_sizes(Family *family, const Schema *schema)
{
	if (family_cells_needed(family, schema) * (1 + family->n_layers) > MAX_TABLE_CELLS)
	{
		require_table(family, schema);
		too_large(errmsg("the table of \"%s\" would have more than %d cells",
						 schema->vars[family->var]->name, MAX_TABLE_CELLS),
				  errhint("Give it fewer parents or states."));
	}
	family->width = block_width(schema->vars[family->var], family->dimension);
	family->n_configs = 1;
	for (int i = 0; i < family->n_given; i++)
	{
		family->sizes[i] = schema->vars[family->given[i]]->n_states;
		family->n_configs *= family->sizes[i];
	}
}

Family *
family_shape(const Schema *schema, int var, const int *parents, int n_parents)
{
	Family *family = palloc0(sizeof(Family) + 4 * sizeof(int) * n_parents);

	family->var = var;
	family->kind = schema->vars[var]->kind;
	family->n_parents = n_parents;
	family->parents = (int *) (family + 1);
	family->given = family->parents + n_parents;
	family->sizes = family->given + n_parents;
	family->inputs = family->sizes + n_parents;
	for (int i = 0; i < n_parents; i++)
	{
		const Variable *parent = schema->vars[parents[i]];

		family->parents[i] = parents[i];
		if (parent->kind == VAR_CATEGORICAL)
			family->given[family->n_given++] = parents[i];
		else if (parent->kind == VAR_GAUSSIAN && family->kind == VAR_GAUSSIAN)
			family->inputs[family->n_inputs++] = parents[i];
		else
			fail(ERRCODE_DATATYPE_MISMATCH,
				 errmsg("\"%s\" is of kind \"%s\", so it cannot be a parent of \"%s\"",
						parent->name, kind_names[parent->kind], schema->vars[var]->name),
				 errhint("Reverse the edge, or give the parent \"bins\"."));
	}
	family->dimension = own_dimension(family->kind) + family->n_inputs;
	set_sizes(family, schema);
	return family;
}

static void
allocate_counts(Family *family, MemoryContext context, bool weighted)
{
	family->counts = new_array_in(context, double, family_cells(family));
	family->base = weighted ? new_array_in(context, double, family->n_configs) : NULL;
	if (family->n_layers > 0)
		family->layers = new_array_in(context, double, family_cells(family) * family->n_layers);
}

void
family_allocate(Family *family, const Schema *schema, bool weighted)
{
	require_table(family, schema);
	allocate_counts(family, CurrentMemoryContext, weighted);
}

Family *
family_create(const Schema *schema, int var, const int *parents, int n_parents, bool weighted)
{
	Family *family = family_shape(schema, var, parents, n_parents);

	family_allocate(family, schema, weighted);
	return family;
}

void
family_clear(Family *family)
{
	memset(family->counts, 0, family_cells(family) * sizeof(double));
	if (family->base != NULL)
		memset(family->base, 0, family->n_configs * sizeof(double));
}

/* Makes room for the states that the schema has gained. */
void
family_grow(Family *family, const Schema *schema)
{
	Family old = *family;
	int old_sizes[MAX_PARENTS];
	bool fits = block_width(schema->vars[family->var], family->dimension) <= family->width;

	for (int i = 0; i < family->n_given; i++)
		fits &= schema->vars[family->given[i]]->n_states == family->sizes[i];
	if (fits)
		return;

	old.sizes = memcpy(old_sizes, family->sizes, family->n_given * sizeof(int));
	require_table(family, schema);
	set_sizes(family, schema);
	/* A vocabulary grows with every batch, so leave it room. */
	if (kind_is_bag(family->kind))
		family->width = family->width > old.width ? family->width + family->width / 2 : old.width;
	allocate_counts(family, GetMemoryChunkContext(old.counts), old.base != NULL);
	family_add(family, &old, NULL, 1);
	pfree(old.counts);
	memory_free(old.base);
	memory_free(old.layers);
}

void
family_reserve_layers(Family *family, const Schema *schema, int n_layers)
{
	Family old = *family;

	if (n_layers <= old.n_layers)
		return;
	if (2.0 * (double) family_cells(family) * (1 + n_layers) > MAX_TABLE_CELLS)
		too_large(
			errmsg(
				"the table of \"%s\" is too large to count in each cluster, stratum or replicate",
				schema->vars[family->var]->name),
			errhint("Give it fewer parents or states."));
	family->n_layers = n_layers;
	family->layers =
		new_array_in(GetMemoryChunkContext(old.counts), double, family_cells(family) * n_layers);
	for (int config = 0; old.layers != NULL && config < family->n_configs; config++)
		memcpy(family_layer(family, config, 0), family_layer(&old, config, 0),
			   (size_t) old.n_layers * old.width * sizeof(double));
	memory_free(old.layers);
}

double
family_weight(const Family *family, int config)
{
	const double *block = family_block(family, config);

	return family->kind == VAR_CATEGORICAL ? sum_of(block, family->width) : block[0];
}

double
family_total(const Family *family)
{
	double total = 0;

	for (int config = 0; family->counts != NULL && config < family->n_configs; config++)
		total += family_weight(family, config);
	return total;
}

/* The state of each categorical parent in a configuration. */
void
family_states(const Family *family, int config, int *states)
{
	for (int i = family->n_given - 1; i >= 0; i--)
	{
		states[i] = config % family->sizes[i];
		config /= family->sizes[i];
	}
}

int
family_config(const Family *family, const Value *row)
{
	int config = 0;

	for (int i = 0; i < family->n_given; i++)
	{
		if (row[family->given[i]].code == UNKNOWN)
			return -1;
		config = config * family->sizes[i] + row[family->given[i]].code;
	}
	return config;
}

void
family_merge_block(const Family *family, double *into, const double *from, double scale)
{
	if (family->dimension > 0)
		moments_merge(into, from, family->dimension, scale);
	else
		for (int i = 0; i < family->width; i++)
			into[i] += from[i] * scale;
}

static void
add_recoded_block(const Family *family, double *into, const double *from, const Recoding *recoding,
				  double scale)
{
	int first = kind_is_bag(family->kind);

	if (first > 0)
		into[0] += from[0] * scale;
	for (int i = first; i < family->width; i++)
	{
		int state = recoded_state(recoding, family->var, i - first);

		if (state != UNKNOWN)
			into[first + state] += from[i] * scale;
	}
}

static void
add_block(const Family *family, double *into, const double *from, const Recoding *recoding,
		  double scale)
{
	if (recoding == NULL || family->dimension > 0)
		family_merge_block(family, into, from, scale);
	else
		add_recoded_block(family, into, from, recoding, scale);
}

static void
add_layers(Family *into, int place, const Family *from, int config, const Recoding *recoding,
		   double scale)
{
	const LayerMap *map = recoding != NULL ? recoding->layers : NULL;

	for (int layer = 0; layer < (map != NULL ? map->n : from->n_layers); layer++)
		add_block(from, family_layer(into, place, map != NULL ? map->layers[layer] : layer),
				  family_layer(from, config, layer), recoding,
				  map != NULL ? layer_scale(map->to, layer, scale) : scale);
}

/* The two must have the same parents in the same order, and "into" must have room. */
void
family_add(Family *into, const Family *from, const Recoding *recoding, double scale)
{
	for (int config = 0; config < from->n_configs; config++)
	{
		int states[MAX_PARENTS];
		int place = 0;

		CHECK_FOR_INTERRUPTS();
		family_states(from, config, states);
		for (int i = 0; i < from->n_given; i++)
			place = place * into->sizes[i] + recoded_state(recoding, from->given[i], states[i]);
		add_block(from, family_block(into, place), family_block(from, config), recoding, scale);
		if (into->layers != NULL && from->layers != NULL)
			add_layers(into, place, from, config, recoding, scale);
		if (into->base != NULL && from->base != NULL)
			into->base[place] += from->base[config];
	}
}

Family *
family_recoded(const Family *family, const Recoding *recoding, double scale)
{
	int parents[MAX_PARENTS];
	Family *recoded;

	for (int i = 0; i < family->n_parents; i++)
		parents[i] = recoding->vars[family->parents[i]];
	recoded = family_create(recoding->to, recoding->vars[family->var], parents, family->n_parents,
							family->base != NULL);
	if (family->layers != NULL)
		family_reserve_layers(recoded, recoding->to, design_layers(recoding->layers->to));
	family_add(recoded, family, recoding, scale);
	return recoded;
}

static Family *
shape_without(const Family *family, const Schema *schema, int parent)
{
	int parents[MAX_PARENTS];
	int n = 0;

	for (int i = 0; i < family->n_parents; i++)
		if (family->parents[i] != parent)
			parents[n++] = family->parents[i];
	return family_shape(schema, family->var, parents, n);
}

/* The same rows, counted without regard to one parent. */
Family *
family_without(const Family *family, const Schema *schema, int parent)
{
	Family *rest = shape_without(family, schema, parent);
	int kept[MAX_MOMENTS] = {0};
	int n_kept = 1;

	family_allocate(rest, schema, false);
	for (int i = 0; i < family->n_inputs; i++)
		if (family->inputs[i] != parent)
			kept[n_kept++] = 1 + i;
	for (int config = 0; config < family->n_configs; config++)
	{
		int states[MAX_PARENTS];
		int place = 0;

		CHECK_FOR_INTERRUPTS();
		family_states(family, config, states);
		for (int i = 0; i < family->n_given; i++)
			if (family->given[i] != parent)
				place = place * family->sizes[i] + states[i];
		if (rest->dimension < family->dimension)
			moments_select(family_block(rest, place), family_block(family, config),
						   family->dimension, kept, n_kept);
		else
			family_merge_block(family, family_block(rest, place), family_block(family, config), 1);
	}
	return rest;
}

/* The rows in which the first categorical parent has one state. It shares the counts. */
Family *
family_slice(const Family *family, const Schema *schema, int state)
{
	Family *slice = shape_without(family, schema, family->given[0]);

	slice->counts = family_block(family, state * slice->n_configs);
	slice->base = family->base != NULL ? family->base + (size_t) state * slice->n_configs : NULL;
	slice->n_layers = family->n_layers;
	slice->layers =
		family->layers != NULL ? family_layer(family, state * slice->n_configs, 0) : NULL;
	return slice;
}

/*
 * The counts of the variable without its parents, as one block, over the rows that the family
 * counted.
 */
double *
family_margin(const Family *family)
{
	int dimension = own_dimension(family->kind);
	double *margin = new_array(double, dimension > 0 ? moments_width(dimension) : family->width);

	for (int config = 0; config < family->n_configs; config++)
	{
		double own[3];

		if (family->n_inputs == 0)
			family_merge_block(family, margin, family_block(family, config), 1);
		else
		{
			moments_select(own, family_block(family, config), family->dimension, (int[]){0}, 1);
			moments_merge(margin, own, 1, 1);
		}
	}
	return margin;
}
