/*
 * Hashes of values. As stored, text is in the database's encoding, an enum is an OID, and an array
 * names its elements' type.
 */
#include "data/read/fingerprint.h"

#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"

uint64
text_fingerprint(Span text, uint64 seed)
{
	text = label_in_utf8(text);
	return hash_bytes_extended((const unsigned char *) text.data, text.length, seed);
}

/* An object's keys can come in any order: jsonb sorts them by their length in bytes. */
uint64
json_fingerprint(const Json *json, uint64 seed)
{
	uint64 hash =
		text_fingerprint(span_of(json->text != NULL ? json->text : ""), seed + json->kind);
	uint64 sum = hash;

	check_stack_depth();
	for (int i = 0; i < json->n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		sum += json_fingerprint(json->items[i], json->kind == JSON_OBJECT
													? text_fingerprint(span_of(json->keys[i]), hash)
													: hash_combine64(hash, i));
	}
	return sum;
}

static uint64
scalar_fingerprint(const CellType *type, Datum datum, bool by_value, int length)
{
	if (type->form == CELL_TEXT || type->form == CELL_PADDED || type->form == CELL_ENUM)
		return text_fingerprint(cell_label(type, datum), 0);
	if (type->base == TSVECTOROID)
		return text_fingerprint(span_of(DatumGetCString(DirectFunctionCall1(tsvectorout, datum))),
								0);
	if (type->base == JSONBOID)
		return json_fingerprint(json_from_jsonb(DatumGetJsonbP(datum)), 0);
	return datum_image_hash(datum, by_value, length);
}

uint64
cell_fingerprint(const CellType *type, Datum datum, bool by_value, int length)
{
	ArrayIterator iterator;
	uint64 hash = 1;
	Datum element;
	bool is_null;

	if (!type->is_array)
		return scalar_fingerprint(type, datum, by_value, length);
	iterator = array_create_iterator(DatumGetArrayTypeP(datum), 0, NULL);
	while (array_iterate(iterator, &element, &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		hash = hash_combine64(
			hash, is_null ? 0 : scalar_fingerprint(type, element, type->by_value, type->length));
	}
	array_free_iterator(iterator);
	return hash;
}
