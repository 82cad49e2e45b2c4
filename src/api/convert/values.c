/*
 * The composite types, in and out.
 */
#include "api/convert/values.h"

#include "access/htup_details.h"
#include "api/convert/dump_size.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "learn/networks/tree.h"
#include "model/class_prior.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#define MAX_VALUE_BYTES 1e9

Oid
type_named(const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
						   ObjectIdGetDatum(get_namespace_oid("bayes", false)));
}

static Fields
split_composite(Datum datum, int n_fields)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(datum);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	TupleDesc descriptor =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
	Fields fields;

	if (descriptor->natts != n_fields)
		bad_value("its type has been altered");
	heap_deform_tuple(&tuple, descriptor, fields.values, fields.nulls);
	ReleaseTupleDesc(descriptor);
	return fields;
}

/* Builds a value in the caller's context, and deletes the current one, which holds its fields. */
static Datum
finish_value(const char *type, Fields fields, const Stored *stored, MemoryContext caller)
{
	Datum value = composite_datum(type_named(type), &fields, caller);

	warn_if_too_large_to_dump(stored, VARSIZE(DatumGetPointer(value)));
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	return value;
}

static ArrayType *
array_without_nulls(Datum datum, const char *what)
{
	ArrayType *array = DatumGetArrayTypeP(datum);

	if (array_contains_nulls(array))
		fail(ERRCODE_NULL_VALUE_NOT_ALLOWED, errmsg("%s must not hold NULL", what),
			 errhint("Give every element a value."));
	return array;
}

static void
release_array(ArrayType *array, Datum datum)
{
	if (PointerGetDatum(array) != datum)
		pfree(array);
}

Strings
strings_from_datum(Datum datum, const char *what)
{
	ArrayType *array = array_without_nulls(datum, what);
	Strings strings;
	Datum *elements;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &elements, NULL, &strings.n);
	strings.items = new_array(const char *, strings.n);
	for (int i = 0; i < strings.n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		strings.items[i] = TextDatumGetCString(elements[i]);
	}
	pfree(elements);
	release_array(array, datum);
	return strings;
}

Numbers
numbers_from_datum(Datum datum, const char *what)
{
	ArrayType *array = array_without_nulls(datum, what);
	Numbers numbers = {ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array))};

	numbers.items = copy_array(double, ARR_DATA_PTR(array), numbers.n);
	release_array(array, datum);
	return numbers;
}

Json *
json_from_datum(Datum jsonb)
{
	return json_from_jsonb(DatumGetJsonbP(jsonb));
}

Datum
json_to_datum(const Json *json)
{
	return JsonbPGetDatum(json_to_jsonb(json));
}

/* A NULL field reads as empty. */
static const char *
text_field(const Fields *fields, int i)
{
	return fields->nulls[i] ? NULL : TextDatumGetCString(fields->values[i]);
}

static Strings
strings_field(const Fields *fields, int i, const char *what)
{
	return fields->nulls[i] ? (Strings){0} : strings_from_datum(fields->values[i], what);
}

static Numbers
numbers_field(const Fields *fields, int i, const char *what)
{
	return fields->nulls[i] ? (Numbers){0} : numbers_from_datum(fields->values[i], what);
}

static const Json *
meta_of(const Fields *fields, int i)
{
	return fields->nulls[i] ? json_new_object() : json_from_datum(fields->values[i]);
}

StoredNode
node_from_datum(Datum datum)
{
	Fields fields = split_composite(datum, 7);
	const char *name = text_field(&fields, 0);
	const char *what = psprintf("the arrays of node \"%s\"", name != NULL ? clipped(name) : "");

	return (StoredNode){name,
						text_field(&fields, 1),
						strings_field(&fields, 2, what),
						strings_field(&fields, 3, what),
						numbers_field(&fields, 4, what),
						numbers_field(&fields, 5, what),
						meta_of(&fields, 6)};
}

static Fields
node_fields(const StoredNode *node, Datum meta)
{
	return (Fields){{CStringGetTextDatum(node->name), CStringGetTextDatum(node->kind),
					 strings_to_datum(node->states), strings_to_datum(node->parents),
					 numbers_field_of(node->params), numbers_field_of(node->counts), meta}};
}

Datum
node_to_datum(const StoredNode *node)
{
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));
	Stored alone = {
		.n_nodes = 1, .nodes = unconstify(StoredNode *, node), .meta = json_new_object()};

	return finish_value("node", node_fields(node, json_to_datum(node->meta)), &alone, caller);
}

static void
read_nodes(Stored *stored, const Fields *fields, int i)
{
	ArrayType *array;
	Datum *elements;

	stored->format = fields->nulls[0] ? 0 : DatumGetInt32(fields->values[0]);
	if (fields->nulls[i])
	{
		stored->nodes = new_array(StoredNode, 0);
		return;
	}
	array = array_without_nulls(fields->values[i], "the nodes");
	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_DOUBLE, &elements, NULL,
					  &stored->n_nodes);
	stored->nodes = new_array(StoredNode, stored->n_nodes);
	for (int n = 0; n < stored->n_nodes; n++)
		stored->nodes[n] = node_from_datum(elements[n]);
	release_array(array, fields->values[i]);
}

/* Whether two objects hold the same scalars in the same order, as most nodes' metas do. */
static bool
same_scalars(const Json *a, const Json *b)
{
	if (a->kind != JSON_OBJECT || b->kind != JSON_OBJECT || a->n != b->n)
		return false;
	for (int i = 0; i < a->n; i++)
		if (a->items[i]->kind != b->items[i]->kind || a->items[i]->text == NULL ||
			strcmp(a->items[i]->text, b->items[i]->text) != 0 ||
			strcmp(a->keys[i], b->keys[i]) != 0)
			return false;
	return true;
}

static Datum
nodes_to_datum(const Stored *stored)
{
	Fields *elements = new_array(Fields, stored->n_nodes);
	double numbers = (double) (stored->pairs.n + stored->pair_rows.n);
	double labels = 0;
	Datum meta = 0;

	for (int n = 0; n < stored->n_nodes; n++)
	{
		numbers += (double) (stored->nodes[n].params.n + stored->nodes[n].counts.n);
		for (int s = 0; s < stored->nodes[n].states.n; s++)
			labels += (double) INTALIGN(VARHDRSZ + strlen(stored->nodes[n].states.items[s]));
	}
	if (numbers > MAX_TABLE_CELLS)
		too_large(errmsg("the result holds %.0f numbers, too many for one value", numbers),
				  errhint("A value holds at most 1 GB. Use fewer columns, states or parents."));
	if (numbers * sizeof(double) + labels > MAX_VALUE_BYTES)
		too_large(errmsg("the labels of the result are too long for one value"),
				  errhint("A value holds at most 1 GB. Use fewer or shorter states."));
	for (int n = 0; n < stored->n_nodes; n++)
	{
		if (n == 0 || !same_scalars(stored->nodes[n].meta, stored->nodes[n - 1].meta))
			meta = json_to_datum(stored->nodes[n].meta);
		elements[n] = node_fields(&stored->nodes[n], meta);
	}
	return composites_field_of(type_named("node"), elements, stored->n_nodes);
}

static Datum
text_or_zero(const char *string)
{
	return string != NULL ? CStringGetTextDatum(string) : 0;
}

Stored
stored_from_datum(Datum datum)
{
	Fields fields = split_composite(datum, 5);
	Stored stored = {.kind = text_field(&fields, 1),
					 .target = text_field(&fields, 2),
					 .meta = meta_of(&fields, 4)};

	read_nodes(&stored, &fields, 3);
	return stored;
}

Model *
any_model_from_datum(Datum datum)
{
	Stored stored = stored_from_datum(datum);

	return model_load(&stored);
}

Model *
model_from_datum(Datum datum)
{
	Model *model = any_model_from_datum(datum);

	require_form(model, ~FORM_AVERAGE, "this function");
	return model;
}

/*
 * Every value is loaded once before it leaves, so the checks of a reader are those of every writer.
 * Parts that are each within the format's bounds can add up to a value that is not.
 */
static const Stored *
checked(const Stored *stored)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	if (stored->kind != NULL)
		model_load(stored);
	else
		counts_load(stored, true);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return stored;
}

static Datum
finish_model(const Stored *stored, MemoryContext caller)
{
	Datum value =
		finish_value("model",
					 (Fields){{Int32GetDatum(stored->format), CStringGetTextDatum(stored->kind),
							   text_or_zero(stored->target), nodes_to_datum(stored),
							   json_to_datum(stored->meta)},
							  {[2] = stored->target == NULL}},
					 stored, caller);

	fingerprint_model(value);
	return value;
}

Datum
model_to_datum(const Model *model)
{
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));

	return finish_model(checked(model_store(model)), caller);
}

Datum
stored_to_datum(const Stored *stored)
{
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));

	return finish_model(checked(stored), caller);
}

Json *
options_for_fit(const Json *options)
{
	const OptionSpec *const *lists =
		OPTION_LISTS(prior_options, root_option, per_class_option, class_prior_option);
	Json *kept = json_new_object();

	for (const OptionSpec *const *list = lists; *list != NULL; list++)
		for (const OptionSpec *spec = *list; spec->name != NULL; spec++)
			if (json_get(options, spec->name) != NULL)
				json_add(kept, spec->name, json_get(options, spec->name));
	options_check(kept, lists);
	if (json_get(kept, "ess") == NULL && json_get(kept, "alpha") == NULL)
		json_set(kept, "alpha", json_number(LAPLACE_PRIOR.count));
	return kept;
}

Counts *
counts_from_datum(Datum datum, Json **fit_options)
{
	Fields fields = split_composite(datum, 6);
	Stored stored = {.target = text_field(&fields, 1),
					 .pairs = numbers_field(&fields, 3, "pairs"),
					 .pair_rows = numbers_field(&fields, 4, "pair_rows"),
					 .meta = meta_of(&fields, 5)};
	Counts *counts;

	read_nodes(&stored, &fields, 2);
	counts = counts_load(&stored, true);
	if (stored.n_nodes == 0 || counts->totals.rows == 0)
		bad_value("the counts hold no rows");
	*fit_options = options_for_fit(stored.meta);
	return counts;
}

Datum
counts_to_datum(const Counts *counts, const Json *options)
{
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));
	const Stored *stored = checked(counts_store(counts, options_for_fit(options)));
	Datum nodes = nodes_to_datum(stored);

	return finish_value("counts",
						(Fields){{Int32GetDatum(stored->format), text_or_zero(stored->target),
								  nodes, numbers_field_of(stored->pairs),
								  numbers_field_of(stored->pair_rows), json_to_datum(stored->meta)},
								 {[1] = stored->target == NULL}},
						stored, caller);
}
