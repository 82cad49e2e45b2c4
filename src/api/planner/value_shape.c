/*
 * Only the lengths of arrays are read, so a large model costs the planner little.
 */
#include "api/planner/value_shape.h"

#include "executor/executor.h"
#include "model/stored/stored.h"
#include "utils/array.h"
#include "utils/builtins.h"

/* NULL if the field is. */
static Pointer
field_of(HeapTupleHeader composite, const char *name)
{
	bool is_null;
	Datum field = GetAttributeByName(composite, name, &is_null);

	return is_null ? NULL : (Pointer) PG_DETOAST_DATUM(field);
}

static const char *
text_of(HeapTupleHeader composite, const char *name)
{
	const text *field = (text *) field_of(composite, name);

	return field != NULL ? text_to_cstring(field) : "";
}

static int
length_of(HeapTupleHeader composite, const char *name)
{
	const ArrayType *array = (ArrayType *) field_of(composite, name);

	return array != NULL ? ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) : 0;
}

static void
add_node(ValueShape *shape, HeapTupleHeader node, const char *target)
{
	int states = length_of(node, "states");

	if (strcmp(text_of(node, "kind"), ARRAY_KIND) == 0)
		return;
	shape->variables++;
	shape->states += Max(states, 1);
	shape->parameters += length_of(node, "params");
	shape->edges += length_of(node, "parents");
	if (strcmp(text_of(node, "name"), target) == 0)
		shape->classes = Max(states, 1);
}

ValueShape
value_shape(Datum value)
{
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));
	HeapTupleHeader composite = DatumGetHeapTupleHeader(value);
	ArrayType *nodes = (ArrayType *) field_of(composite, "nodes");
	const char *target = text_of(composite, "target");
	ArrayIterator iterator = nodes != NULL ? array_create_iterator(nodes, 0, NULL) : NULL;
	ValueShape shape = {.classes = 1};
	Datum node;
	bool is_null;

	while (iterator != NULL && array_iterate(iterator, &node, &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_null)
			add_node(&shape, DatumGetHeapTupleHeader(node), target);
	}
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	return shape;
}

double
jsonb_figure(Datum jsonb, const char *key)
{
	Jsonb *object = DatumGetJsonbP(jsonb);
	JsonbValue item;

	if (!JB_ROOT_IS_OBJECT(object) ||
		getKeyJsonValueFromContainer(&object->root, key, (int) strlen(key), &item) == NULL)
		return NAN;
	if (item.type == jbvNumeric)
		return DatumGetFloat8(
			DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(item.val.numeric)));
	return item.type == jbvBinary ? (double) JsonContainerSize(item.val.binary.data) : NAN;
}

double
meta_figure(Datum value, const char *key)
{
	Pointer meta = field_of(DatumGetHeapTupleHeader(value), "meta");

	return meta != NULL ? jsonb_figure(PointerGetDatum(meta), key) : NAN;
}
