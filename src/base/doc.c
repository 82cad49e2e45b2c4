/*
 * JSON documents, and their conversion from and to jsonb.
 */
#include "base/doc.h"

#include "base/dictionary.h"

#include "utils/fmgrprotos.h"

#define SCAN_LIMIT 64

/* An object's keys, or an array's labels. */
typedef struct DocIndex
{
	int n; /* the items taken in so far */
	Dictionary labels;
} DocIndex;

static Doc *
doc_new(DocKind kind, double number, const char *label)
{
	Doc *doc = new_object(Doc);

	doc->kind = kind;
	doc->number = number;
	doc->text = label;
	return doc;
}

Doc *
doc_object(void)
{
	return doc_new(DOC_OBJECT, 0, NULL);
}

Doc *
doc_array(void)
{
	return doc_new(DOC_ARRAY, 0, NULL);
}

Doc *
doc_null(void)
{
	return doc_new(DOC_NULL, 0, NULL);
}

Doc *
doc_bool(bool value)
{
	return doc_new(DOC_BOOL, value, value ? "true" : "false");
}

Doc *
doc_number(double value)
{
	return isfinite(value) ? doc_new(DOC_NUMBER, value, number_text(value)) : doc_null();
}

Doc *
doc_string(const char *value)
{
	return doc_new(DOC_STRING, 0, value);
}

Doc *
doc_numbers(const double *values, int n)
{
	Doc *array = doc_array();

	for (int i = 0; i < n; i++)
		doc_append(array, doc_number(values[i]));
	return array;
}

Doc *
doc_strings(const char *const *values, int n)
{
	Doc *array = doc_array();

	for (int i = 0; i < n; i++)
		doc_append(array, doc_string(values[i]));
	return array;
}

void
doc_append(Doc *array, const Doc *item)
{
	CHECK_FOR_INTERRUPTS();
	reserve_array(CurrentMemoryContext, const Doc *, array->items, array->capacity, array->n + 1);
	array->items[array->n++] = item;
}

void
doc_add(Doc *object, const char *key, const Doc *item)
{
	int64 capacity = object->capacity;

	reserve_array(CurrentMemoryContext, const char *, object->keys, capacity, object->n + 1);
	object->keys[object->n] = key;
	doc_append(object, item);
}

/* The position of a key; for an array's label, only whether it is negative has a meaning. */
static int
look_up(const Doc *doc, const char *label)
{
	DocIndex *index = doc->index;

	if (index == NULL)
	{
		MemoryContext context = GetMemoryChunkContext(unconstify(Doc *, doc));

		index = unconstify(Doc *, doc)->index = new_array_in(context, DocIndex, 1);
		dictionary_init(&index->labels, context);
	}
	for (; index->n < doc->n; index->n++)
	{
		const char *next = doc->keys != NULL ? doc->keys[index->n] : doc->items[index->n]->text;

		if (next != NULL)
			dictionary_add(&index->labels, span_of(next));
	}
	return dictionary_find(&index->labels, span_of(label));
}

static int
key_position(const Doc *object, const char *key)
{
	if (object != NULL && object->kind == DOC_OBJECT && object->n > SCAN_LIMIT)
		return look_up(object, key);
	if (object != NULL && object->kind == DOC_OBJECT)
		for (int i = 0; i < object->n; i++)
			if (strcmp(object->keys[i], key) == 0)
				return i;
	return -1;
}

void
doc_set(Doc *object, const char *key, const Doc *item)
{
	int position = key_position(object, key);

	if (position >= 0)
		object->items[position] = item;
	else
		doc_add(object, key, item);
}

Doc *
doc_copy(const Doc *object)
{
	Doc *copy = doc_object();

	if (object != NULL && object->kind == DOC_OBJECT)
		for (int i = 0; i < object->n; i++)
			doc_add(copy, object->keys[i], object->items[i]);
	return copy;
}

const Doc *
doc_get(const Doc *object, const char *key)
{
	int position = key_position(object, key);

	return position >= 0 ? object->items[position] : NULL;
}

bool
doc_lists(const Doc *array, const char *label)
{
	if (array != NULL && array->kind == DOC_ARRAY && array->n > SCAN_LIMIT)
		return look_up(array, label) >= 0;
	if (array != NULL && array->kind == DOC_ARRAY)
		for (int i = 0; i < array->n; i++)
			if (array->items[i]->text != NULL && strcmp(array->items[i]->text, label) == 0)
				return true;
	return false;
}

static Doc *from_container(JsonbContainer *container);

static Doc *
from_value(const JsonbValue *value)
{
	char *digits;

	switch (value->type)
	{
		case jbvBinary:
			return from_container(value->val.binary.data);
		case jbvBool:
			return doc_bool(value->val.boolean);
		case jbvString:
			return doc_string(pnstrdup(value->val.string.val, value->val.string.len));
		case jbvNumeric:
			digits = DatumGetCString(
				DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
			return doc_new(DOC_NUMBER, strtod(digits, NULL), digits);
		default:
			return doc_null();
	}
}

static Doc *
from_container(JsonbContainer *container)
{
	Doc *doc = JsonContainerIsObject(container) ? doc_object() : doc_array();
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue value;
	const char *key = NULL;

	check_stack_depth();
	if (JsonbExtractScalar(container, &value))
		return from_value(&value);

	iterator = JsonbIteratorInit(container);
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY)
			key = pnstrdup(value.val.string.val, value.val.string.len);
		else if (token == WJB_VALUE)
			doc_add(doc, key, from_value(&value));
		else if (token == WJB_ELEM)
			doc_append(doc, from_value(&value));
	}
	return doc;
}

Doc *
doc_from_jsonb(Jsonb *jsonb)
{
	return from_container(&jsonb->root);
}

static JsonbValue
string_value(const char *string)
{
	JsonbValue value = {.type = jbvString};

	value.val.string.val = unconstify(char *, string);
	value.val.string.len = (int) strlen(string);
	return value;
}

static JsonbValue
scalar_value(const Doc *doc)
{
	JsonbValue value = {.type = jbvNull};

	if (doc->kind == DOC_STRING)
		return string_value(doc->text);
	if (doc->kind == DOC_BOOL)
	{
		value.type = jbvBool;
		value.val.boolean = doc->number != 0;
	}
	else if (doc->kind == DOC_NUMBER)
	{
		/* Through text, since float8_numeric keeps only 15 digits. */
		value.type = jbvNumeric;
		value.val.numeric =
			DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(doc->text),
												ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
	}
	return value;
}

#if PG_VERSION_NUM >= 190000
typedef JsonbInState JsonbBuilder;
#else
typedef JsonbParseState *JsonbBuilder;
#endif

/* Gives the whole value once its outermost container has been closed. */
static JsonbValue *
push_end(JsonbBuilder *state, JsonbIteratorToken end)
{
#if PG_VERSION_NUM >= 190000
	pushJsonbValue(state, end, NULL);
	return state->result;
#else
	return pushJsonbValue(state, end, NULL);
#endif
}

static JsonbValue *
push_container(JsonbBuilder *state, const Doc *doc)
{
	bool is_object = doc->kind == DOC_OBJECT;

	check_stack_depth();
	pushJsonbValue(state, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < doc->n; i++)
	{
		JsonbValue value;

		CHECK_FOR_INTERRUPTS();
		if (is_object)
		{
			value = string_value(doc->keys[i]);
			pushJsonbValue(state, WJB_KEY, &value);
		}
		if (doc->items[i]->kind >= DOC_ARRAY)
			push_container(state, doc->items[i]);
		else
		{
			value = scalar_value(doc->items[i]);
			pushJsonbValue(state, is_object ? WJB_VALUE : WJB_ELEM, &value);
		}
	}
	return push_end(state, is_object ? WJB_END_OBJECT : WJB_END_ARRAY);
}

Jsonb *
doc_to_jsonb(const Doc *doc)
{
	JsonbBuilder state = {0};
	JsonbValue scalar;

	if (doc->kind >= DOC_ARRAY)
		return JsonbValueToJsonb(push_container(&state, doc));
	scalar = scalar_value(doc);
	return JsonbValueToJsonb(&scalar);
}
