/*
 * Included ahead of every file of an instrumented build, to send the extension's allocations to
 * heap.c. What the server allocates, even for the extension, stays in its own blocks.
 */
#ifndef BAYES_HEAP_H
#define BAYES_HEAP_H

#include "postgres.h"

#include "utils/memutils.h"

extern void *heap_allocate(MemoryContext context, size_t size, int flags);
extern void heap_release(void *pointer);
extern MemoryContext heap_context_of(void *pointer);

#define MemoryContextAllocExtended(context, size, flags) heap_allocate(context, size, flags)
#define MemoryContextAllocHuge(context, size) heap_allocate(context, size, MCXT_ALLOC_HUGE)
#define MemoryContextAlloc(context, size) heap_allocate(context, size, 0)
#define palloc(size) heap_allocate(CurrentMemoryContext, size, 0)
#define palloc0(size) heap_allocate(CurrentMemoryContext, size, MCXT_ALLOC_ZERO)
#define pfree(pointer) heap_release(pointer)
#define GetMemoryChunkContext(pointer) heap_context_of(pointer)

#endif
