/*
 * Strings, numbers and documents as bytes, for aggregate states that pass between processes.
 */
#include "api/convert/wire.h"

#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/fmgrprotos.h"

#define MAX_WIRE_BYTES 1000000000

void
wire_make_room(StringInfo bytes, int64 more)
{
	if (bytes->len + more > MAX_WIRE_BYTES)
		too_large(errmsg("the state of a parallel worker exceeds 1 GB"),
				  errhint("Set max_parallel_workers_per_gather to 0 for this query."));
}

/* The server's own check would report a violation of its protocol, as if the client were at fault.
 */
static void
wire_require(StringInfo bytes, int64 length)
{
	if (length < 0 || length > bytes->len - bytes->cursor)
		bad_value("a worker's counts are cut short");
}

int64
receive_integer(StringInfo bytes, int size)
{
	wire_require(bytes, size);
	return size == sizeof(int64) ? pq_getmsgint64(bytes) : (int32) pq_getmsgint(bytes, size);
}

/* NULL has the length -1. */
void
send_string(StringInfo bytes, const char *string)
{
	Span span = span_of(string != NULL ? string : "");

	CHECK_FOR_INTERRUPTS();
	wire_make_room(bytes, span.length);
	pq_sendint32(bytes, string != NULL ? span.length : -1);
	pq_sendbytes(bytes, span.data, span.length);
}

const char *
receive_string(StringInfo bytes, bool nullable)
{
	int length = (int) receive_integer(bytes, 4);
	const char *string;

	CHECK_FOR_INTERRUPTS();
	if (length == -1 && nullable)
		return NULL;
	wire_require(bytes, length);
	string = pq_getmsgbytes(bytes, length);
	if (!pg_verifymbstr(string, length, true))
		bad_value("a worker's counts hold text that is not in the database's encoding");
	return pnstrdup(string, length);
}

/* A number of things that each take at least "size" bytes. */
int
receive_count(StringInfo bytes, int size)
{
	int64 n = receive_integer(bytes, 4);

	wire_require(bytes, n * size);
	return (int) n;
}

void
send_strings(StringInfo bytes, Strings strings)
{
	pq_sendint32(bytes, strings.n);
	for (int i = 0; i < strings.n; i++)
		send_string(bytes, strings.items[i]);
}

Strings
receive_strings(StringInfo bytes)
{
	Strings strings = {receive_count(bytes, 4)};

	strings.items = new_array(const char *, strings.n);
	for (int i = 0; i < strings.n; i++)
		strings.items[i] = receive_string(bytes, false);
	return strings;
}

void
send_numbers(StringInfo bytes, Numbers numbers)
{
	wire_make_room(bytes, numbers.n * (int64) sizeof(double));
	pq_sendint32(bytes, numbers.n);
	for (int64 i = 0; i < numbers.n; i++)
		pq_sendfloat8(bytes, numbers.items[i]);
}

Numbers
receive_numbers(StringInfo bytes)
{
	Numbers numbers = {receive_count(bytes, sizeof(double))};

	numbers.items = new_array(double, numbers.n);
	for (int64 i = 0; i < numbers.n; i++)
		numbers.items[i] = pq_getmsgfloat8(bytes);
	return numbers;
}

void
send_json(StringInfo bytes, const Json *json)
{
	send_string(bytes, DatumGetCString(DirectFunctionCall1(jsonb_out, json_to_datum(json))));
}

const Json *
receive_json(StringInfo bytes)
{
	return json_from_datum(
		DirectFunctionCall1(jsonb_in, CStringGetDatum(receive_string(bytes, false))));
}

StringInfoData
wire_of(const bytea *value)
{
	return (StringInfoData){.data = VARDATA_ANY(value), .len = (int) VARSIZE_ANY_EXHDR(value)};
}
