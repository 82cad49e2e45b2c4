/*
 * The file has the shape that to_jsonb gives a model. Each key, and each row of a table, has a line
 * of its own, so that a diff of two versions shows only what changed.
 */
#include "formats/exchange/model_json.h"

#include "data/read/cell.h"
#include "formats/exchange/formats.h"

#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/json.h"

/* A longer list of labels or of values in a meta gets a line for each. */
#define MOST_ON_ONE_LINE 8

/* What the server's parser takes for each value, at its peak. */
#define BYTES_PER_VALUE 160.0

#define not_a_model(...)                                                                           \
	fail(ERRCODE_INVALID_TEXT_REPRESENTATION, errmsg(__VA_ARGS__),                                 \
		 errhint("Pass the text that bayes.export writes in the format \"json\"."))

static void
check_size(StringInfo file)
{
	CHECK_FOR_INTERRUPTS();
	if (file->len > MAX_FILE_BYTES)
		too_large(errmsg("the file would be larger than %d MB", MAX_FILE_MEGABYTES),
				  errhint("To move the model to another server, cast it to text."));
}

static void
new_line(StringInfo file, int depth)
{
	appendStringInfoChar(file, '\n');
	appendStringInfoSpaces(file, 2 * depth);
	check_size(file);
}

static void
begin_item(StringInfo file, int64 index, bool on_new_line, int depth)
{
	if (index > 0)
		appendStringInfoString(file, on_new_line ? "," : ", ");
	if (on_new_line)
		new_line(file, depth);
	else
		check_size(file);
}

static void
begin_key(StringInfo file, int index, const char *key, int depth)
{
	begin_item(file, index, true, depth);
	escape_json(file, key);
	appendStringInfoString(file, ": ");
}

static void
end_list(StringInfo file, char bracket, bool on_new_line, int depth)
{
	if (on_new_line)
		new_line(file, depth);
	appendStringInfoChar(file, bracket);
}

static void
write_value(StringInfo file, const Json *json, int depth)
{
	bool is_object = json->kind == JSON_OBJECT;
	bool spread = json->n > (is_object ? 0 : MOST_ON_ONE_LINE);

	check_stack_depth();
	if (json->kind == JSON_STRING)
		escape_json(file, json->text);
	else if (json->kind < JSON_ARRAY)
		appendStringInfoString(file, json->kind == JSON_NULL ? "null" : json->text);
	else
	{
		for (int i = 0; i < json->n; i++)
			spread |= json->items[i]->kind >= JSON_ARRAY;
		appendStringInfoChar(file, is_object ? '{' : '[');
		for (int i = 0; i < json->n; i++)
		{
			if (is_object)
				begin_key(file, i, json->keys[i], depth + 1);
			else
				begin_item(file, i, spread, depth + 1);
			write_value(file, json->items[i], depth + 1);
		}
		end_list(file, is_object ? '}' : ']', spread, depth);
	}
}

/* JSON has no NaN or infinity, and many parsers lose the sign of zero, so these go in quotes. */
static void
write_numbers(StringInfo file, Numbers numbers, int width, int depth)
{
	appendStringInfoChar(file, '[');
	for (int64 i = 0; i < numbers.n; i++)
	{
		double x = numbers.items[i];
		char digits[DOUBLE_SHORTEST_DECIMAL_LEN];

		begin_item(file, i, i % width == 0, depth + 1);
		double_to_shortest_decimal_buf(x, digits);
		if (!isfinite(x) || (x == 0 && signbit(x)))
			escape_json(file, digits);
		else
			appendStringInfoString(file, digits);
	}
	end_list(file, ']', numbers.n > 0, depth);
}

static void
write_node(StringInfo file, const StoredNode *node, int depth)
{
	int width = Max(node->states.n, 1);

	appendStringInfoChar(file, '{');
	begin_key(file, 0, "name", depth + 1);
	escape_json(file, node->name);
	begin_key(file, 1, "kind", depth + 1);
	escape_json(file, node->kind);
	begin_key(file, 2, "states", depth + 1);
	write_value(file, json_strings(node->states.items, node->states.n), depth + 1);
	begin_key(file, 3, "parents", depth + 1);
	write_value(file, json_strings(node->parents.items, node->parents.n), depth + 1);
	begin_key(file, 4, "params", depth + 1);
	write_numbers(file, node->params, width, depth + 1);
	begin_key(file, 5, "counts", depth + 1);
	write_numbers(file, node->counts, width, depth + 1);
	begin_key(file, 6, "meta", depth + 1);
	write_value(file, node->meta, depth + 1);
	end_list(file, '}', true, depth);
}

char *
model_json_write(const Stored *stored)
{
	StringInfo file = makeStringInfo();

	appendStringInfoChar(file, '{');
	begin_key(file, 0, "format", 1);
	appendStringInfo(file, "%d", stored->format);
	begin_key(file, 1, "kind", 1);
	escape_json(file, stored->kind);
	begin_key(file, 2, "target", 1);
	write_value(file, stored->target != NULL ? json_string(stored->target) : json_null(), 1);
	begin_key(file, 3, "nodes", 1);
	appendStringInfoChar(file, '[');
	for (int n = 0; n < stored->n_nodes; n++)
	{
		begin_item(file, n, true, 2);
		write_node(file, &stored->nodes[n], 2);
	}
	end_list(file, ']', stored->n_nodes > 0, 1);
	begin_key(file, 4, "meta", 1);
	write_value(file, stored->meta, 1);
	end_list(file, '}', true, 0);
	new_line(file, 0);
	return file->data;
}

/* Reading stays with jsonb, since a Json for each number would take several times the memory. */

static JsonbContainer *
container_of(const JsonbValue *value, uint32 flag, const char *what)
{
	if (value->type != jbvBinary || (value->val.binary.data->header & flag) == 0)
		not_a_model("%s must be an %s", what, flag == JB_FOBJECT ? "object" : "array");
	return value->val.binary.data;
}

/* The values of exactly these keys, in their order. */
static JsonbValue *
read_fields(JsonbContainer *object, const char *const *keys, int n, const char *owner)
{
	JsonbValue *fields = new_array(JsonbValue, n);

	for (int i = 0; i < n; i++)
		if (!JsonContainerIsObject(object) ||
			getKeyJsonValueFromContainer(object, keys[i], (int) strlen(keys[i]), &fields[i]) ==
				NULL)
			not_a_model("%s has no key \"%s\"", owner, keys[i]);
	if ((int) JsonContainerSize(object) > n)
		not_a_model("%s has a key that is not among its %d fields", owner, n);
	return fields;
}

static const char *
read_text(const JsonbValue *value, const char *what)
{
	if (value->type != jbvString)
		not_a_model("%s must be text", what);
	return pnstrdup(value->val.string.val, value->val.string.len);
}

static double
read_number(const JsonbValue *value, const char *what)
{
	static const char *const names[] = {"NaN", "Infinity", "-Infinity", "-0"};
	const double numbers[] = {NAN, INFINITY, -INFINITY, -0.0};

	if (value->type == jbvNumeric)
		return DatumGetFloat8(
			DirectFunctionCall1(numeric_float8, NumericGetDatum(value->val.numeric)));
	for (size_t i = 0; value->type == jbvString && i < lengthof(names); i++)
		if (span_is(scalar_label(value), names[i]))
			return numbers[i];
	not_a_model("%s must be numeric", what);
}

/* As in a stored value, null is an empty array. */
static JsonbValue *
read_items(const JsonbValue *value, const char *what, int *n)
{
	JsonbContainer *array;
	JsonbIterator *iterator;
	JsonbValue *items;

	*n = 0;
	if (value->type == jbvNull)
		return NULL;
	array = container_of(value, JB_FARRAY, what);
	iterator = JsonbIteratorInit(array);
	items = new_array(JsonbValue, JsonContainerSize(array) + 1);
	JsonbIteratorNext(&iterator, items, true);
	for (; JsonbIteratorNext(&iterator, &items[*n], true) == WJB_ELEM; (*n)++)
		CHECK_FOR_INTERRUPTS();
	return items;
}

static Strings
read_strings(const JsonbValue *value, const char *what)
{
	Strings strings;
	const JsonbValue *items = read_items(value, what, &strings.n);

	strings.items = new_array(const char *, strings.n);
	for (int i = 0; i < strings.n; i++)
		strings.items[i] = read_text(&items[i], what);
	return strings;
}

static Numbers
read_numbers(const JsonbValue *value, const char *what)
{
	int n;
	const JsonbValue *items = read_items(value, what, &n);
	Numbers numbers = {n, new_array(double, n)};

	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		numbers.items[i] = read_number(&items[i], what);
	}
	return numbers;
}

static const Json *
read_meta(JsonbValue *value, const char *what)
{
	if (value->type == jbvNull)
		return json_new_object();
	container_of(value, JB_FOBJECT, what);
	return json_from_jsonb(JsonbValueToJsonb(value));
}

static StoredNode
read_node(const JsonbValue *value, int position)
{
	static const char *const keys[] = {"name",	 "kind",   "states", "parents",
									   "params", "counts", "meta"};
	const char *owner = psprintf("node %d", position);
	JsonbValue *fields =
		read_fields(container_of(value, JB_FOBJECT, owner), keys, lengthof(keys), owner);
	const char *what[lengthof(keys)];

	for (size_t i = 0; i < lengthof(keys); i++)
		what[i] = psprintf("\"%s\" of %s", keys[i], owner);
	return (StoredNode){read_text(&fields[0], what[0]),	   read_text(&fields[1], what[1]),
						read_strings(&fields[2], what[2]), read_strings(&fields[3], what[3]),
						read_numbers(&fields[4], what[4]), read_numbers(&fields[5], what[5]),
						read_meta(&fields[6], what[6])};
}

static Jsonb *
parse(const char *content)
{
	double values = 1;

	for (const char *c = content; *c != '\0'; c++)
		values += *c == ',' || *c == '[' || *c == '{';
	memory_require(BYTES_PER_VALUE * values, "reading the JSON file", "move the model as text");
	return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(content)));
}

Stored *
model_json_read(const char *content)
{
	static const char *const keys[] = {"format", "kind", "target", "nodes", "meta"};
	JsonbValue *fields = read_fields(&parse(content)->root, keys, lengthof(keys), "the file");
	Stored *stored = new_object(Stored);
	double format = read_number(&fields[0], "\"format\"");
	const JsonbValue *nodes = read_items(&fields[3], "\"nodes\"", &stored->n_nodes);

	if (!(format >= 1 && format <= INT_MAX && format == rint(format)))
		not_a_model("\"format\" must be a whole number from 1 up");
	stored->format = (int) format;
	stored->kind = read_text(&fields[1], "\"kind\"");
	stored->target = fields[2].type != jbvNull ? read_text(&fields[2], "\"target\"") : NULL;
	stored->nodes = new_array(StoredNode, stored->n_nodes);
	for (int n = 0; n < stored->n_nodes; n++)
	{
		CHECK_FOR_INTERRUPTS();
		stored->nodes[n] = read_node(&nodes[n], n + 1);
	}
	stored->meta = read_meta(&fields[4], "\"meta\"");
	return stored;
}
