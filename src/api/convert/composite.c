/*
 * A model is a row that holds an array of rows that hold arrays. Built from the inside out, its
 * numbers would be copied at each of the four levels. Here a large array is an "expanded object",
 * which the server's heap_fill_tuple asks to write itself straight into its place.
 */
#include "api/convert/composite.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/expandeddatum.h"
#include "utils/typcache.h"

/* A smaller array is built at once, so that the server can give it a one-byte header. */
#define FEWEST_DEFERRED_NUMBERS 16

#define ARRAY_HEADER ARR_OVERHEAD_NONULLS(1)

typedef struct DeferredArray
{
	ExpandedObjectHeader header;
	Size bytes;
	Numbers numbers;
	TupleDesc descriptor; /* of the elements, if they are composite */
	HeapTuple empty;
	const Fields *elements;
	int n_elements;
} DeferredArray;

/* A Datum holds a double by value on the 64-bit machines that are supported. */
StaticAssertDecl(FLOAT8PASSBYVAL, "bayes needs a 64-bit server");

static void *
allocate_value(MemoryContext context, Size bytes)
{
	if (!AllocSizeIsValid(bytes))
		too_large(errmsg("the result is too large for one value"),
				  errhint("A value holds at most 1 GB. Use fewer columns, states or parents."));
	return new_array_in(context, char, bytes);
}

/* Returns the place of the first element. Here and below, the memory must have been zeroed. */
static char *
write_array_header(void *into, Size bytes, Oid type, int n)
{
	ArrayType *array = into;

	SET_VARSIZE(array, bytes);
	array->ndim = 1;
	array->elemtype = type;
	ARR_DIMS(array)[0] = n;
	ARR_LBOUND(array)[0] = 1;
	return (char *) into + ARRAY_HEADER;
}

static void
write_numbers(void *into, Numbers numbers)
{
	Size bytes = numbers.n * sizeof(double);

	memory_fill(write_array_header(into, ARRAY_HEADER + bytes, FLOAT8OID, (int) numbers.n),
				numbers.items, bytes);
}

/* construct_array would take seconds over a large table, and cannot be cancelled. */
Datum
numbers_to_datum(Numbers numbers)
{
	void *array;

	if (numbers.n == 0)
		return PointerGetDatum(construct_empty_array(FLOAT8OID));
	array = allocate_value(CurrentMemoryContext, ARRAY_HEADER + numbers.n * sizeof(double));
	write_numbers(array, numbers);
	return PointerGetDatum(array);
}

Datum
strings_to_datum(Strings strings)
{
	Size bytes = ARRAY_HEADER;
	void *array;
	char *place;

	if (strings.n == 0)
		return PointerGetDatum(construct_empty_array(TEXTOID));
	for (int i = 0; i < strings.n; i++)
		bytes += INTALIGN(VARHDRSZ + strlen(strings.items[i]));
	array = allocate_value(CurrentMemoryContext, bytes);
	place = write_array_header(array, bytes, TEXTOID, strings.n);
	for (int i = 0; i < strings.n; i++)
	{
		Size length = strlen(strings.items[i]);

		CHECK_FOR_INTERRUPTS();
		SET_VARSIZE(place, VARHDRSZ + length);
		memory_fill(VARDATA(place), strings.items[i], length);
		place += INTALIGN(VARHDRSZ + length);
	}
	return PointerGetDatum(array);
}

static bool
has_nulls(TupleDesc descriptor, const Fields *fields)
{
	return memchr(fields->nulls, true, descriptor->natts) != NULL;
}

static Size
header_bytes(TupleDesc descriptor, const Fields *fields)
{
	return MAXALIGN(SizeofHeapTupleHeader +
					(has_nulls(descriptor, fields) ? BITMAPLEN(descriptor->natts) : 0));
}

static Size
composite_bytes(TupleDesc descriptor, const Fields *fields)
{
	Fields copy = *fields; /* the server's functions take no const before version 17 */

	return header_bytes(descriptor, fields) +
		   heap_compute_data_size(descriptor, copy.values, copy.nulls);
}

static HeapTuple
empty_row(TupleDesc descriptor)
{
	Fields fields = {0};

	memset(fields.nulls, true, sizeof(fields.nulls));
	return heap_form_tuple(descriptor, fields.values, fields.nulls);
}

/* The header is that of an empty row from heap_form_tuple, which knows how to name the type. */
static void
write_composite(HeapTupleHeader into, Size bytes, TupleDesc descriptor, HeapTuple empty,
				const Fields *fields)
{
	Fields copy = *fields;

	CHECK_FOR_INTERRUPTS();
	memcpy(into, empty->t_data, SizeofHeapTupleHeader);
	HeapTupleHeaderSetDatumLength(into, bytes);
	into->t_hoff = header_bytes(descriptor, fields);
	heap_fill_tuple(descriptor, copy.values, copy.nulls, (char *) into + into->t_hoff,
					bytes - into->t_hoff, &into->t_infomask,
					has_nulls(descriptor, fields) ? into->t_bits : NULL);
}

static TupleDesc
descriptor_of(Oid type)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, -1);

	if (descriptor->natts > MAX_FIELDS)
		bad_value("its type has been altered");
	return descriptor;
}

/* The value is an allocation of its own; otherwise version 15 would copy an aggregate's result. */
Datum
composite_datum(Oid type, const Fields *fields, MemoryContext context)
{
	TupleDesc descriptor = descriptor_of(type);
	Size bytes = composite_bytes(descriptor, fields);
	HeapTupleHeader value = allocate_value(context, bytes);

	write_composite(value, bytes, descriptor, empty_row(descriptor), fields);
	return PointerGetDatum(value);
}

static Size
deferred_bytes(ExpandedObjectHeader *header)
{
	return ((DeferredArray *) header)->bytes;
}

static void
write_deferred(ExpandedObjectHeader *header, void *into, Size bytes)
{
	const DeferredArray *array = (DeferredArray *) header;
	char *place;

	if (array->descriptor == NULL)
	{
		write_numbers(into, array->numbers);
		return;
	}
	place = write_array_header(into, bytes, array->descriptor->tdtypeid, array->n_elements);
	for (int i = 0; i < array->n_elements; i++)
	{
		Size own = composite_bytes(array->descriptor, &array->elements[i]);

		write_composite((HeapTupleHeader) place, own, array->descriptor, array->empty,
						&array->elements[i]);
		place += DOUBLEALIGN(own);
	}
}

static Datum
defer(DeferredArray contents)
{
	static const ExpandedObjectMethods methods = {deferred_bytes, write_deferred};
	DeferredArray *array = copy_array(DeferredArray, &contents, 1);

	EOH_init_header(&array->header, &methods, CurrentMemoryContext);
	return EOHPGetRODatum(&array->header);
}

Datum
numbers_field_of(Numbers numbers)
{
	if (numbers.n < FEWEST_DEFERRED_NUMBERS)
		return numbers_to_datum(numbers);
	return defer(
		(DeferredArray){.bytes = ARRAY_HEADER + numbers.n * sizeof(double), .numbers = numbers});
}

Datum
composites_field_of(Oid type, const Fields *elements, int n)
{
	DeferredArray array = {.bytes = ARRAY_HEADER, .elements = elements, .n_elements = n};

	if (n == 0)
		return PointerGetDatum(construct_empty_array(type));
	array.descriptor = descriptor_of(type);
	array.empty = empty_row(array.descriptor);
	for (int i = 0; i < n; i++)
		array.bytes += DOUBLEALIGN(composite_bytes(array.descriptor, &elements[i]));
	return defer(array);
}
