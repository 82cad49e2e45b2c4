/*
 * Mutating documents by their structure, files by their words, and serialised states by their
 * fields. libFuzzer's own mutations of bytes are one choice in each.
 */
#include "mutate.h"

#include "api/convert/values.h"
#include "api/convert/wire.h"
#include "common/pg_prng.h"
#include "libpq/pqformat.h"
#include "mb/pg_wchar.h"
#include "utils/fmgrprotos.h"

#define ROOM_TO_GROW 64
#define any_of(array) ((array)[below(lengthof(array))])

extern size_t LLVMFuzzerMutate(uint8 *data, size_t size, size_t max_size);

/* The bounds that the extension checks, those of the C types, and their neighbours. */
static const char *const edge_numbers[] = {
	"0",	  "1",		"-1",	  "2",		"3",	  "7",		   "0.5",		 "1.5",
	"100",	  "101",	"1000",	  "65536",	"1e6",	  "1e9",	   "2147483647", "2147483648",
	"1e15",	  "1e18",	"1e19",	  "1e50",	"1e80",	  "1e100",	   "-1e100",	 "1e150",
	"1e200",  "-1e200", "1e280",  "1e308",	"-1e308", "1e400",	   "1e-9",		 "1e-17",
	"1e-100", "1e-150", "1e-280", "1e-308", "5e-324", "0.99999999"};
static const char *const edge_strings[] = {"",	   " ",	   "NaN",		"Infinity", "-Infinity",
										   "%s%n", "é'\"", "(missing)", "<&>",		"1"};

static pg_prng_state generator;

/* Every member of every object in the seeds, under its key; and every word of a file. */
static Json *members;
static Json *words;

static int
below(size_t n)
{
	return (int) pg_prng_uint64_range(&generator, 0, n - 1);
}

static const Json *
parse(Span json)
{
	return json_from_datum(DirectFunctionCall1(jsonb_in, CStringGetDatum(span_string(json))));
}

static void
learn_members(const Json *json)
{
	for (int i = 0; i < json->n; i++)
	{
		if (json->kind == JSON_OBJECT)
			json_add(members, json->keys[i], json->items[i]);
		learn_members(json->items[i]);
	}
}

/* A run of letters and digits, or else one byte. */
static int
word_length(Span text, int at)
{
	int end = at;

	while (end < text.length && (isalnum((uint8) text.data[end]) || text.data[end] == '.'))
		end++;
	return end > at ? end - at : at < text.length;
}

void
mutate_learn(Syntax syntax, Span seed)
{
	if (members == NULL)
	{
		members = json_new_object();
		words = json_new_array();
	}
	if (syntax == SYNTAX_JSON)
		learn_members(parse(seed));
	for (int at = 0; syntax == SYNTAX_TEXT && at < seed.length; at += word_length(seed, at))
		json_append(words, json_string(pnstrdup(seed.data + at, word_length(seed, at))));
}

static Span
mutate_blindly(Span input)
{
	char *bytes = new_array(char, input.length + ROOM_TO_GROW);

	memcpy(bytes, input.data, input.length);
	return (Span){
		bytes, (int) LLVMFuzzerMutate((uint8 *) bytes, input.length, input.length + ROOM_TO_GROW)};
}

static const Json *
edge_number(void)
{
	return parse(span_of(any_of(edge_numbers)));
}

static const Json *
any_string(void)
{
	int i = below(members->n);

	if (below(4) == 0)
		return json_string(any_of(edge_strings));
	return members->items[i]->kind == JSON_STRING ? members->items[i]
												  : json_string(members->keys[i]);
}

static const Json *
any_value(void)
{
	const Json *values[] = {json_null(),
							json_new_array(),
							json_new_object(),
							json_bool(below(2)),
							edge_number(),
							any_string(),
							members->items[below(members->n)]};

	return any_of(values);
}

/* What some seed has under the same key. */
static const Json *
value_for(const char *key)
{
	for (int tried = 0, i = below(members->n); tried < members->n;
		 tried++, i = (i + 1) % members->n)
		if (strcmp(members->keys[i], key) == 0)
			return members->items[i];
	return any_value();
}

/* Moves nearly all of each number of a stretch into the next, so that rows still sum to one. */
static void
concentrate(Json *array, int from)
{
	static const double traces[] = {0, 0, 5e-324, 1e-300, 1e-160, 1e-20};
	int stride = 2 + below(below(2) ? 2 : array->n);

	for (int i = from; i + 1 < array->n; i += stride)
	{
		array->items[i + 1] = json_number(array->items[i]->number + array->items[i + 1]->number);
		array->items[i] = json_number(any_of(traces));
	}
}

/* Changes the items of an array or object that has some. */
static void
rearrange(Json *json)
{
	int i = below(json->n);
	int j = below(json->n);
	const Json *item = json->items[i];
	double factor = below(4) == 0 ? 0 : edge_number()->number;
	bool is_object = json->kind == JSON_OBJECT;

	switch (below(5))
	{
		case 0:
			json->n--;
			memmove(json->items + i, json->items + i + 1, (json->n - i) * sizeof(Json *));
			if (is_object)
				memmove(json->keys + i, json->keys + i + 1, (json->n - i) * sizeof(char *));
			break;
		case 1:
			json->items[i] = json->items[j];
			json->items[j] = item;
			break;
		case 2:
			if (is_object)
				json->keys[i] = any_string()->text;
			else
				json_append(json, item);
			break;
		case 3:
			if (is_object)
				json->items[i] = value_for(json->keys[i]);
			else if (item->kind == JSON_NUMBER)
				concentrate(json, i % 3);
			else
				json->items[i] = json->items[j];
			break;
		default:
			for (int k = 0; k < json->n; k++)
				if (json->items[k]->kind == JSON_NUMBER)
					json->items[k] = json_number(json->items[k]->number * factor);
	}
}

/* Containers are preferred, since they have more to change. */
static int
pick_item(const Json *json)
{
	int i = below(json->n);

	for (int tries = 0; tries < 2 && json->items[i]->n == 0; tries++)
		i = below(json->n);
	return i;
}

static const Json *
mutate_json(const Json *json)
{
	Json *copy;
	int i;

	if (below(25) == 0)
		return any_value();
	if (json->kind == JSON_NUMBER)
		return below(3) > 0 ? edge_number() : json_number(json->number + 2 * below(2) - 1);
	if (json->kind == JSON_STRING)
		return any_string();
	if (json->kind < JSON_ARRAY)
		return json->kind == JSON_BOOL ? json_bool(json->number == 0) : any_value();

	copy = json->kind == JSON_OBJECT ? json_copy(json) : json_new_array();
	for (i = 0; json->kind == JSON_ARRAY && i < json->n; i++)
		json_append(copy, json->items[i]);
	if (json->kind == JSON_OBJECT && (json->n == 0 || below(5) == 0))
	{
		i = below(members->n);
		json_set(copy, members->keys[i], members->items[i]);
	}
	else if (json->n == 0)
		json_append(copy, any_value());
	else if (below(json->items[0]->kind == JSON_NUMBER && json->kind == JSON_ARRAY ? 2 : 6) == 0)
		rearrange(copy);
	else
	{
		i = pick_item(json);
		copy->items[i] = mutate_json(json->items[i]);
	}
	return copy;
}

static Span
mutate_document(Span text)
{
	const Json *json = parse(text);

	do
		json = mutate_json(json);
	while (below(3) == 0);
	return span_of(DatumGetCString(DirectFunctionCall1(jsonb_out, json_to_datum(json))));
}

static Span
replace_part(Span input, int at, int length, Span with)
{
	StringInfoData result;

	initStringInfo(&result);
	appendBinaryStringInfo(&result, input.data, at);
	appendBinaryStringInfo(&result, with.data, with.length);
	appendBinaryStringInfo(&result, input.data + at + length, input.length - at - length);
	return (Span){result.data, result.len};
}

static Span
mutate_words(Span text)
{
	int at = below(text.length);
	const char *word = below(4) == 0 ? any_of(edge_numbers) : words->items[below(words->n)]->text;

	while (at > 0 && word_length(text, at - 1) > 1)
		at--;
	return replace_part(text, at, below(2) * word_length(text, at), span_of(word));
}

/* What follows a length at this place, if that many items of this size fit; see api/convert/wire.c.
 */
static int
length_at(Span bytes, int at, int size)
{
	StringInfoData field = {unconstify(char *, bytes.data), bytes.length, 0, at};
	uint32 length = at + 4 <= bytes.length ? pq_getmsgint(&field, 4) : 0;

	return length <= (uint32) (bytes.length - field.cursor) / size ? (int) length : 0;
}

/* Replaces the next thing that looks like a document, or like one number of an array. */
static Span
mutate_fields(Span bytes)
{
	bool wants_json = below(2);
	StringInfoData with;

	initStringInfo(&with);
	for (int at = below(bytes.length); at < bytes.length; at++)
	{
		int n = length_at(bytes, at, wants_json ? 1 : sizeof(double));

		if (n > 0 && wants_json && bytes.data[at + 4] == '{')
		{
			Span json = {bytes.data + at + 4, n};

			pg_verifymbstr(json.data, n, false);
			send_string(&with, span_string(mutate_document(json)));
			return replace_part(bytes, at, 4 + n, (Span){with.data, with.len});
		}
		if (n > 0 && !wants_json)
		{
			pq_sendfloat8(&with, below(10) == 0 ? NAN : edge_number()->number);
			return replace_part(bytes, at + 4 + 8 * below(n), 8, (Span){with.data, with.len});
		}
	}
	return mutate_blindly(bytes);
}

Span
mutate(Syntax syntax, Span input, unsigned int seed)
{
	pg_prng_seed(&generator, seed);
	if (syntax == SYNTAX_JSON)
		return mutate_document(input);
	if (input.length == 0 || below(syntax == SYNTAX_TEXT ? 2 : 3) == 0)
		return mutate_blindly(input);
	return syntax == SYNTAX_TEXT ? mutate_words(input) : mutate_fields(input);
}
