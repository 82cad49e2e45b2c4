/*
 * One budget for a connection's decoded models and the work areas of their scorers.
 *
 * Each expression, and each partition's copy of it, has its own scorers; the models are shared,
 * through model_cache.c. Apart from the scorer in use and its model, all of them together stay
 * within bayes.max_memory: the scorers that were used longest ago are dropped, and give back their
 * models.
 */
#include "api/scoring/scorer_cache.h"

#include "api/scoring/model_cache.h"
#include "api/scoring/operations.h"
#include "common/hashfn.h"
#include "lib/ilist.h"

#define BUCKETS 1024

/* Past this many models in one place, a memo lasts only as long as its scorer. */
#define MOST_MEMOS 10000

/* How often one place decodes the model of its previous row again before the user is told. */
#define REPEATS_BEFORE_NOTICE 10

typedef struct Entry
{
	Scorer scorer;
	ScorerCache *cache;
	MemoryContext context;
	const CachedModel *cached;
	Span key; /* from model_key */
	uint32 hash;
	struct Entry *next; /* in its bucket */
	dlist_node in_recent;
	double bytes; /* of the context and those below it, when last measured */
	Memo *memo;
	MemoryContextCallback on_delete;
} Entry;

struct ScorerCache
{
	MemoryContext context;
	Notices *notices;
	Entry *last;
	uint32 last_hash;
	int64 repeats;
	Dictionary memo_keys;
	int64 memo_capacity;
	Memo **memos;
	Entry *buckets[BUCKETS];
};

/* The entries of all caches, the latest used first. */
static dlist_head recent = DLIST_STATIC_INIT(recent);
static double entry_bytes;

/* The only entry that can have grown since it was measured; or NULL. */
static Entry *in_use;

/* Whether the model cache has had to decode the model that is being compiled. */
static bool decoded;

ScorerCache *
scorer_cache_create(MemoryContext context)
{
	ScorerCache *cache = new_array_in(context, ScorerCache, 1);

	cache->context = context;
	cache->notices = notices_create(context);
	dictionary_init(&cache->memo_keys, context);
	return cache;
}

/* Runs when an entry's context is deleted, be it by "drop" or with its query. */
static void
forget(void *argument)
{
	Entry *entry = argument;

	dlist_delete(&entry->in_recent);
	entry_bytes -= entry->bytes;
	if (in_use == entry)
		in_use = NULL;
}

static void
drop(Entry *entry)
{
	Entry **link = &entry->cache->buckets[entry->hash % BUCKETS];

	while (*link != entry)
		link = &(*link)->next;
	*link = entry->next;
	if (entry->cache->last == entry)
		entry->cache->last = NULL;
	MemoryContextDelete(entry->context);
}

/*
 * Updates the memory that an entry holds. A query with two scoring calls comes here twice a row, so
 * the tree of memory contexts is walked only if it has more than the usual two.
 */
static inline void
measure(Entry *entry)
{
	MemoryContext binding = entry->scorer.binding;
	double bytes = (double) (binding->firstchild != NULL
								 ? MemoryContextMemAllocated(entry->context, true)
								 : entry->context->mem_allocated + binding->mem_allocated);

	entry_bytes += bytes - entry->bytes;
	entry->bytes = bytes;
}

/* Turns to another entry, or to none, and brings the rest within the budget. */
static void
turn_to(Entry *entry)
{
	double allowed = memory_limit();

	if (in_use != NULL)
		measure(in_use);
	in_use = entry;
	if (entry != NULL)
	{
		dlist_move_head(&recent, &entry->in_recent);
		allowed += entry->bytes + entry->cached->bytes;
	}
	while (entry_bytes + model_cache_bytes() > allowed && !dlist_is_empty(&recent))
	{
		Entry *oldest = dlist_tail_element(Entry, in_recent, &recent);

		if (oldest == entry)
			break;
		drop(oldest);
	}
}

static void
before_decoding(void)
{
	decoded = true;
	turn_to(NULL);
}

static Entry *
compile(ScorerCache *cache, Datum datum, Span key, uint32 hash)
{
	/* The entry's memory is this call's until it is complete, so an error leaves nothing behind. */
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Entry *entry = new_object(Entry);
	Scorer *scorer = &entry->scorer;

	entry->cache = cache;
	entry->context = context;
	entry->cached = model_cache_borrow(datum, before_decoding);
	entry->key = spans_equal(key, entry->cached->stored) ? entry->cached->stored : span_copy(key);
	entry->hash = hash;
	scorer->model = entry->cached->model;
	scorer->operations = operations_of(scorer->model);
	scorer->operations->compile(scorer);
	scorer->notices = cache->notices;
	scorer->binding = memory_context(context);
	MemoryContextSwitchTo(caller);

	MemoryContextSetParent(context, cache->context);
	entry->on_delete = (MemoryContextCallback){forget, entry};
	MemoryContextRegisterResetCallback(context, &entry->on_delete);
	dlist_push_head(&recent, &entry->in_recent);
	entry->next = cache->buckets[hash % BUCKETS];
	return cache->buckets[hash % BUCKETS] = entry;
}

static Entry *
find(ScorerCache *cache, Datum datum)
{
	Span key = model_key(datum);
	bool last_was_dropped = cache->last == NULL;
	uint32 hash;
	Entry *entry;

	if (cache->last != NULL && spans_equal(key, cache->last->key))
		return cache->last;
	hash = model_bytes_hash(key);
	for (entry = cache->buckets[hash % BUCKETS]; entry != NULL; entry = entry->next)
		if (entry->hash == hash && spans_equal(key, entry->key))
			return entry;

	decoded = false;
	entry = compile(cache, datum, key, hash);
	if (decoded && last_was_dropped && hash == cache->last_hash &&
		++cache->repeats == REPEATS_BEFORE_NOTICE)
		ereport(NOTICE, errmsg("the models of this query do not fit in bayes.max_memory together"),
				errdetail("They are being decoded again and again, which is slow."),
				errhint("Raise bayes.max_memory, or score with one model at a time."));
	return entry;
}

Scorer *
scorer_cache_get(ScorerCache *cache, Datum model, bool unchanged)
{
	if (!unchanged || cache->last == NULL)
	{
		cache->last = find(cache, model);
		cache->last_hash = cache->last->hash;
	}
	if (cache->last != in_use)
		turn_to(cache->last);
	return &cache->last->scorer;
}

static Memo *
memo_create(MemoryContext context)
{
	Memo *memo = new_array_in(context, Memo, 1);

	memo->context = memory_context(context);
	return memo;
}

/* The key can be as large as the model, so a memo is found by a hash of it. */
static Memo *
find_memo(const Entry *entry)
{
	ScorerCache *cache = entry->cache;
	Span key =
		span_of(psprintf(UINT64_FORMAT, hash_bytes_extended((const unsigned char *) entry->key.data,
															entry->key.length, 0)));
	int index = dictionary_find(&cache->memo_keys, key);

	if (index >= 0)
		return cache->memos[index];
	index = cache->memo_keys.n;
	if (index == MOST_MEMOS)
		return memo_create(entry->context);
	reserve_array(cache->context, Memo *, cache->memos, cache->memo_capacity, index + 1);
	cache->memos[index] = memo_create(cache->context);
	dictionary_add(&cache->memo_keys, key);
	return cache->memos[index];
}

Memo *
scorer_memo(Scorer *scorer)
{
	Entry *entry = (Entry *) scorer;
	Memo *memo = entry->memo != NULL ? entry->memo : find_memo(entry);

	entry->memo = memo;
	if (memo->contents == NULL || !spans_equal(memo->options_bytes, scorer->options_bytes))
	{
		MemoryContext caller = MemoryContextSwitchTo(memo->context);

		memo->contents = NULL;
		MemoryContextReset(memo->context);
		memo->options_bytes = span_copy(scorer->options_bytes);
		MemoryContextSwitchTo(caller);
	}
	return memo;
}
