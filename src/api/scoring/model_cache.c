/*
 * A dashboard asks one question a statement, and decoding the model would be most of its cost.
 *
 * A model is found again by all its bytes as stored. A TOAST pointer would be cheaper, but can come
 * to mean another value; this way nothing needs invalidating, and a caller gets only what it holds.
 */
#include "api/scoring/model_cache.h"

#include "access/detoast.h"
#include "api/convert/values.h"
#include "common/hashfn.h"
#include "lib/ilist.h"

/* What is kept of the models that nothing is using. */
#define MOST_IDLE_MODELS 32
#define IDLE_SHARE_OF_MEMORY (1.0 / 16)

#define BUCKETS 4096
#define HASHED_BYTES 512

typedef struct Slot
{
	CachedModel cached;
	MemoryContext context;
	int borrowers;
	dlist_node in_bucket;
	dlist_node in_idle; /* if it has no borrower */
} Slot;

static dlist_head buckets[BUCKETS];
static dlist_head idle = DLIST_STATIC_INIT(idle); /* the latest used first */
static double total_bytes;

double
model_cache_bytes(void)
{
	return total_bytes;
}

/* Models differ at their end, where the meta holds the rows and the likelihood. */
uint32
model_bytes_hash(Span bytes)
{
	int hashed = Min(bytes.length, HASHED_BYTES);

	return hash_bytes((const unsigned char *) bytes.data + bytes.length - hashed, hashed) +
		   bytes.length;
}

static dlist_head *
bucket_of(Span stored)
{
	return &buckets[model_bytes_hash(stored) % BUCKETS];
}

/* Runs while a statement is cleaned up, so it must not fail. */
static void
release(void *argument)
{
	Slot *released = argument;
	double room = IDLE_SHARE_OF_MEMORY * memory_limit();
	int places = MOST_IDLE_MODELS;
	dlist_mutable_iter iterator;

	if (--released->borrowers > 0)
		return;
	dlist_push_head(&idle, &released->in_idle);
	dlist_foreach_modify(iterator, &idle)
	{
		Slot *item = dlist_container(Slot, in_idle, iterator.cur);

		if (item->cached.bytes <= room && places-- > 0)
			room -= item->cached.bytes;
		else
		{
			dlist_delete(&item->in_idle);
			dlist_delete(&item->in_bucket);
			total_bytes -= item->cached.bytes;
			MemoryContextDelete(item->context);
		}
	}
}

static Slot *
find(Span stored)
{
	dlist_head *bucket = bucket_of(stored);
	dlist_iter iterator;

	dlist_foreach(iterator, bucket)
	{
		Slot *item = dlist_container(Slot, in_bucket, iterator.cur);

		if (spans_equal(item->cached.stored, stored))
			return item;
	}
	return NULL;
}

/* The model's memory is the caller's until it is complete, so an error leaves nothing behind. */
static Slot *
decode(Span stored)
{
	struct varlena *whole = PG_DETOAST_DATUM(PointerGetDatum(stored.data));
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Slot *item = new_object(Slot);

	item->context = context;
	item->cached.stored = span_copy(stored);
	item->cached.model = any_model_from_datum(PointerGetDatum(whole));
	model_freeze(item->cached.model);
	item->cached.bytes = (double) MemoryContextMemAllocated(context, true);
	MemoryContextSwitchTo(caller);
	if ((const char *) whole != stored.data)
		pfree(whole);
	MemoryContextSetParent(context, TopMemoryContext);
	dlist_push_head(bucket_of(stored), &item->in_bucket);
	total_bytes += item->cached.bytes;
	return item;
}

const CachedModel *
model_cache_borrow(Datum datum, void (*make_room)(void))
{
	MemoryContextCallback *on_release = new_object(MemoryContextCallback);
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	struct varlena *fetched = VARATT_IS_EXTERNAL(value) ? detoast_external_attr(value) : value;
	Span stored = {(const char *) fetched, (int) VARSIZE_ANY(fetched)};
	Slot *item = find(stored);

	if (item == NULL)
	{
		make_room();
		item = decode(stored);
	}
	else if (item->borrowers == 0)
		dlist_delete(&item->in_idle);
	item->borrowers++;
	*on_release = (MemoryContextCallback){release, item};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, on_release);
	if (fetched != value)
		pfree(fetched);
	return &item->cached;
}
