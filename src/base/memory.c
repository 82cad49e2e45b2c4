/*
 * Allocation, and the limit set by bayes.max_memory.
 */
#include "base/base.h"

#include "common/int.h"

/* Touching a gigabyte of new memory takes seconds, so a cancel is checked after each part. */
#define PART_BYTES ((size_t) 16 << 20)

#define LEAST_CAPACITY 4

int bayes_max_memory = 1024 * 1024;

double
memory_limit(void)
{
	return bayes_max_memory * 1024.0;
}

static char *
size_text(double bytes)
{
	static const char *const units[] = {"kB", "MB", "GB", "TB"};
	size_t unit = 0;

	bytes /= 1024;
	for (; bytes >= 10240 && unit + 1 < lengthof(units); unit++)
		bytes /= 1024;
	if (bytes >= 1e15)
		return "more than 1e15 TB";
	return psprintf("%.0f %s", ceil(bytes), units[unit]);
}

/*
 * Raises an error if this many bytes would pass bayes.max_memory. Call it before allocating. The
 * remedy completes "Raise bayes.max_memory, or".
 */
void
memory_require(double bytes, const char *what, const char *remedy)
{
	if (!(bytes <= memory_limit()))
		too_large(errmsg("%s would need %s, more than bayes.max_memory (%s)", what,
						 size_text(bytes), size_text(memory_limit())),
				  errhint("Raise bayes.max_memory, or %s.", remedy));
}

static inline size_t
array_bytes(int64 n, size_t size)
{
	uint64 bytes;

	if (n < 0 || pg_mul_u64_overflow(n, size, &bytes) || bytes > MaxAllocHugeSize)
		too_large(errmsg("cannot allocate " INT64_FORMAT " elements", n));
	return bytes;
}

/* Copies bytes, or with no source zeroes them. */
void *
memory_fill(void *into, const void *from, size_t bytes)
{
	for (size_t done = 0; done < bytes; done += PART_BYTES)
	{
		if (done > 0)
			CHECK_FOR_INTERRUPTS();
		if (from != NULL)
			memcpy((char *) into + done, (const char *) from + done, Min(bytes - done, PART_BYTES));
		else
			memset((char *) into + done, 0, Min(bytes - done, PART_BYTES));
	}
	return into;
}

void *
memory_zeroed(MemoryContext context, int64 n, size_t size)
{
	size_t bytes = array_bytes(n, size);

	/* MemoryContextAllocZero clears a small array a word at a time, which is slower. */
	if (bytes <= PART_BYTES)
		return memset(MemoryContextAlloc(context, bytes), 0, bytes);
	return memory_fill(MemoryContextAllocHuge(context, bytes), NULL, bytes);
}

/* NULL is copied as NULL. */
void *
memory_copy(const void *from, int64 n, size_t size)
{
	size_t bytes = array_bytes(n, size);

	if (from == NULL)
		return NULL;
	return memory_fill(MemoryContextAllocHuge(CurrentMemoryContext, bytes), from, bytes);
}

void *
memory_grow(MemoryContext context, void *array, int64 *capacity, int64 n, size_t size)
{
	int64 wanted = Max(n, Max(2 * *capacity, LEAST_CAPACITY));
	void *grown = memory_zeroed(context, wanted, size);

	if (array != NULL)
	{
		memory_fill(grown, array, array_bytes(*capacity, size));
		pfree(array);
	}
	*capacity = wanted;
	return grown;
}

void
memory_free(void *array)
{
	if (array != NULL)
		pfree(array);
}

/* A context that starts small, since a query may hold one for each of thousands of groups. */
MemoryContext
memory_context(MemoryContext parent)
{
	return AllocSetContextCreate(parent, "bayes", ALLOCSET_START_SMALL_SIZES);
}
