/*
 * Remembers the code of a short cell by its raw bytes, so that most cells cost one multiplication
 * and one comparison. Each key has one place; a column with few labels gets a hash function under
 * which they do not collide.
 */
#ifndef BAYES_CODE_CACHE_H
#define BAYES_CODE_CACHE_H

#include "base/base.h"

#define CACHE_KEY_BYTES 24

/* The raw bytes of a cell. A real key is never all zero, which marks an empty place. */
typedef struct CacheKey
{
	uint64 words[3];
} CacheKey;

typedef struct CacheEntry
{
	CacheKey key;
	int32 code;
} CacheEntry;

typedef struct CodeCache
{
	CacheEntry *entries;
	uint64 multiplier;
	int shift;
	int misses;
	int narrow; /* the size of a word while every key fits in one; then 0 */
} CodeCache;

extern const unsigned char cache_key_mask[2 * CACHE_KEY_BYTES];

static inline CacheKey
cache_key_of_word(uint64 word)
{
	return (CacheKey){{1, 0, word}};
}

/*
 * Reads the CACHE_KEY_BYTES that end where the cell ends, and masks off those before it. Inside a
 * tuple they are always there, since its header is that long.
 */
static inline CacheKey
cache_key_of_bytes(const char *cell, int size)
{
	CacheKey key;

	for (size_t i = 0; i < lengthof(key.words); i++)
	{
		uint64 word;
		uint64 mask;

		memcpy(&word, cell + size - CACHE_KEY_BYTES + i * sizeof(word), sizeof(word));
		memcpy(&mask, cache_key_mask + size + i * sizeof(mask), sizeof(mask));
		key.words[i] = word & mask;
	}
	return key;
}

/* The key that cache_key_of_bytes would give, for a cell that fits in a word. */
static inline CacheKey
cache_key_of_few_bytes(const char *cell, int size)
{
	return (CacheKey){{0, 0, cache_key_of_bytes(cell, size).words[2]}};
}

static inline CacheEntry *
cache_place(const CodeCache *cache, CacheKey key)
{
	uint64 mixed = key.words[2] ^ (key.words[1] >> 11) ^ (key.words[0] >> 23);

	/*
	 * A short label lies in the top bytes, which multiplying would hardly mix, so they are folded
	 * down first.
	 */
	return &cache->entries[((mixed ^ (mixed >> 32)) * cache->multiplier) >> cache->shift];
}

static inline bool
cache_keys_equal(CacheKey a, CacheKey b)
{
	return ((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]) | (a.words[2] ^ b.words[2])) == 0;
}

extern void cache_init(CodeCache *cache);
extern void cache_start_at_once(CodeCache *cache);
extern void cache_remember(CodeCache *cache, CacheKey key, int32 code, MemoryContext context);

#endif
