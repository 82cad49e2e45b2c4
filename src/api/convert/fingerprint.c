/*
 * A model from a CTE or a PL/pgSQL variable arrives whole for every row, and its address says
 * nothing, since memory is reused. So a large one carries a hash of its contents.
 *
 * The hash is in the header's t_ctid, which only the rows of tables use. The server copies it with
 * the value, and clears it whenever it forms a value from fields, so no edited model keeps it. A
 * model without one, such as a restored one, is compared in full.
 */
#include "api/convert/values.h"

#include "access/htup_details.h"
#include "api/settings.h"
#include "common/hashfn.h"
#include "utils/expandedrecord.h"

/* A smaller model is compared in no time. */
#define FEWEST_BYTES 4096

/* No row's offset number starts with these two bits. The other 46 bits of t_ctid are the hash. */
#define TAG_MASK 0xC000
#define TAG 0x8000

#define TAIL_BYTES 64

typedef struct Key
{
	char length[VARHDRSZ]; /* the model's, so that a key is never a whole value */
	ItemPointerData hash;
	char tail[TAIL_BYTES];
} Key;

static bool
has_fingerprint(HeapTupleHeader value)
{
	return (value->t_ctid.ip_posid & TAG_MASK) == TAG;
}

static void
write_fingerprint(HeapTupleHeader value, uint32 length)
{
	uint64 hash = hash_bytes_extended(value->t_bits, (int) (length - SizeofHeapTupleHeader), 0);

	BlockIdSet(&value->t_ctid.ip_blkid, (BlockNumber) hash);
	value->t_ctid.ip_posid = TAG | ((hash >> 32) & (uint16) ~TAG_MASK);
}

void
fingerprint_model(Datum model)
{
	HeapTupleHeader value = (HeapTupleHeader) DatumGetPointer(model);

	if (VARSIZE(value) >= FEWEST_BYTES)
		write_fingerprint(value, VARSIZE(value));
}

static Span
key_of(HeapTupleHeader value, uint32 length)
{
	Key *key = palloc0(sizeof(Key));

	SET_VARSIZE(key, length);
	key->hash = value->t_ctid;
	memcpy(key->tail, (char *) value + length - TAIL_BYTES, TAIL_BYTES);
	return (Span){(const char *) key, sizeof(Key)};
}

/*
 * A variable's own copy of a large model; or NULL. Assigning the variable replaces the copy, and
 * assigning a field marks it as out of date.
 */
static HeapTuple
own_copy(Datum variable)
{
	const ExpandedRecordHeader *record = (ExpandedRecordHeader *) DatumGetEOHP(variable);
	int flags = ER_FLAG_FVALUE_VALID | ER_FLAG_FVALUE_ALLOCED;

	if (record->er_magic != ER_MAGIC || (record->flags & flags) != flags ||
		record->fvalue->t_len < FEWEST_BYTES || HeapTupleHasExternal(record->fvalue))
		return NULL;
	return record->fvalue;
}

Span
model_key(Datum model)
{
	HeapTupleHeader value = (HeapTupleHeader) DatumGetPointer(model);
	HeapTuple copy;

	if (!bayes_enable_shortcuts)
		return argument_bytes(model);
	if (VARATT_IS_4B_U(value) && VARSIZE(value) >= FEWEST_BYTES && has_fingerprint(value))
		return key_of(value, VARSIZE(value));
	copy = VARATT_IS_EXTERNAL_EXPANDED(value) ? own_copy(model) : NULL;
	if (copy == NULL)
		return argument_bytes(model);
	if (!has_fingerprint(copy->t_data))
		write_fingerprint(copy->t_data, copy->t_len);
	return key_of(copy->t_data, copy->t_len);
}

Span
model_contents(Datum model)
{
	HeapTupleHeader value = DatumGetHeapTupleHeader(model);

	return (Span){(const char *) value->t_bits, (int) (VARSIZE(value) - SizeofHeapTupleHeader)};
}
