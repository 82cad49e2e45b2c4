/*
 * A learner's state as bytes, to pass between processes. It holds no OID, and goes through the same
 * checks as a stored value when read.
 */
#include "api/training.h"

#include "libpq/pqformat.h"
#include "utils/fmgrprotos.h"

#define MAX_PARCEL_BYTES 1000000000

static void
make_room(StringInfo bytes, int64 more)
{
	if (bytes->len + more > MAX_PARCEL_BYTES)
		too_large(errmsg("the counts of a parallel worker exceed 1 GB"),
				  errhint("Set max_parallel_workers_per_gather to 0 for this query."));
}

/* NULL has the length -1. */
static void
put_string(StringInfo bytes, const char *string)
{
	Span span = span_of(string != NULL ? string : "");

	CHECK_FOR_INTERRUPTS();
	make_room(bytes, span.length);
	pq_sendint32(bytes, string != NULL ? span.length : -1);
	pq_sendbytes(bytes, span.data, span.length);
}

static const char *
get_string(StringInfo bytes, bool nullable)
{
	int length = (int) pq_getmsgint(bytes, 4);

	CHECK_FOR_INTERRUPTS();
	return length == -1 && nullable ? NULL : pnstrdup(pq_getmsgbytes(bytes, length), length);
}

/* A number of things that each take at least "size" bytes. */
static int
get_count(StringInfo bytes, int size)
{
	uint32 n = pq_getmsgint(bytes, 4);

	if (n > (uint32) (bytes->len - bytes->cursor) / size)
		bad_value("a worker's counts are cut short");
	return (int) n;
}

static void
put_strings(StringInfo bytes, Strings strings)
{
	pq_sendint32(bytes, strings.n);
	for (int i = 0; i < strings.n; i++)
		put_string(bytes, strings.items[i]);
}

static Strings
get_strings(StringInfo bytes)
{
	Strings strings = {get_count(bytes, 4)};

	strings.items = new_array(const char *, strings.n);
	for (int i = 0; i < strings.n; i++)
		strings.items[i] = get_string(bytes, false);
	return strings;
}

static void
put_numbers(StringInfo bytes, Numbers numbers)
{
	make_room(bytes, numbers.n * (int64) sizeof(double));
	pq_sendint32(bytes, numbers.n);
	for (int64 i = 0; i < numbers.n; i++)
		pq_sendfloat8(bytes, numbers.items[i]);
}

static Numbers
get_numbers(StringInfo bytes)
{
	Numbers numbers = {get_count(bytes, sizeof(double))};

	numbers.items = new_array(double, numbers.n);
	for (int64 i = 0; i < numbers.n; i++)
		numbers.items[i] = pq_getmsgfloat8(bytes);
	return numbers;
}

static void
put_doc(StringInfo bytes, const Doc *doc)
{
	put_string(bytes, DatumGetCString(DirectFunctionCall1(jsonb_out, doc_to_datum(doc))));
}

static const Doc *
get_doc(StringInfo bytes)
{
	return doc_from_datum(DirectFunctionCall1(jsonb_in, CStringGetDatum(get_string(bytes, false))));
}

static void
put_stored(StringInfo bytes, const Stored *stored)
{
	pq_sendint32(bytes, stored->format);
	put_string(bytes, stored->target);
	put_doc(bytes, stored->meta);
	put_numbers(bytes, stored->pairs);
	put_numbers(bytes, stored->pair_rows);
	pq_sendint32(bytes, stored->n_nodes);
	for (const StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
	{
		put_string(bytes, node->name);
		put_string(bytes, node->kind);
		put_strings(bytes, node->states);
		put_strings(bytes, node->parents);
		put_numbers(bytes, node->counts);
		put_doc(bytes, node->meta);
	}
}

static Stored *
get_stored(StringInfo bytes)
{
	Stored *stored = new_object(Stored);

	stored->format = (int) pq_getmsgint(bytes, 4);
	stored->target = get_string(bytes, true);
	stored->meta = get_doc(bytes);
	stored->pairs = get_numbers(bytes);
	stored->pair_rows = get_numbers(bytes);
	stored->n_nodes = get_count(bytes, 24);
	stored->nodes = new_array(StoredNode, stored->n_nodes);
	for (StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
	{
		node->name = get_string(bytes, false);
		node->kind = get_string(bytes, false);
		node->states = get_strings(bytes);
		node->parents = get_strings(bytes);
		node->counts = get_numbers(bytes);
		node->meta = get_doc(bytes);
	}
	return stored;
}

typedef struct RowWriter
{
	StringInfo bytes;
	const Schema *schema;
} RowWriter;

static void
put_row(void *argument, Value *row, double weight, double repeats)
{
	const RowWriter *writer = argument;
	StringInfoData packed;

	initStringInfo(&packed);
	row_pack(&packed, writer->schema, row);
	make_room(writer->bytes, packed.len);
	record_write(writer->bytes, (Span){packed.data, packed.len}, weight, repeats);
}

static Rows *
get_rows(StringInfo bytes, const Schema *schema)
{
	Rows *rows = new_object(Rows);
	Value *row = unknown_row(schema);

	rows->store = row_store_create(schema);
	rows->scale = 1;
	while (bytes->cursor < bytes->len)
	{
		double weights[2];
		StringInfoData packed = record_read(bytes, &weights[0], &weights[1]);

		CHECK_FOR_INTERRUPTS();
		check_weights(weights, 2, "a row");
		row_unpack(&packed, schema, row);
		row_store_add(rows->store, row, weights[0], weights[1]);
	}
	return rows;
}

bytea *
parcel_write(const Parcel *parcel)
{
	const Counts *counts = parcel->counts;
	StringInfoData bytes;

	pq_begintypsend(&bytes);
	put_string(&bytes, parcel->learner->name);
	put_doc(&bytes, parcel->options);
	put_stored(&bytes, counts_store(counts, NULL));
	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];

		pq_sendint32(&bytes, var->quantiles);
		pq_sendbyte(&bytes, var->unconfirmed);
		pq_sendbyte(&bytes, var->seen);
		pq_sendint64(&bytes, var->whole_values);
	}
	if (counts->rows != NULL)
		rows_visit(counts->rows, put_row, &(RowWriter){&bytes, counts->schema});
	return pq_endtypsend(&bytes);
}

Parcel *
parcel_read(const bytea *value)
{
	StringInfoData bytes = {.data = VARDATA_ANY(value), .len = (int) VARSIZE_ANY_EXHDR(value)};
	Parcel *parcel = new_object(Parcel);
	Counts *counts;
	CountPlan plan;

	parcel->learner = learner_named(get_string(&bytes, false));
	parcel->options = get_doc(&bytes);
	options_check(parcel->options, parcel->learner->options);
	plan = count_plan(parcel->learner->gather, parcel->options);
	parcel->counts = counts = counts_load(get_stored(&bytes), plan_gathers(&plan) == GATHER_PAIRS);
	for (int v = 0; v < counts->schema->n; v++)
	{
		Variable *var = counts->schema->vars[v];

		var->quantiles = (int) pq_getmsgint(&bytes, 4);
		var->unconfirmed = pq_getmsgbyte(&bytes) != 0;
		var->seen = pq_getmsgbyte(&bytes) != 0;
		var->whole_values = pq_getmsgint64(&bytes);
		if (var->quantiles < 0 || var->quantiles > (var->kind == VAR_GAUSSIAN ? MAX_STATES : 0))
			bad_value("\"%s\" cannot have %d bins", var->name, var->quantiles);
	}
	if (plan_gathers(&plan) == GATHER_ROWS)
		counts->rows = get_rows(&bytes, counts->schema);
	return parcel;
}
