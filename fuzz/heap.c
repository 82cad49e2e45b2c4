/*
 * A memory context carves its chunks from large blocks, within which AddressSanitizer and valgrind
 * see neither an overrun nor a use after free. Here each chunk is a malloc of exactly its size,
 * counted in its context and freed with it.
 */
#include "heap.h"

#include "lib/ilist.h"
#include "utils/hsearch.h"

/* The chunks of one context. */
typedef struct Owner
{
	MemoryContextCallback at_reset;
	dlist_head chunks;
} Owner;

/* Kept apart from the chunk, whose neighbouring bytes must all be out of bounds. */
typedef struct Chunk
{
	void *pointer;
	size_t size;
	MemoryContext context;
	dlist_node link;
} Chunk;

static Chunk *
search(void *pointer, HASHACTION action)
{
	static HTAB *chunks;

	if (chunks == NULL)
		chunks = hash_create("bayes heap", 1024,
							 &(HASHCTL){.keysize = sizeof(void *), .entrysize = sizeof(Chunk)},
							 HASH_ELEM | HASH_BLOBS);
	return hash_search(chunks, &pointer, action, NULL);
}

/* Takes a chunk just removed from the table, whose entry lasts until the next search. */
static void
release(Chunk *chunk)
{
	dlist_delete(&chunk->link);
	chunk->context->mem_allocated -= chunk->size;
	free(chunk->pointer);
}

static void
release_all(void *argument)
{
	Owner *owner = argument;

	while (!dlist_is_empty(&owner->chunks))
		release(search(dlist_head_element(Chunk, link, &owner->chunks)->pointer, HASH_REMOVE));
}

/* Callbacks run latest first, so those that live in a chunk run before it is freed. */
static Owner *
owner_of(MemoryContext context)
{
	Owner *owner;

	for (MemoryContextCallback *known = context->reset_cbs; known != NULL; known = known->next)
		if (known->func == release_all)
			return known->arg;
	owner = MemoryContextAllocZero(context, sizeof(Owner));
	owner->at_reset = (MemoryContextCallback){release_all, owner};
	dlist_init(&owner->chunks);
	MemoryContextRegisterResetCallback(context, &owner->at_reset);
	return owner;
}

void *
heap_allocate(MemoryContext context, size_t size, int flags)
{
	Owner *owner = owner_of(context);
	void *pointer;
	Chunk *chunk;

	if (size > ((flags & MCXT_ALLOC_HUGE) ? MaxAllocHugeSize : MaxAllocSize))
		elog(ERROR, "invalid memory alloc request size %zu", size);
	pointer = (flags & MCXT_ALLOC_ZERO) ? calloc(1, size) : malloc(size);
	if (pointer == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	chunk = search(pointer, HASH_ENTER);
	chunk->size = size;
	chunk->context = context;
	dlist_push_head(&owner->chunks, &chunk->link);
	context->mem_allocated += size;
	return pointer;
}

void
heap_release(void *pointer)
{
	Chunk *chunk = search(pointer, HASH_REMOVE);

	if (chunk != NULL)
		release(chunk);
	else
		(pfree)(pointer);
}

MemoryContext
heap_context_of(void *pointer)
{
	const Chunk *chunk = search(pointer, HASH_FIND);

	return chunk != NULL ? chunk->context : (GetMemoryChunkContext) (pointer);
}
