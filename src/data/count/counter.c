/*
 * Counting batches, and finishing and merging counts.
 */
#include "data/count/counter.h"

#include "base/options.h"
#include "data/schema/structure.h"

#define MIN_BATCH_ROWS 8

const char *const weighting_names[N_WEIGHTINGS] = {"none", "frequency", "sampling"};

/* What turns a weight as given into the weight in finished counts. */
double
totals_scale(const Totals *totals)
{
	if (totals->weighting != WEIGHTING_SAMPLING || totals->rows == 0)
		return 1;
	if (totals->weight < 1 / MAX_VALUE)
		bad_data(errmsg("the sampling weights sum to less than 1e-100"),
				 errhint("Multiply them by a constant; their scale changes nothing."));
	return totals->rows / totals->weight;
}

/* The sample size: what finished counts add up to, after sampling weights are rescaled. */
double
totals_size(const Totals *totals)
{
	return totals->weighting == WEIGHTING_SAMPLING ? totals->rows : totals->weight;
}

/*
 * The effective sample size: by Kish's formula for sampling weights, while a frequency stands for
 * that many rows.
 */
double
totals_effective_size(const Totals *totals)
{
	if (totals->weighting != WEIGHTING_SAMPLING || !(totals->squares > 0))
		return totals_size(totals);
	return fmin(totals->weight * totals->weight / totals->squares, totals->rows);
}

Weighting
weighting_of(const Json *options)
{
	if (json_get(options, "sampling_weight") != NULL)
		return WEIGHTING_SAMPLING;
	return json_get(options, "weight") != NULL ? WEIGHTING_FREQUENCY : WEIGHTING_NONE;
}

CountPlan
count_plan(Gathering gather, const Json *options)
{
	const Json *bins = json_get(options, "bins");
	CountPlan plan = {.gather =
						  option_bool(options, "semi_supervised", false) ? GATHER_ROWS : gather,
					  .weighting = weighting_of(options),
					  .target = option_text(options, "target", NULL),
					  .structure = json_get(options, "structure"),
					  .noise = option_text(options, "noise_sd", NULL),
					  .design = design_of(options),
					  .max_words = option_int(options, "max_words", INT_MAX)};

	if (plan.structure != NULL)
		structure_check(plan.structure);
	for (int i = 0; bins != NULL && i < bins->n; i++)
		plan.binning |= bins->items[i]->kind == JSON_NUMBER;
	return plan;
}

Counter *
counter_create(CountPlan plan)
{
	Counter *counter = new_object(Counter);

	counter->context = CurrentMemoryContext;
	counter->plan = plan;
	counter->totals.weighting = plan.weighting;
	counter->schema = schema_create();
	counter->batch = batch_create(counter->schema, MIN_BATCH_ROWS);
	if (plan_gathers(&counter->plan) == GATHER_ROWS)
		counter->rows = row_store_create(counter->schema);
	if (plan_gathers(&counter->plan) == GATHER_LEAST_SQUARES)
		counter->squares = least_squares_create();
	counter_begin_layers(counter);
	dictionary_init(&counter->gaps.columns, counter->context);
	return counter;
}

static void
add_family(Counter *counter, int var, int target)
{
	const Schema *schema = counter->schema;
	int n_parents =
		counter->rows == NULL && counter->squares == NULL && target >= 0 && var != target;
	const int *parents = &target;

	if (counter->rows == NULL && counter->plan.structure != NULL)
		parents = structure_parents(counter->plan.structure, schema, var, &n_parents);
	counter->families[var] = family_shape(schema, var, parents, n_parents);
	if (!kind_is_bag(schema->vars[var]->kind) &&
		(n_parents > 1 || (n_parents == 1 && parents[0] != target)))
		counter->margins[var] = family_create(schema, var, NULL, 0, false);
}

static void
require_memory(const Counter *counter)
{
	const Schema *schema = counter->schema;
	double bytes = counter->pairs != NULL ? pair_tally_bytes_needed(counter->pairs) : 0;
	double most = -1;
	const char *largest = "";

	for (int v = 0; v < schema->n; v++)
	{
		double own = schema->vars[v]->keys.bytes +
					 family_cells_needed(counter->families[v], schema) * sizeof(double);

		if (own > most)
			largest = schema->vars[v]->name;
		most = Max(most, own);
		bytes += own;
	}
	if (bytes > memory_limit())
		memory_require(bytes,
					   psprintf("the counts, of which \"%s\" has the largest table,", largest),
					   "use fewer columns, states or parents");
}

/* A key that first appears in a late jsonb row was a gap in every row before it. */
static void
leave_out_counted(Counter *counter)
{
	for (int v = counter->n_vars; v < counter->schema->n; v++)
		gaps_note(&counter->gaps, counter->schema->vars[v]->name);
	counter->gaps.rows += counter->totals.rows;
	counter->totals = (Totals){counter->plan.weighting, .design = counter->totals.design};
	counter->n_vars = 0;
	if (counter->rows != NULL)
		counter->rows = row_store_create(counter->schema);
	else
		counter->squares = least_squares_create();
}

/* Makes room for the variables and states that the schema has gained. */
static void
grow(Counter *counter)
{
	const Schema *schema = counter->schema;
	MemoryContext caller = MemoryContextSwitchTo(counter->context);
	int target = schema_find(schema, counter->plan.target);

	reserve_array(counter->context, Family *, counter->families, counter->family_capacity,
				  schema->n);
	reserve_array(counter->context, Family *, counter->margins, counter->margin_capacity,
				  schema->n);
	if (plan_leaves_out_gaps(&counter->plan) && counter->n_vars < schema->n &&
		counter->totals.rows + counter->gaps.rows > 0)
		leave_out_counted(counter);
	for (; counter->n_vars < schema->n; counter->n_vars++)
		add_family(counter, counter->n_vars, target);
	if (plan_gathers(&counter->plan) == GATHER_PAIRS && counter->pairs == NULL && schema->n > 0)
	{
		counter->pairs =
			pair_tally_create(schema, target, counter->plan.weighting != WEIGHTING_NONE);
		if (counter->totals.design != NULL)
			counter->pair_layers = pair_layers_create(schema, target, counter->totals.design);
	}
	require_memory(counter);
	for (int v = 0; v < schema->n; v++)
		if (counter->families[v]->counts == NULL)
			family_allocate(counter->families[v], schema,
							counter->plan.weighting != WEIGHTING_NONE);
	MemoryContextSwitchTo(caller);

	for (int v = 0; v < schema->n; v++)
	{
		family_grow(counter->families[v], schema);
		if (counter->margins[v] != NULL)
			family_grow(counter->margins[v], schema);
	}
	counter_grow_layers(counter);
	if (counter->pairs != NULL)
		pair_tally_grow(counter->pairs);
	if (counter->squares != NULL)
		least_squares_grow(counter->squares, schema, target,
						   schema_find(schema, counter->plan.noise));
	if (counter->squares != NULL && counter->totals.design != NULL)
		layer_moments_grow(counter->squares, schema, counter->totals.design);
}

/*
 * The batch grows with the rows seen, so that many small groups stay small. Pairs cost a pass over
 * their counts for each batch, so there it grows sooner, while it is small beside those counts.
 */
static void
grow_batch(Counter *counter)
{
	int capacity = counter->batch->capacity;
	double affordable = counter->pairs != NULL ? pair_tally_bytes_needed(counter->pairs) / 4 : 0;

	if (capacity < MAX_BATCH_ROWS && counter->totals.rows >= 16 * capacity)
		capacity *= 2;
	while (capacity < MAX_BATCH_ROWS &&
		   2.0 * capacity * counter->n_vars * sizeof(Value) <= affordable)
		capacity *= 2;
	if (capacity > counter->batch->capacity)
		batch_resize(counter->batch, counter->schema, capacity);
}

void
counter_flush(Counter *counter)
{
	Batch *batch = counter->batch;
	Totals *totals = &counter->totals;

	if (batch->n_rows == 0)
		return;
	grow(counter);
	if (batch->design != NULL)
		counter_count_layers(counter);
	if (plan_leaves_out_gaps(&counter->plan))
		gaps_remove(&counter->gaps, counter->schema, batch);
	clues_watch(&counter->clues, counter->schema, batch, totals->weighting == WEIGHTING_FREQUENCY);
	if (counter->squares != NULL)
		least_squares_count(counter->squares, counter->schema, batch);
	for (int v = 0; v < counter->n_vars; v++)
	{
		if (counter->squares != NULL)
			family_count_complete(counter->families[v], batch);
		else
			family_count(counter->families[v], batch);
		if (counter->margins[v] != NULL)
			family_count(counter->margins[v], batch);
	}
	if (counter->pairs != NULL)
		pair_tally_count(counter->pairs, batch);
	if (counter->rows != NULL)
		row_store_add_batch(counter->rows, batch);
	for (int r = 0; r < batch->n_rows; r++)
	{
		totals->rows += batch->repeats[r];
		totals->weight += batch->weights[r];
		totals->squares += batch->weights[r] * batch->weights[r];
	}
	batch_clear(batch);
	grow_batch(counter);
}

static void
store_row(void *argument, Value *row, double weight, double repeats)
{
	row_store_add(argument, row, weight, repeats);
}

static void
require_same_parents(const Family *family, const Family *part, const Recoding *recoding)
{
	bool same = family->n_parents == part->n_parents;

	for (int p = 0; same && p < part->n_parents; p++)
		same = family->parents[p] == recoding->vars[part->parents[p]];
	if (!same)
		bad_value("the parents of \"%s\" are not those that its learner gives it",
				  recoding->to->vars[family->var]->name);
}

/* Adds a part's gaps. False if it lacks a variable, as jsonb rows can, so that no row is complete.
 */
static bool
absorb_gaps(Counter *counter, const Counts *counts)
{
	const Schema *schema = counter->schema;

	gaps_add(&counter->gaps, &counts->gaps);
	if (counts->schema->n == schema->n || counts->totals.rows + counts->gaps.rows == 0)
		return counts->totals.rows > 0;
	for (int v = 0; v < schema->n; v++)
		if (schema_find(counts->schema, schema->vars[v]->name) < 0)
			gaps_note(&counter->gaps, schema->vars[v]->name);
	counter->gaps.rows += counts->totals.rows;
	return false;
}

/* The counts must have been gathered under the same plan. */
void
counter_absorb(Counter *counter, const Counts *counts)
{
	double scale = 1 / totals_scale(&counts->totals);
	Recoding *recoding;

	if (counts->totals.weighting != counter->plan.weighting ||
		(counts->totals.design == NULL) != (counter->totals.design == NULL) ||
		counts->target != schema_find(counts->schema, counter->plan.target))
		bad_value("its target or weighting is not that of its learner");
	counter_flush(counter);
	recoding = recoding_into(counts->schema, counter->schema);
	if (counts->totals.design != NULL)
		recoding->layers = design_absorb(counter->totals.design, counts->totals.design);
	batch_resize(counter->batch, counter->schema, counter->batch->capacity);
	grow(counter);
	if (plan_leaves_out_gaps(&counter->plan) && !absorb_gaps(counter, counts))
		return;
	clues_add(&counter->clues, &counts->clues, recoding);
	if (counter->squares != NULL)
		least_squares_absorb(counter->squares, counts->squares, recoding, scale);
	if (counter->squares != NULL && counter->totals.design != NULL)
		layer_moments_absorb(counter->squares, counts->squares, recoding, scale);
	for (int v = 0; v < counts->schema->n; v++)
	{
		Family *family = counter->families[recoding->vars[v]];
		Family *margin = counter->margins[recoding->vars[v]];

		require_same_parents(family, counts->families[v], recoding);
		family_add(family,
				   family_as_layered(counts->families[v], family, &counts->totals, counts->schema),
				   recoding, scale);
		if (margin != NULL)
		{
			Family *added = family_shape(counts->schema, v, NULL, 0);

			added->counts = counts->schema->vars[v]->margin;
			family_add(margin, added, recoding, scale);
		}
	}
	if (counter->pairs != NULL)
		pair_tally_absorb(counter->pairs, counts->pairs, recoding, scale);
	if (counter->pair_layers != NULL)
		pair_layers_absorb(counter->pair_layers, counts->pairs, recoding, scale);
	if (counter->rows != NULL)
	{
		const Recoding *sorting = counts->rows->recoding;
		Rows rows = {counts->rows->store, recoding, scale};

		/*
		 * Rows kept in this process are still stored with the codes and weights that they were read
		 * with.
		 */
		if (sorting != NULL)
			rows = (Rows){rows.store, recoding_into(sorting->from, counter->schema), 1};
		rows_visit(&rows, store_row, counter->rows);
	}
	counter_absorb_layer_rows(counter, counts->layer_rows, recoding, scale);
	counter->totals.rows += counts->totals.rows;
	counter->totals.weight += counts->totals.weight;
	counter->totals.squares += counts->totals.squares;
}

static Counts *
snapshot(Counter *counter, int max_words)
{
	const Schema *schema = counter->schema;
	Counts *counts = new_object(Counts);
	double **word_counts = new_array(double *, schema->n);
	Recoding *recoding;
	double scale;

	counter_flush(counter);
	grow(counter);
	for (int v = 0; v < schema->n; v++)
		if (kind_is_bag(schema->vars[v]->kind) && schema->vars[v]->n_states > max_words)
			word_counts[v] = family_margin(counter->families[v]) + 1;
	recoding = recoding_sorted(schema, word_counts, max_words);
	scale = totals_scale(&counter->totals);

	counts->schema = unconstify(Schema *, recoding->to);
	counts->target = schema_find(counts->schema, counter->plan.target);
	counts->totals = counter->totals;
	if (counter->totals.design != NULL)
	{
		recoding->layers = design_sorted(counter->totals.design);
		counts->totals.design = unconstify(Design *, recoding->layers->to);
	}
	counts->families = new_array(Family *, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		Variable *var = counts->schema->vars[recoding->vars[v]];
		Family *family = family_recoded(counter->families[v], recoding, scale);

		counts->families[family->var] = family;
		if (counter->margins[v] != NULL)
			var->margin = family_recoded(counter->margins[v], recoding, scale)->counts;
		else if (!kind_is_bag(var->kind))
			var->margin = family_margin(family);
	}
	if (counter->pairs != NULL)
		counts->pairs = pair_tally_finish(counter->pairs, recoding, scale);
	if (counter->pair_layers != NULL)
		pair_layers_finish(counter->pair_layers, counts->pairs, recoding, scale);
	if (counter->rows != NULL)
		counts->rows = copy_array(Rows, (&(Rows){counter->rows, recoding, scale}), 1);
	if (counter->layer_rows != NULL)
		counts->layer_rows =
			copy_array(LayerRows, (&(LayerRows){counter->layer_rows, recoding, scale}), 1);
	if (counter->squares != NULL)
		counts->squares = least_squares_finish(counter->squares, counts->target, recoding, scale);
	if (counter->squares != NULL && counter->totals.design != NULL)
		layer_moments_finish(counts->squares, counter->squares, recoding, scale);
	counts->gaps = counter->gaps;
	clues_add(&counts->clues, &counter->clues, recoding);
	return counts;
}

Counts *
counter_partial(Counter *counter)
{
	return snapshot(counter, INT_MAX);
}

Counts *
counter_finish(Counter *counter)
{
	if (counter->plan.binning)
		counter = counter_with_quantiles(counter_partial(counter), counter->plan);
	return snapshot(counter, counter->plan.max_words);
}

void
counter_release(Counter *counter)
{
	for (int v = 0; v < counter->n_vars; v++)
	{
		Family *family = counter->families[v];

		memory_free(family->counts);
		memory_free(family->base);
		memory_free(family->layers);
		family->counts = family->base = family->layers = NULL;
		dictionary_drop_index(&counter->schema->vars[v]->keys);
	}
	if (counter->pairs != NULL)
		pair_tally_release(counter->pairs);
	if (counter->pair_layers != NULL)
		pair_layers_release(counter->pair_layers);
}
