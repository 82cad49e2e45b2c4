/*
 * The aggregate behind bayes.drift. It reads rows as scoring does.
 */
#include "assess/drift.h"

#include "api/training/training.h"

typedef struct Watch
{
	const Model *model;
	Reader *reader;
	Batch *batch;
	Drift *drifts; /* one for each variable */
	bool has_rows;
} Watch;

static Watch *
watch_create(FunctionCallInfo fcinfo)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregate_context(fcinfo));
	Watch *watch = new_object(Watch);
	Schema *schema;

	if (row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, 2)))
		bad_argument(errmsg("drift is measured on the rows of a table or view"),
					 errhint("Call bayes.drift."));
	watch->model = any_model_from_datum(PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(1))));
	require_form(watch->model, ~FORM_SEQUENCES, "bayes.drift");
	schema = watch->model->schema;
	watch->reader = reader_for_scoring(schema, false, NULL);
	watch->reader->marks_unseen = true;
	reader_use_weights(watch->reader, options_argument(fcinfo, 3, OPTION_LISTS(weight_options)));
	reader_add_coders(watch->reader, UNSEEN_UNKNOWN);
	watch->batch = batch_create(schema, 1);
	watch->drifts = new_array(Drift, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		drift_init(&watch->drifts[v], schema->vars[v]);
		watch->reader->coders[v].on_unseen = drift_note_unseen;
		watch->reader->coders[v].on_unseen_argument = &watch->drifts[v];
	}
	MemoryContextSwitchTo(caller);
	return watch;
}

/* The model and options are those of the first row. */
SQL_FUNCTION(bayes_drift_step)
{
	Watch *watch;

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return state_unchanged(fcinfo);
	watch = PG_ARGISNULL(0) ? watch_create(fcinfo) : (Watch *) PG_GETARG_POINTER(0);
	batch_clear(watch->batch);
	if (read_tuple(watch->reader, PG_GETARG_HEAPTUPLEHEADER(2), watch->batch))
	{
		watch->has_rows = true;
		for (int v = 0; v < watch->model->schema->n; v++)
			drift_add(&watch->drifts[v], watch->batch->values[v], watch->batch->weights[0]);
	}
	PG_RETURN_POINTER(watch);
}

static bool
has_column(const Reader *reader, int var)
{
	for (const Column *column = reader->columns; column < reader->columns + reader->n_columns;
		 column++)
		if (column->path != PATH_SKIP && column->path != PATH_WEIGHT && column->var == var)
			return true;
	return false;
}

SQL_FUNCTION(bayes_drift_final)
{
	const Watch *watch = (Watch *) PG_GETARG_POINTER(0);
	const Schema *schema = watch->model->schema;
	Json *rows = json_new_array();

	if (!watch->has_rows)
		PG_RETURN_NULL();
	for (int v = 0; v < schema->n; v++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!schema->vars[v]->hidden)
			json_append(rows, drift_describe(&watch->drifts[v], watch->model,
											 has_column(watch->reader, v)));
	}
	return json_to_datum(rows);
}
