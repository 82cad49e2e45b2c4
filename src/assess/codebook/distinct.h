/*
 * Distinct things and their counts, in bounded memory. Once there are too many, only those whose
 * hashes start with enough zero bits are kept (Gibbons 2001). So which are kept does not depend on
 * their order, and the count of each is exact.
 */
#ifndef BAYES_DISTINCT_H
#define BAYES_DISTINCT_H

#include "base/base.h"

typedef struct Kept
{
	uint64 hash;
	int64 count;
	double number; /* NaN unless it is one */
	char *bytes;   /* or NULL; freed if it is dropped */
	uint8 code;
	uint8 form;
	char status; /* for simplehash */
} Kept;

typedef struct Distinct
{
	struct kept_hash *table; /* NULL while empty */
	int level;				 /* one thing in 2^level is kept */
	int n;
} Distinct;

extern Kept *distinct_find(const Distinct *distinct, uint64 hash);

/* Adds a new thing with a count of 0, or returns NULL if it is not one to keep. */
extern Kept *distinct_add(Distinct *distinct, uint64 hash, int capacity, MemoryContext context);
extern Kept **distinct_list(const Distinct *distinct); /* in order of hash */

static inline double
distinct_estimate(const Distinct *distinct)
{
	return ldexp(distinct->n, distinct->level);
}

#endif
