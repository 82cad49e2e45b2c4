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
static Doc *members;
static Doc *words;

static int
below(size_t n)
{
	return (int) pg_prng_uint64_range(&generator, 0, n - 1);
}

static const Doc *
parse(Span json)
{
	return doc_from_datum(DirectFunctionCall1(jsonb_in, CStringGetDatum(span_string(json))));
}

static void
learn_members(const Doc *doc)
{
	for (int i = 0; i < doc->n; i++)
	{
		if (doc->kind == DOC_OBJECT)
			doc_add(members, doc->keys[i], doc->items[i]);
		learn_members(doc->items[i]);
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
		members = doc_object();
		words = doc_array();
	}
	if (syntax == SYNTAX_JSON)
		learn_members(parse(seed));
	for (int at = 0; syntax == SYNTAX_TEXT && at < seed.length; at += word_length(seed, at))
		doc_append(words, doc_string(pnstrdup(seed.data + at, word_length(seed, at))));
}

static Span
mutate_blindly(Span input)
{
	char *bytes = new_array(char, input.length + ROOM_TO_GROW);

	memcpy(bytes, input.data, input.length);
	return (Span){
		bytes, (int) LLVMFuzzerMutate((uint8 *) bytes, input.length, input.length + ROOM_TO_GROW)};
}

static const Doc *
edge_number(void)
{
	return parse(span_of(any_of(edge_numbers)));
}

static const Doc *
any_string(void)
{
	int i = below(members->n);

	if (below(4) == 0)
		return doc_string(any_of(edge_strings));
	return members->items[i]->kind == DOC_STRING ? members->items[i] : doc_string(members->keys[i]);
}

static const Doc *
any_value(void)
{
	const Doc *values[] = {doc_null(),
						   doc_array(),
						   doc_object(),
						   doc_bool(below(2)),
						   edge_number(),
						   any_string(),
						   members->items[below(members->n)]};

	return any_of(values);
}

/* What some seed has under the same key. */
static const Doc *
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
concentrate(Doc *array, int from)
{
	static const double traces[] = {0, 0, 5e-324, 1e-300, 1e-160, 1e-20};
	int stride = 2 + below(below(2) ? 2 : array->n);

	for (int i = from; i + 1 < array->n; i += stride)
	{
		array->items[i + 1] = doc_number(array->items[i]->number + array->items[i + 1]->number);
		array->items[i] = doc_number(any_of(traces));
	}
}

/* Changes the items of an array or object that has some. */
static void
rearrange(Doc *doc)
{
	int i = below(doc->n);
	int j = below(doc->n);
	const Doc *item = doc->items[i];
	double factor = below(4) == 0 ? 0 : edge_number()->number;
	bool is_object = doc->kind == DOC_OBJECT;

	switch (below(5))
	{
		case 0:
			doc->n--;
			memmove(doc->items + i, doc->items + i + 1, (doc->n - i) * sizeof(Doc *));
			if (is_object)
				memmove(doc->keys + i, doc->keys + i + 1, (doc->n - i) * sizeof(char *));
			break;
		case 1:
			doc->items[i] = doc->items[j];
			doc->items[j] = item;
			break;
		case 2:
			if (is_object)
				doc->keys[i] = any_string()->text;
			else
				doc_append(doc, item);
			break;
		case 3:
			if (is_object)
				doc->items[i] = value_for(doc->keys[i]);
			else if (item->kind == DOC_NUMBER)
				concentrate(doc, i % 3);
			else
				doc->items[i] = doc->items[j];
			break;
		default:
			for (int k = 0; k < doc->n; k++)
				if (doc->items[k]->kind == DOC_NUMBER)
					doc->items[k] = doc_number(doc->items[k]->number * factor);
	}
}

/* Containers are preferred, since they have more to change. */
static int
pick_item(const Doc *doc)
{
	int i = below(doc->n);

	for (int tries = 0; tries < 2 && doc->items[i]->n == 0; tries++)
		i = below(doc->n);
	return i;
}

static const Doc *
mutate_doc(const Doc *doc)
{
	Doc *copy;
	int i;

	if (below(25) == 0)
		return any_value();
	if (doc->kind == DOC_NUMBER)
		return below(3) > 0 ? edge_number() : doc_number(doc->number + 2 * below(2) - 1);
	if (doc->kind == DOC_STRING)
		return any_string();
	if (doc->kind < DOC_ARRAY)
		return doc->kind == DOC_BOOL ? doc_bool(doc->number == 0) : any_value();

	copy = doc->kind == DOC_OBJECT ? doc_copy(doc) : doc_array();
	for (i = 0; doc->kind == DOC_ARRAY && i < doc->n; i++)
		doc_append(copy, doc->items[i]);
	if (doc->kind == DOC_OBJECT && (doc->n == 0 || below(5) == 0))
	{
		i = below(members->n);
		doc_set(copy, members->keys[i], members->items[i]);
	}
	else if (doc->n == 0)
		doc_append(copy, any_value());
	else if (below(doc->items[0]->kind == DOC_NUMBER && doc->kind == DOC_ARRAY ? 2 : 6) == 0)
		rearrange(copy);
	else
	{
		i = pick_item(doc);
		copy->items[i] = mutate_doc(doc->items[i]);
	}
	return copy;
}

static Span
mutate_json(Span json)
{
	const Doc *doc = parse(json);

	do
		doc = mutate_doc(doc);
	while (below(3) == 0);
	return span_of(DatumGetCString(DirectFunctionCall1(jsonb_out, doc_to_datum(doc))));
}

static Span
splice(Span input, int at, int length, Span with)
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
	return splice(text, at, below(2) * word_length(text, at), span_of(word));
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
	bool wants_doc = below(2);
	StringInfoData with;

	initStringInfo(&with);
	for (int at = below(bytes.length); at < bytes.length; at++)
	{
		int n = length_at(bytes, at, wants_doc ? 1 : sizeof(double));

		if (n > 0 && wants_doc && bytes.data[at + 4] == '{')
		{
			Span json = {bytes.data + at + 4, n};

			pg_verifymbstr(json.data, n, false);
			send_string(&with, span_string(mutate_json(json)));
			return splice(bytes, at, 4 + n, (Span){with.data, with.len});
		}
		if (n > 0 && !wants_doc)
		{
			pq_sendfloat8(&with, below(10) == 0 ? NAN : edge_number()->number);
			return splice(bytes, at + 4 + 8 * below(n), 8, (Span){with.data, with.len});
		}
	}
	return mutate_blindly(bytes);
}

Span
mutate(Syntax syntax, Span input, unsigned int seed)
{
	pg_prng_seed(&generator, seed);
	if (syntax == SYNTAX_JSON)
		return mutate_json(input);
	if (input.length == 0 || below(syntax == SYNTAX_TEXT ? 2 : 3) == 0)
		return mutate_blindly(input);
	return syntax == SYNTAX_TEXT ? mutate_words(input) : mutate_fields(input);
}
