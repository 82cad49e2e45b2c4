/*
 * JSON values, and their conversion from and to jsonb.
 */
#include "base/json.h"

#include "base/dictionary.h"

#include "utils/fmgrprotos.h"

#define SCAN_LIMIT 64

/* An object's keys, or an array's labels. */
typedef struct JsonIndex
{
	int n; /* the items taken in so far */
	Dictionary labels;
} JsonIndex;

static Json *
json_new(JsonKind kind, double number, const char *label)
{
	Json *json = new_object(Json);

	json->kind = kind;
	json->number = number;
	json->text = label;
	return json;
}

Json *
json_new_object(void)
{
	return json_new(JSON_OBJECT, 0, NULL);
}

Json *
json_new_array(void)
{
	return json_new(JSON_ARRAY, 0, NULL);
}

Json *
json_null(void)
{
	return json_new(JSON_NULL, 0, NULL);
}

Json *
json_bool(bool value)
{
	return json_new(JSON_BOOL, value, value ? "true" : "false");
}

Json *
json_number(double value)
{
	return isfinite(value) ? json_new(JSON_NUMBER, value, number_text(value)) : json_null();
}

Json *
json_string(const char *value)
{
	return json_new(JSON_STRING, 0, value);
}

Json *
json_numbers(const double *values, int n)
{
	Json *array = json_new_array();

	for (int i = 0; i < n; i++)
		json_append(array, json_number(values[i]));
	return array;
}

Json *
json_strings(const char *const *values, int n)
{
	Json *array = json_new_array();

	for (int i = 0; i < n; i++)
		json_append(array, json_string(values[i]));
	return array;
}

void
json_append(Json *array, const Json *item)
{
	CHECK_FOR_INTERRUPTS();
	reserve_array(CurrentMemoryContext, const Json *, array->items, array->capacity, array->n + 1);
	array->items[array->n++] = item;
}

void
json_add(Json *object, const char *key, const Json *item)
{
	int64 capacity = object->capacity;

	reserve_array(CurrentMemoryContext, const char *, object->keys, capacity, object->n + 1);
	object->keys[object->n] = key;
	json_append(object, item);
}

/*
 * The position of a key in an object, or a negative number if it is absent. In an array it looks
 * for a label, and the result says only whether that is present.
 */
static int
look_up(const Json *json, const char *label)
{
	JsonIndex *index = json->index;

	if (index == NULL)
	{
		MemoryContext context = GetMemoryChunkContext(unconstify(Json *, json));

		index = unconstify(Json *, json)->index = new_array_in(context, JsonIndex, 1);
		dictionary_init(&index->labels, context);
	}
	for (; index->n < json->n; index->n++)
	{
		const char *next = json->keys != NULL ? json->keys[index->n] : json->items[index->n]->text;

		if (next != NULL)
			dictionary_add(&index->labels, span_of(next));
	}
	return dictionary_find(&index->labels, span_of(label));
}

static inline int
key_position(const Json *object, const char *key)
{
	if (object != NULL && object->kind == JSON_OBJECT && object->n > SCAN_LIMIT)
		return look_up(object, key);
	if (object != NULL && object->kind == JSON_OBJECT)
		for (int i = 0; i < object->n; i++)
			if (object->keys[i][0] == key[0] && strcmp(object->keys[i], key) == 0)
				return i;
	return -1;
}

void
json_set(Json *object, const char *key, const Json *item)
{
	int position = key_position(object, key);

	if (position >= 0)
		object->items[position] = item;
	else
		json_add(object, key, item);
}

Json *
json_copy(const Json *object)
{
	Json *copy = json_new_object();

	if (object != NULL && object->kind == JSON_OBJECT)
		for (int i = 0; i < object->n; i++)
			json_add(copy, object->keys[i], object->items[i]);
	return copy;
}

const Json *
json_get(const Json *object, const char *key)
{
	int position = key_position(object, key);

	return position >= 0 ? object->items[position] : NULL;
}

bool
json_lists(const Json *array, const char *label)
{
	if (array != NULL && array->kind == JSON_ARRAY && array->n > SCAN_LIMIT)
		return look_up(array, label) >= 0;
	if (array != NULL && array->kind == JSON_ARRAY)
		for (int i = 0; i < array->n; i++)
			if (array->items[i]->text != NULL && strcmp(array->items[i]->text, label) == 0)
				return true;
	return false;
}

static Json *from_container(JsonbContainer *container);

static Json *
from_value(const JsonbValue *value)
{
	char *digits;

	switch (value->type)
	{
		case jbvBinary:
			return from_container(value->val.binary.data);
		case jbvBool:
			return json_bool(value->val.boolean);
		case jbvString:
			return json_string(pnstrdup(value->val.string.val, value->val.string.len));
		case jbvNumeric:
			digits = DatumGetCString(
				DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
			return json_new(JSON_NUMBER, strtod(digits, NULL), digits);
		default:
			return json_null();
	}
}

static Json *
from_container(JsonbContainer *container)
{
	Json *json = JsonContainerIsObject(container) ? json_new_object() : json_new_array();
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
			json_add(json, key, from_value(&value));
		else if (token == WJB_ELEM)
			json_append(json, from_value(&value));
	}
	return json;
}

Json *
json_from_jsonb(Jsonb *jsonb)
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
scalar_value(const Json *json)
{
	JsonbValue value = {.type = jbvNull};

	if (json->kind == JSON_STRING)
		return string_value(json->text);
	if (json->kind == JSON_BOOL)
	{
		value.type = jbvBool;
		value.val.boolean = json->number != 0;
	}
	else if (json->kind == JSON_NUMBER)
	{
		/* Converted by way of text, since float8_numeric keeps only 15 digits. */
		value.type = jbvNumeric;
		value.val.numeric =
			DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(json->text),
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
push_container(JsonbBuilder *state, const Json *json)
{
	bool is_object = json->kind == JSON_OBJECT;

	check_stack_depth();
	pushJsonbValue(state, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	for (int i = 0; i < json->n; i++)
	{
		JsonbValue value;

		CHECK_FOR_INTERRUPTS();
		if (is_object)
		{
			value = string_value(json->keys[i]);
			pushJsonbValue(state, WJB_KEY, &value);
		}
		if (json->items[i]->kind >= JSON_ARRAY)
			push_container(state, json->items[i]);
		else
		{
			value = scalar_value(json->items[i]);
			pushJsonbValue(state, is_object ? WJB_VALUE : WJB_ELEM, &value);
		}
	}
	return push_end(state, is_object ? WJB_END_OBJECT : WJB_END_ARRAY);
}

Jsonb *
json_to_jsonb(const Json *json)
{
	JsonbBuilder state = {0};
	JsonbValue scalar;

	if (json->kind >= JSON_ARRAY)
		return JsonbValueToJsonb(push_container(&state, json));
	scalar = scalar_value(json);
	return JsonbValueToJsonb(&scalar);
}
