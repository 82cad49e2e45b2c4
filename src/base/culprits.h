/*
 * The columns that share a fault, gathered so that one message names them all.
 */
#ifndef BAYES_CULPRITS_H
#define BAYES_CULPRITS_H

#include "base/dictionary.h"

/* Starts as {0}. */
typedef struct Culprits
{
	int n;
	int64 capacity;
	const char **names;
} Culprits;

/* True for the first, which a message may describe as its example. The name is not copied. */
extern bool culprits_add(Culprits *culprits, const char *name);

/*
 * Whether there are any, and the query has not yet given a message on this topic. So the groups of
 * a GROUP BY, or the folds of a validation, give one between them.
 */
extern bool culprits_are_new(const Culprits *culprits, Notices *notices, const char *topic);

/* As: column "a"; columns "a" and "b"; columns "a", "b", "c" and 37 more. */
extern char *culprits_text(const Culprits *culprits);

/* Every name, as a JSON array to paste into an option. */
extern char *culprits_json(const Culprits *culprits);

/* The word that agrees with culprits_text. */
static inline const char *
culprits_word(const Culprits *culprits, const char *one, const char *several)
{
	return culprits->n == 1 ? one : several;
}

#endif
