/*
 * pg_dump prints each row as one line of text, which the server limits to 1 GB. A number takes up
 * to 25 bytes there, so a value of a third of that size can be stored, and then stop every dump.
 */
#include "api/convert/dump_size.h"

#include "common/shortest_dec.h"

/* A little below the limit, which the rest of the row shares. */
#define MAX_TEXT_BYTES 1e9

/*
 * A label lies in an array, in a node, in an array, in the value, in a line of COPY. Each of those
 * levels doubles a backslash, and all but the last put quotes around what they hold.
 */
#define ESCAPED_BYTES 32
#define QUOTES_BYTES 24

/* Only a number of extreme size in a meta, which jsonb prints in full, can grow by more. */
#define MOST_GROWTH ESCAPED_BYTES

static double
label_bytes(const char *label, bool quoted)
{
	double bytes = 1;

	CHECK_FOR_INTERRUPTS();
	for (const char *c = label; *c != '\0'; c++)
	{
		bytes += *c == '"' || *c == '\\' ? ESCAPED_BYTES : 1;
		quoted |= (unsigned char) *c <= ' ' || *c == ',' || *c == '{' || *c == '}' || *c == '"' ||
				  *c == '\\';
	}
	return bytes + (quoted ? QUOTES_BYTES : 0);
}

static double
strings_bytes(Strings strings)
{
	double bytes = 0;

	for (int i = 0; i < strings.n; i++)
		bytes += label_bytes(strings.items[i], false);
	return bytes;
}

/* Large tables are mostly runs of one number, which is printed once. */
static double
numbers_bytes(Numbers numbers)
{
	char digits[DOUBLE_SHORTEST_DECIMAL_LEN];
	int64 bytes = 0;
	int length = 0;

	for (int64 i = 0; i < numbers.n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i == 0 || numbers.items[i] != numbers.items[i - 1])
			length = double_to_shortest_decimal_bufn(numbers.items[i], digits);
		bytes += length + 1;
	}
	return (double) bytes;
}

static double
json_bytes(const Json *json)
{
	double bytes = 2;

	check_stack_depth();
	if (json->text != NULL)
		return 1 + label_bytes(json->text, json->kind == JSON_STRING);
	for (int i = 0; i < json->n; i++)
		bytes += json_bytes(json->items[i]) +
				 (json->keys != NULL ? label_bytes(json->keys[i], true) : 0);
	return bytes;
}

void
warn_if_too_large_to_dump(const Stored *stored, Size bytes)
{
	double printed;

	if ((double) bytes * MOST_GROWTH <= MAX_TEXT_BYTES)
		return;
	printed =
		numbers_bytes(stored->pairs) + numbers_bytes(stored->pair_rows) + json_bytes(stored->meta);
	for (const StoredNode *node = stored->nodes; node < stored->nodes + stored->n_nodes; node++)
		printed += label_bytes(node->name, false) + strings_bytes(node->states) +
				   strings_bytes(node->parents) + numbers_bytes(node->params) +
				   numbers_bytes(node->counts) + json_bytes(node->meta);
	if (printed > MAX_TEXT_BYTES)
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg("the result is too large for pg_dump to print"),
			errdetail(
				"Its text would take about %.1f GB, and a row can take 1 GB. While a table holds it, a dump of the database fails.",
				printed / (1 << 30)),
			errhint(
				"Use fewer columns, states or parents; or keep it in a table that the dump leaves out with --exclude-table-data."));
}
