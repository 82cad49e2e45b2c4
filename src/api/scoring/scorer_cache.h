/*
 * Where scorers are kept between rows.
 */
#ifndef BAYES_SCORER_CACHE_H
#define BAYES_SCORER_CACHE_H

#include "api/scoring/scorer.h"

/* The scorers of one place in a query. */
typedef struct ScorerCache ScorerCache;

/* What a function must remember of one model's rows even if the scorer is dropped. */
typedef struct Memo
{
	MemoryContext context;
	Span options_bytes;
	void *contents; /* NULL at first, and whenever the options have changed */
} Memo;

extern ScorerCache *scorer_cache_create(MemoryContext context);

/*
 * A new scorer is not yet bound to options. "unchanged" promises that the model is that of the
 * cache's previous call.
 */
extern Scorer *scorer_cache_get(ScorerCache *cache, Datum model, bool unchanged);

/* The scorer must be bound. */
extern Memo *scorer_memo(Scorer *scorer);

#endif
