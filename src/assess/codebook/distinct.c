/*
 * Distinct things and their counts, in bounded memory.
 */
#include "assess/codebook/distinct.h"

#define SH_PREFIX kept
#define SH_ELEMENT_TYPE Kept
#define SH_KEY_TYPE uint64
#define SH_KEY hash
#define SH_HASH_KEY(table, key) ((uint32) (key))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static bool
is_sampled(const Distinct *distinct, uint64 hash)
{
	return distinct->level == 0 || hash >> (64 - distinct->level) == 0;
}

Kept *
distinct_find(const Distinct *distinct, uint64 hash)
{
	return distinct->n > 0 && is_sampled(distinct, hash) ? kept_lookup(distinct->table, hash)
														 : NULL;
}

static void
halve(Distinct *distinct)
{
	kept_iterator iterator;
	Kept *kept;

	distinct->level++;
	kept_start_iterate(distinct->table, &iterator);
	while ((kept = kept_iterate(distinct->table, &iterator)) != NULL)
		if (!is_sampled(distinct, kept->hash))
		{
			memory_free(kept->bytes);
			kept_delete_item(distinct->table, kept);
			distinct->n--;
		}
}

Kept *
distinct_add(Distinct *distinct, uint64 hash, int capacity, MemoryContext context)
{
	Kept *kept;
	bool found;

	while (is_sampled(distinct, hash) && distinct->n == capacity)
		halve(distinct);
	if (!is_sampled(distinct, hash))
		return NULL;
	if (distinct->table == NULL)
		distinct->table = kept_create(context, 8, NULL);
	kept = kept_insert(distinct->table, hash, &found);
	*kept = (Kept){.hash = hash, .number = NAN, .status = kept->status};
	distinct->n++;
	return kept;
}

static int
compare_hashes(const void *a, const void *b)
{
	uint64 x = (*(Kept *const *) a)->hash;
	uint64 y = (*(Kept *const *) b)->hash;

	return (x > y) - (x < y);
}

Kept **
distinct_list(const Distinct *distinct)
{
	Kept **list = new_array(Kept *, distinct->n);
	kept_iterator iterator;

	if (distinct->n == 0)
		return list;
	kept_start_iterate(distinct->table, &iterator);
	for (int i = 0; i < distinct->n; i++)
		list[i] = kept_iterate(distinct->table, &iterator);
	qsort(list, distinct->n, sizeof(Kept *), compare_hashes);
	return list;
}
