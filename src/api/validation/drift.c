/*
 * The aggregate bayes.shift, and the one behind bayes.drift, which differs only in the shape of its
 * result. They read rows as scoring does.
 */
#include "assess/drift.h"

#include "api/convert/wire.h"
#include "api/scoring/model_cache.h"
#include "api/scoring/scorer.h"
#include "api/training/training.h"
#include "common/hashfn.h"
#include "libpq/pqformat.h"

#define MODEL_ARGUMENT 1
#define ROW_ARGUMENT 2
#define OPTIONS_ARGUMENT 3

typedef struct Watch
{
	uint64 identity; /* a hash of the model and the options */
	bool has_rows;
	int n;
	Drift *drifts; /* one for each variable that is not hidden */

	/* Only where rows are read. */
	Reader *reader;
	Batch *batch;
	int *vars;	/* the variable of each drift */
	Span model; /* its first key; empty if it cannot change */
	Span options;
} Watch;

static Span
options_bytes(FunctionCallInfo fcinfo)
{
	if (PG_NARGS() <= OPTIONS_ARGUMENT || PG_ARGISNULL(OPTIONS_ARGUMENT))
		return span_of("");
	return argument_bytes(PG_GETARG_DATUM(OPTIONS_ARGUMENT));
}

/* Equal values can be passed as different bytes, when one is compressed or toasted. */
static uint64
identity_of(FunctionCallInfo fcinfo)
{
	Span model = model_contents(PG_GETARG_DATUM(MODEL_ARGUMENT));
	uint64 hash = hash_bytes_extended((const unsigned char *) model.data, model.length, 0);

	if (options_bytes(fcinfo).length > 0)
	{
		const struct varlena *options = PG_GETARG_VARLENA_P(OPTIONS_ARGUMENT);

		hash = hash_bytes_extended((const unsigned char *) VARDATA(options),
								   (int) VARSIZE(options) - VARHDRSZ, hash);
	}
	return hash;
}

static void
require_identity(const Watch *watch, uint64 identity)
{
	if (identity != watch->identity)
		bad_argument(
			errmsg("the model or the options of bayes.shift differ between rows"),
			errhint("Give the same ones for every row of a group, or GROUP BY what chooses them."));
}

static void
make_no_room(void)
{
}

/* The groups of a query share one decoded model. */
static Watch *
watch_create(FunctionCallInfo fcinfo)
{
	MemoryContext context = aggregate_context(fcinfo);
	uint64 identity = identity_of(fcinfo);
	MemoryContext caller = MemoryContextSwitchTo(context);
	const CachedModel *cached = model_cache_borrow(PG_GETARG_DATUM(MODEL_ARGUMENT), make_no_room);
	Schema *schema = cached->model->schema;
	Watch *watch = new_object(Watch);

	if (row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, ROW_ARGUMENT)))
		bad_argument(errmsg("drift is measured on the rows of a table or view"),
					 errhint("Turn jsonb into rows with jsonb_to_record."));
	require_form(cached->model, ~FORM_SEQUENCES, psprintf("bayes.%s", called_name(fcinfo)));
	watch->identity = identity;
	watch->options = span_copy(options_bytes(fcinfo));
	if (argument_constancy(fcinfo, MODEL_ARGUMENT) == MAY_CHANGE)
	{
		Span passed = model_key(PG_GETARG_DATUM(MODEL_ARGUMENT));

		watch->model = spans_equal(passed, cached->stored) ? cached->stored : span_copy(passed);
	}
	watch->reader = reader_for_scoring(schema, false, NULL);
	watch->reader->marks_unseen = true;
	reader_use_weights(watch->reader,
					   options_argument(fcinfo, OPTIONS_ARGUMENT, OPTION_LISTS(weight_options)));
	reader_add_coders(watch->reader, UNSEEN_UNKNOWN);
	watch->batch = batch_create(schema, 1);
	watch->drifts = new_array(Drift, schema->n);
	watch->vars = new_array(int, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		Drift *drift = &watch->drifts[watch->n];
		Baseline then;

		if (schema->vars[v]->hidden)
			continue;
		MemoryContextSwitchTo(caller);
		then = baseline_of(cached->model, schema->vars[v]);
		MemoryContextSwitchTo(context);
		drift_init(drift, &then);
		drift->var = schema->vars[v];
		watch->reader->coders[v].on_unseen = drift_note_unseen;
		watch->reader->coders[v].on_unseen_argument = drift;
		watch->vars[watch->n++] = v;
	}
	MemoryContextSwitchTo(caller);
	return watch;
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

SQL_FUNCTION(bayes_drift_step)
{
	Watch *watch;

	if (PG_ARGISNULL(MODEL_ARGUMENT) || PG_ARGISNULL(ROW_ARGUMENT))
		return state_unchanged(fcinfo);
	watch = PG_ARGISNULL(0) ? watch_create(fcinfo) : (Watch *) PG_GETARG_POINTER(0);
	if (!spans_equal(options_bytes(fcinfo), watch->options) ||
		(watch->model.length > 0 &&
		 !spans_equal(model_key(PG_GETARG_DATUM(MODEL_ARGUMENT)), watch->model)))
		require_identity(watch, identity_of(fcinfo));
	batch_clear(watch->batch);
	if (!read_tuple(watch->reader, PG_GETARG_HEAPTUPLEHEADER(ROW_ARGUMENT), watch->batch))
		PG_RETURN_POINTER(watch);
	for (int i = 0; i < watch->n; i++)
	{
		if (!watch->has_rows)
			watch->drifts[i].has_column = has_column(watch->reader, watch->vars[i]);
		drift_add(&watch->drifts[i], watch->batch->values[watch->vars[i]],
				  watch->batch->weights[0]);
	}
	watch->has_rows = true;
	PG_RETURN_POINTER(watch);
}

SQL_FUNCTION(bayes_drift_combine)
{
	Watch *watch = PG_ARGISNULL(0) ? NULL : (Watch *) PG_GETARG_POINTER(0);
	const Watch *part = PG_ARGISNULL(1) ? NULL : (Watch *) PG_GETARG_POINTER(1);

	if (part == NULL)
		return state_unchanged(fcinfo);
	if (watch == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(aggregate_context(fcinfo));

		watch = new_object(Watch);
		*watch = (Watch){part->identity, false, part->n, new_array(Drift, part->n)};
		for (int i = 0; i < part->n; i++)
			drift_init(&watch->drifts[i], &part->drifts[i].then);
		MemoryContextSwitchTo(caller);
	}
	require_identity(watch, part->identity);
	watch->has_rows |= part->has_rows;
	for (int i = 0; i < watch->n; i++)
		drift_merge(&watch->drifts[i], &part->drifts[i]);
	PG_RETURN_POINTER(watch);
}

SQL_FUNCTION(bayes_drift_serialize)
{
	const Watch *watch = (Watch *) PG_GETARG_POINTER(0);
	StringInfoData bytes;

	pq_begintypsend(&bytes);
	pq_sendint64(&bytes, watch->identity);
	pq_sendbyte(&bytes, watch->has_rows);
	pq_sendint32(&bytes, watch->n);
	for (const Drift *drift = watch->drifts; drift < watch->drifts + watch->n; drift++)
	{
		const Baseline *then = &drift->then;

		send_string(&bytes, then->name);
		pq_sendbyte(&bytes, then->kind);
		pq_sendint32(&bytes, then->n_states);
		pq_sendbyte(&bytes, then->truncated);
		pq_sendbyte(&bytes, then->unused);
		pq_sendbyte(&bytes, drift->has_column);
		send_numbers(&bytes, (Numbers){baseline_width(then), then->counts});
		send_numbers(&bytes, (Numbers){baseline_width(then), drift->counts});
		send_strings(&bytes, (Strings){drift->n_examples, (const char **) drift->examples});
		send_numbers(&bytes, (Numbers){5, (double[]){then->unknown, then->known, drift->weight,
													 drift->known, drift->unseen}});
	}
	PG_RETURN_BYTEA_P(pq_endtypsend(&bytes));
}

/* No SQL call can reach this, so the bytes are those that a worker wrote. */
SQL_FUNCTION(bayes_drift_deserialize)
{
	StringInfoData bytes = wire_of(PG_GETARG_BYTEA_PP(0));
	Watch *watch = new_object(Watch);

	watch->identity = receive_integer(&bytes, 8);
	watch->has_rows = receive_integer(&bytes, 1) != 0;
	watch->n = receive_count(&bytes, 1);
	watch->drifts = new_array(Drift, watch->n);
	for (Drift *drift = watch->drifts; drift < watch->drifts + watch->n; drift++)
	{
		Baseline *then = &drift->then;
		Strings examples;
		const double *sums;

		then->name = receive_string(&bytes, false);
		then->kind = (VarKind) receive_integer(&bytes, 1);
		then->n_states = (int) receive_integer(&bytes, 4);
		then->truncated = receive_integer(&bytes, 1) != 0;
		then->unused = receive_integer(&bytes, 1) != 0;
		drift->has_column = receive_integer(&bytes, 1) != 0;
		then->counts = receive_numbers(&bytes).items;
		drift->counts = receive_numbers(&bytes).items;
		examples = receive_strings(&bytes);
		for (; drift->n_examples < examples.n; drift->n_examples++)
			drift->examples[drift->n_examples] = pstrdup(examples.items[drift->n_examples]);
		sums = receive_numbers(&bytes).items;
		then->unknown = sums[0];
		then->known = sums[1];
		drift->weight = sums[2];
		drift->known = sums[3];
		drift->unseen = sums[4];
	}
	PG_RETURN_POINTER(watch);
}

SQL_FUNCTION(bayes_shift_final)
{
	const Watch *watch = (Watch *) PG_GETARG_POINTER(0);
	Json *figures = json_new_object();

	if (!watch->has_rows)
		PG_RETURN_NULL();
	for (const Drift *drift = watch->drifts; drift < watch->drifts + watch->n; drift++)
	{
		CHECK_FOR_INTERRUPTS();
		json_add(figures, drift->then.name, drift_describe(drift));
	}
	return json_to_datum(figures);
}

/* An array, since an object would lose the order of the variables. */
SQL_FUNCTION(bayes_drift_final)
{
	const Watch *watch = (Watch *) PG_GETARG_POINTER(0);
	Json *rows = json_new_array();

	if (!watch->has_rows)
		PG_RETURN_NULL();
	for (const Drift *drift = watch->drifts; drift < watch->drifts + watch->n; drift++)
	{
		Json *row = drift_describe(drift);

		CHECK_FOR_INTERRUPTS();
		json_add(row, "variable", json_string(drift->then.name));
		json_append(rows, row);
	}
	return json_to_datum(rows);
}
