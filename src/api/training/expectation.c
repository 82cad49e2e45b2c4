/*
 * The aggregate expected_counts, the merge of its results, and maximize.
 */
#include "api/training/expectation.h"

#include "api/scoring/scorer.h"
#include "api/training/training.h"
#include "api/convert/wire.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "libpq/pqformat.h"
#include "utils/datum.h"
#include "utils/typcache.h"

/* Rows wait in a store, so that equal ones share an inference and their order does not matter. */
typedef struct Expecting
{
	Datum merged; /* what parallel workers have sent, or 0 */

	/* Only where rows are read. */
	Datum model;
	Span arguments[2]; /* the model and the options, as first passed */
	const Json *options;
	bool rows_are_json;
	Reader *reader;
	Batch *batch;
	RowStore *rows;
	Totals totals;
} Expecting;

static Datum
required_field(HeapTupleHeader tuple, const char *name)
{
	bool is_null;
	Datum field = GetAttributeByName(tuple, name, &is_null);

	if (is_null)
		bad_value("the expectation has no %s", name);
	return field;
}

Expectation *
expectation_from_datum(Datum datum)
{
	HeapTupleHeader tuple = DatumGetHeapTupleHeader(datum);
	const Json *meta = json_from_datum(required_field(tuple, "meta"));
	Expectation result = {model_from_datum(required_field(tuple, "model")),
						  {DatumGetFloat8(required_field(tuple, "log_likelihood")),
						   meta_number(meta, "entropy", -1e100, 1e100, 0, "expectation"),
						   meta_number(meta, "open_rows", 0, 1e18, 0, "expectation")}};

	if (!(result.sums.log_likelihood < INFINITY))
		bad_value("its log likelihood is %s", number_text(result.sums.log_likelihood));
	require_e_step(result.model);
	for (int v = 0; v < result.model->n_nodes; v++)
		if (result.model->nodes[v]->family->counts == NULL || result.model->totals.rows == 0)
			bad_value("\"%s\" has no expected counts", result.model->schema->vars[v]->name);
	return copy_array(Expectation, &result, 1);
}

static Datum
expectation_to_datum(const Expectation *expectation)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type_named("expectation"), -1);
	Json *meta = json_new_object();

	if (descriptor->natts != 3)
		bad_value("its type has been altered");
	json_add(meta, "entropy", json_number(expectation->sums.entropy));
	json_add(meta, "open_rows", json_number(expectation->sums.open_rows));
	return HeapTupleGetDatum(heap_form_tuple(
		descriptor,
		(Datum[]){model_to_datum(expectation->model),
				  Float8GetDatum(expectation->sums.log_likelihood), json_to_datum(meta)},
		(bool[3]){0}));
}

/* Either expectation may be the Datum 0, which stands for no rows. */
static Datum
sum_of_expectations(Datum a, Datum b)
{
	Expectation *sum;

	if (a == 0 || b == 0)
		return a != 0 ? a : b;
	sum = expectation_from_datum(a);
	expectation_add(sum, expectation_from_datum(b));
	return expectation_to_datum(sum);
}

static Span
passed_bytes(FunctionCallInfo fcinfo, int index)
{
	if (index >= PG_NARGS() || PG_ARGISNULL(index))
		return (Span){NULL, 0};
	return index == 1 ? model_key(PG_GETARG_DATUM(index)) : argument_bytes(PG_GETARG_DATUM(index));
}

static Expecting *
start_expecting(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregate_context(fcinfo));
	Expecting *state = new_object(Expecting);
	const Model *model;

	state->arguments[0] = span_copy(passed_bytes(fcinfo, 1));
	state->arguments[1] = span_copy(passed_bytes(fcinfo, 3));
	state->model = PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(1)));
	state->options = options_argument(
		fcinfo, 3, OPTION_LISTS(weight_options, e_step_option, expectation_options));
	state->rows_are_json = row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, 2));
	model = model_from_datum(state->model);
	require_e_step(model);
	state->reader = reader_for_scoring(model->schema, true, NULL);
	state->reader->strict_keys = false;
	reader_use_weights(state->reader, state->options);
	state->batch = batch_create(model->schema, 1);
	state->rows = row_store_create(model->schema);
	state->totals.weighting = weighting_of(state->options);
	MemoryContextSwitchTo(caller);
	return state;
}

/* Equal values can be passed as different bytes, when one is compressed or toasted. */
static bool
is_same_argument(FunctionCallInfo fcinfo, int index, const Expecting *state)
{
	Span first = state->arguments[index / 2];
	Span passed;

	if (index >= PG_NARGS() || argument_constancy(fcinfo, index) != MAY_CHANGE)
		return true;
	passed = passed_bytes(fcinfo, index);
	if (spans_equal(passed, first))
		return true;
	if (index == 1)
		return spans_equal(model_contents(PG_GETARG_DATUM(index)), model_contents(state->model));
	return passed.length > 0 && first.length > 0 &&
		   datum_image_eq(PointerGetDatum(passed.data),
						  PointerGetDatum(memory_copy(first.data, first.length, 1)), false, -1);
}

static void
require_same_arguments(FunctionCallInfo fcinfo, const Expecting *state)
{
	if (!is_same_argument(fcinfo, 1, state) || !is_same_argument(fcinfo, 3, state))
		bad_argument(errmsg("the model or options of bayes.expected_counts differ between rows"),
					 errhint("Give the same ones for every row of a group, or GROUP BY them."));
}

SQL_FUNCTION(bayes_expected_counts_step)
{
	Expecting *state;
	double weight;

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return state_unchanged(fcinfo);
	state = PG_ARGISNULL(0) ? start_expecting(fcinfo) : (Expecting *) PG_GETARG_POINTER(0);
	require_same_arguments(fcinfo, state);
	batch_clear(state->batch);
	if (state->rows_are_json
			? !read_object(state->reader, PG_GETARG_JSONB_P(2), state->batch)
			: !read_tuple(state->reader, PG_GETARG_HEAPTUPLEHEADER(2), state->batch))
		PG_RETURN_POINTER(state);
	weight = state->batch->weights[0];
	row_store_add(state->rows, state->batch->values, weight, 1);
	state->totals.rows++;
	state->totals.weight += weight;
	state->totals.squares += weight * weight;
	PG_RETURN_POINTER(state);
}

/* Returns 0 if there were no rows. The E step runs on a copy of the model, so the state stays
 * usable. */
static Datum
finished(const Expecting *state)
{
	if (state->totals.rows == 0)
		return state->merged;
	return sum_of_expectations(state->merged, expectation_to_datum(expectation_of(
												  model_from_datum(state->model), state->rows,
												  state->totals, state->options)));
}

SQL_FUNCTION(bayes_expected_counts_final)
{
	Datum result = finished((Expecting *) PG_GETARG_POINTER(0));

	fcinfo->isnull = result == 0;
	return result;
}

/*
 * A worker runs the E step itself, and sends only the result. The type's own binary form would not
 * do: its text is in the client's encoding, which is another in a worker than in the leader.
 */
SQL_FUNCTION(bayes_expected_counts_serialize)
{
	Datum result = finished((Expecting *) PG_GETARG_POINTER(0));
	StringInfoData bytes;

	pq_begintypsend(&bytes);
	if (result != 0)
	{
		const Expectation *expectation = expectation_from_datum(result);

		send_model(&bytes, expectation->model);
		pq_sendfloat8(&bytes, expectation->sums.log_likelihood);
		pq_sendfloat8(&bytes, expectation->sums.entropy);
		pq_sendfloat8(&bytes, expectation->sums.open_rows);
	}
	PG_RETURN_BYTEA_P(pq_endtypsend(&bytes));
}

SQL_FUNCTION(bayes_expected_counts_deserialize)
{
	StringInfoData bytes = wire_of(PG_GETARG_BYTEA_PP(0));
	Expecting *state = new_object(Expecting);

	if (bytes.len > 0)
	{
		Expectation expectation = {receive_model(&bytes)};

		require_e_step(expectation.model);
		expectation.sums.log_likelihood = pq_getmsgfloat8(&bytes);
		expectation.sums.entropy = pq_getmsgfloat8(&bytes);
		expectation.sums.open_rows = pq_getmsgfloat8(&bytes);
		state->merged = expectation_to_datum(&expectation);
	}
	PG_RETURN_POINTER(state);
}

SQL_FUNCTION(bayes_expected_counts_combine)
{
	MemoryContext context = aggregate_context(fcinfo);
	const Expecting *part = PG_ARGISNULL(1) ? NULL : (Expecting *) PG_GETARG_POINTER(1);
	Expecting *state;
	MemoryContext caller;
	Datum before;
	Datum sum;

	if (part == NULL || part->merged == 0)
		return state_unchanged(fcinfo);
	state =
		PG_ARGISNULL(0) ? new_array_in(context, Expecting, 1) : (Expecting *) PG_GETARG_POINTER(0);
	before = state->merged;
	sum = sum_of_expectations(before, part->merged);
	caller = MemoryContextSwitchTo(context);
	state->merged = datumCopy(sum, false, -1);
	MemoryContextSwitchTo(caller);
	memory_free(DatumGetPointer(before));
	PG_RETURN_POINTER(state);
}

SQL_FUNCTION(bayes_merge_expectation_step)
{
	return sum_of_expectations(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1));
}

SQL_FUNCTION(bayes_maximize)
{
	return model_to_datum(expectation_maximize(expectation_from_datum(PG_GETARG_DATUM(0))));
}
