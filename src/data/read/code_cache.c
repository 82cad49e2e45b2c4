/*
 * Filling the cache of codes.
 */
#include "data/read/code_cache.h"

/* A small group is done before a cache would pay for its memory. */
#define MISSES_BEFORE_CACHING 16
/*
 * After this many misses, the column is taken to have too many labels for a cache without
 * collisions.
 */
#define MISSES_BEFORE_GIVING_UP 400
#define MIN_BITS 3
#define MAX_BITS 10
#define TRIES_PER_SIZE 8
#define GOLDEN UINT64CONST(0x9E3779B97F4A7C15)

#define EIGHT(byte) byte, byte, byte, byte, byte, byte, byte, byte
const unsigned char cache_key_mask[2 * CACHE_KEY_BYTES] = {EIGHT(0),	EIGHT(0),	 EIGHT(0),
														   EIGHT(0xFF), EIGHT(0xFF), EIGHT(0xFF)};

static CacheEntry no_entries[2];

void
cache_init(CodeCache *cache)
{
	*cache = (CodeCache){
		.entries = no_entries, .multiplier = GOLDEN, .shift = 63, .narrow = sizeof(uint64)};
}

void
cache_start_at_once(CodeCache *cache)
{
	cache->misses = MISSES_BEFORE_CACHING;
}

static bool
is_empty(const CacheEntry *entry)
{
	return cache_keys_equal(entry->key, (CacheKey){{0}});
}

/* Puts an entry in its place in the table, and returns whether that was empty. */
static bool
place_entry(CodeCache *cache, const CacheEntry *entry)
{
	CacheEntry *place = cache_place(cache, entry->key);
	bool alone = is_empty(place);

	*place = *entry;
	return alone;
}

/* Looks for a multiplier, and failing that a size, under which no two entries collide. */
static void
rebuild(CodeCache *cache, const CacheEntry *added, MemoryContext context)
{
	CodeCache old = *cache;
	int bits = Max(64 - old.shift, MIN_BITS);

	for (int attempt = 1;; attempt++)
	{
		bool apart = true;

		cache->shift = 64 - bits;
		cache->multiplier = (cache->multiplier * GOLDEN + 2) | 1;
		cache->entries = new_array_in(context, CacheEntry, 1 << bits);
		for (int i = 0; i < 1 << (64 - old.shift); i++)
			if (!is_empty(&old.entries[i]))
				apart &= place_entry(cache, &old.entries[i]);
		apart &= place_entry(cache, added);
		if (apart || bits == MAX_BITS)
			break;
		pfree(cache->entries);
		bits += attempt % TRIES_PER_SIZE == 0;
	}
	if (old.entries != no_entries)
		pfree(old.entries);
}

void
cache_remember(CodeCache *cache, CacheKey key, int32 code, MemoryContext context)
{
	CacheEntry entry = {key, code};
	CacheEntry *place = cache_place(cache, key);
	bool trying = cache->misses < MISSES_BEFORE_GIVING_UP;

	if (key.words[0] != 0 || key.words[1] != 0)
		cache->narrow = 0;
	cache->misses += trying;
	if (cache->misses < MISSES_BEFORE_CACHING)
		return;
	if (cache->entries == no_entries || (trying && !is_empty(place)))
		rebuild(cache, &entry, context);
	else
		*place = entry;
}
