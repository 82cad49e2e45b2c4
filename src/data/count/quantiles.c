/*
 * Quantile bins. Exact cut points need all the rows, so they are kept, and counted afterwards.
 */
#include "data/count/counter.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "utils/tuplesort.h"

/* Weighted values of one variable, being sorted. */
typedef struct ValueSort
{
	int var;
	Tuplesortstate *sort;
	TupleTableSlot *slot;
} ValueSort;

typedef struct Replay
{
	const Schema *unbinned;
	Counter *counter;
} Replay;

static void
sort_value(void *argument, Value *row, double weight, double repeats)
{
	ValueSort *values = argument;

	if (isnan(row[values->var].number))
		return;
	ExecClearTuple(values->slot);
	values->slot->tts_values[0] = Float8GetDatum(row[values->var].number);
	values->slot->tts_values[1] = Float8GetDatum(weight);
	values->slot->tts_isnull[0] = values->slot->tts_isnull[1] = false;
	tuplesort_puttupleslot(values->sort, ExecStoreVirtualTuple(values->slot));
}

static ValueSort
sorted_values(const Rows *rows, int var)
{
	TupleDesc descriptor = CreateTemplateTupleDesc(2);
	ValueSort values = {var};

	TupleDescInitEntry(descriptor, 1, "value", FLOAT8OID, -1, 0);
	TupleDescInitEntry(descriptor, 2, "weight", FLOAT8OID, -1, 0);
#if PG_VERSION_NUM >= 190000
	TupleDescFinalize(descriptor);
#endif
	values.slot = MakeSingleTupleTableSlot(descriptor, &TTSOpsMinimalTuple);
	values.sort = tuplesort_begin_heap(
		descriptor, 1, (AttrNumber[]){1}, (Oid[]){Float8LessOperator}, (Oid[]){InvalidOid},
		(bool[]){false}, (int) (rows_budget() / 1024), NULL, TUPLESORT_NONE);
	rows_visit(rows, sort_value, &values);
	tuplesort_performsort(values.sort);
	return values;
}

/*
 * A cut falls just below an observed value. Each quantile takes the cut with the nearest share of
 * the weight below it, the lower on a tie. Tied values can leave fewer bins than were asked for.
 */
static void
cut_quantiles(const Counts *counts, int index, Variable *binned)
{
	const Variable *var = counts->schema->vars[index];
	ValueSort values = sorted_values(counts->rows, index);
	double step = var->margin[0] / var->quantiles;
	double *cuts = new_array(double, var->quantiles);
	double candidate = NAN;
	double candidate_below = 0;
	double last = NAN;
	double below = 0;
	int quantile = 1;
	int n = 0;

	while (tuplesort_gettupleslot(values.sort, true, false, values.slot, NULL))
	{
		double x;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(values.slot);
		x = DatumGetFloat8(values.slot->tts_values[0]);
		if (x > last)
		{
			double midpoint = (candidate_below + below) / 2 * (1 + 1e-12);
			int first = quantile;

			while (!isnan(candidate) && quantile < var->quantiles && quantile * step <= midpoint)
				quantile++;
			if (quantile > first)
				cuts[n++] = candidate;
			candidate = x;
			candidate_below = below;
		}
		last = x;
		below += DatumGetFloat8(values.slot->tts_values[1]);
	}
	if (!isnan(candidate) && quantile < var->quantiles)
		cuts[n++] = candidate;
	tuplesort_end(values.sort);
	ExecDropSingleTupleTableSlot(values.slot);
	variable_set_cuts(binned, cuts, n);
}

static void
bin_row(const Replay *replay, Value *row)
{
	Schema *schema = replay->counter->schema;

	for (int v = 0; v < schema->n; v++)
	{
		Variable *var = schema->vars[v];

		if (replay->unbinned->vars[v]->quantiles == 0)
			continue;
		if (!isnan(row[v].number))
			row[v].code = variable_bin(var, row[v].number);
		else
			row[v].code =
				var->missing_as_state ? variable_intern(var, span_of(MISSING_LABEL)) : UNKNOWN;
	}
}

static void
replay_row(void *argument, Value *row, double weight, double repeats)
{
	const Replay *replay = argument;

	bin_row(replay, row);
	batch_append(counter_batch(replay->counter), replay->counter->schema, row, weight, repeats);
}

static void
replay_layer_row(void *argument, int layer, Value *row, double weight)
{
	const Replay *replay = argument;

	bin_row(replay, row);
	counter_count_in_layer(replay->counter, layer, row, weight);
}

/* A new counter that holds the gathered rows, binned. */
Counter *
counter_with_quantiles(const Counts *counts, CountPlan plan)
{
	Replay replay = {counts->schema};
	Rows as_given = {counts->rows->store, counts->rows->recoding, 1};
	Schema *schema;

	plan.binning = false;
	replay.counter = counter_create(plan);
	schema = replay.counter->schema;
	recoding_into(counts->schema, schema);
	for (int v = 0; v < schema->n; v++)
		if (schema->vars[v]->quantiles > 0)
			cut_quantiles(counts, v, schema->vars[v]);
	batch_resize(replay.counter->batch, schema, replay.counter->batch->capacity);

	/* Equal rows have been joined, so their layers are replayed by themselves. */
	replay.counter->batch->design = NULL;
	replay.counter->totals.design = counts->totals.design;
	rows_visit(&as_given, replay_row, &replay);
	counter_flush(replay.counter);
	if (counts->layer_rows != NULL)
		layer_rows_visit(&(LayerRows){counts->layer_rows->store, counts->layer_rows->recoding, 1},
						 replay_layer_row, &replay);
	replay.counter->totals = counts->totals;
	replay.counter->clues = counts->clues;
	gaps_add(&replay.counter->gaps, &counts->gaps);
	return replay.counter;
}
