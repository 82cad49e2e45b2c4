/*
 * The aggregate by which a shard answers a request of a classifier's fit. See learn/classifier/.
 */
#include "api/convert/wire.h"
#include "api/training/training.h"
#include "learn/classifier/part.h"
#include "libpq/pqformat.h"

typedef struct Passing
{
	RowPart part;
	StringInfoData request;
	Reader *reader;
	Batch *batch;
	bool rows_are_json;
	double rows;
} Passing;

/* The arguments after the row are the same for every row, so only the first are read. */
static Passing *
start_passing(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregate_context(fcinfo));
	Passing *state = new_object(Passing);
	const Model *model =
		model_from_datum(PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(2))));
	Schema *schema = model->schema;

	if (model->kind != &network_kind || model->target < 0 ||
		schema->vars[model->target]->kind != VAR_CATEGORICAL)
		bad_value("this request needs a network with a class");
	state->part =
		(RowPart){.rows = {row_store_create(schema), recoding_into(schema, schema), 1},
				  .target = model->target,
				  .logit = model->arrays != NULL ? logit_load(model, binned_slots) : NULL};
	state->request = wire_of(PG_GETARG_BYTEA_P_COPY(3));
	state->rows_are_json = row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, 1));
	state->reader = reader_for_scoring(schema, true, NULL);
	state->reader->strict_keys = false;
	state->reader->required = model->target;
	reader_use_weights(state->reader, options_argument(fcinfo, 4, OPTION_LISTS(weight_options)));
	state->batch = batch_create(schema, 1);
	MemoryContextSwitchTo(caller);
	return state;
}

SQL_FUNCTION(bayes_classifier_pass_step)
{
	Passing *state;

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2) || PG_ARGISNULL(3))
		return state_unchanged(fcinfo);
	state = PG_ARGISNULL(0) ? start_passing(fcinfo) : (Passing *) PG_GETARG_POINTER(0);
	batch_clear(state->batch);
	if ((state->rows_are_json
			 ? read_object(state->reader, PG_GETARG_JSONB_P(1), state->batch)
			 : read_tuple(state->reader, PG_GETARG_HEAPTUPLEHEADER(1), state->batch)) &&
		state->batch->values[state->part.target].code >= 0)
	{
		row_store_add(state->part.rows.store, state->batch->values, state->batch->weights[0], 1);
		state->rows++;
	}
	PG_RETURN_POINTER(state);
}

/* The number of rows, and then the part's answer. It works on copies, so the state stays usable. */
SQL_FUNCTION(bayes_classifier_pass_final)
{
	Passing state = *(Passing *) PG_GETARG_POINTER(0);
	StringInfoData answer;

	pq_begintypsend(&answer);
	pq_sendint64(&answer, (int64) state.rows);
	state.part.context = memory_context(CurrentMemoryContext);
	part_answer(&state.part, &state.request, &answer);
	slot_slices_end(state.part.slices);
	MemoryContextDelete(state.part.context);
	PG_RETURN_BYTEA_P(pq_endtypsend(&answer));
}
