/*
 * A dashboard asks one question a statement, and decoding the model would be most of its cost.
 *
 * A model is found again by all its bytes as stored. A TOAST pointer would be cheaper, but can come
 * to mean another value; this way nothing needs invalidating, and a caller gets only what it holds.
 */
#include "api/shelf.h"

#include "access/detoast.h"
#include "api/values.h"
#include "infer/density.h"
#include "lib/ilist.h"

#define MOST_MODELS 32
#define SHARE_OF_MEMORY (1.0 / 16)

typedef struct Shelved
{
	dlist_node link;
	MemoryContext context;
	Span stored;
	Model *model;
	double bytes;
} Shelved;

/* The models not on loan, the latest used first. */
static dlist_head shelf = DLIST_STATIC_INIT(shelf);

/* Runs while a statement is cleaned up, so it must not fail. */
static void
put_back(void *argument)
{
	double room = SHARE_OF_MEMORY * memory_limit();
	int places = MOST_MODELS;
	dlist_mutable_iter iterator;

	dlist_push_head(&shelf, &((Shelved *) argument)->link);
	dlist_foreach_modify(iterator, &shelf)
	{
		Shelved *item = dlist_container(Shelved, link, iterator.cur);

		if (item->bytes <= room && places-- > 0)
			room -= item->bytes;
		else
		{
			dlist_delete(&item->link);
			MemoryContextDelete(item->context);
		}
	}
}

static Shelved *
take(Span stored)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &shelf)
	{
		Shelved *item = dlist_container(Shelved, link, iterator.cur);

		if (spans_equal(item->stored, stored))
		{
			dlist_delete(&item->link);
			return item;
		}
	}
	return NULL;
}

/* Until it is complete it belongs to the caller, so that an error leaves nothing behind. */
static Shelved *
decode(Span stored)
{
	struct varlena *whole = PG_DETOAST_DATUM(PointerGetDatum(stored.data));
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Shelved *item = new_object(Shelved);

	item->context = context;
	item->stored = span_copy(stored);
	item->model = any_model_from_datum(PointerGetDatum(whole));
	model_freeze(item->model);
	item->bytes = (double) MemoryContextMemAllocated(context, true);
	MemoryContextSwitchTo(caller);
	if ((const char *) whole != stored.data)
		pfree(whole);
	MemoryContextSetParent(context, TopMemoryContext);
	return item;
}

Model *
shelf_borrow(Datum datum, double *bytes)
{
	MemoryContextCallback *end_of_loan = new_object(MemoryContextCallback);
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);
	struct varlena *fetched = VARATT_IS_EXTERNAL(value) ? detoast_external_attr(value) : value;
	Span stored = {(const char *) fetched, (int) VARSIZE_ANY(fetched)};
	Shelved *item = take(stored);

	if (item == NULL)
		item = decode(stored);
	*end_of_loan = (MemoryContextCallback){put_back, item};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, end_of_loan);
	if (fetched != value)
		pfree(fetched);
	*bytes += item->bytes;
	return item->model;
}
