/*
 * How options name columns: exactly, or by a pattern in which * stands for any characters.
 */
#ifndef BAYES_NAMING_H
#define BAYES_NAMING_H

#include "base/dictionary.h"
#include "base/json.h"

#define RANK_EXACT INT_MAX

/* What an option says of one column. */
typedef struct Match
{
	int rank;		   /* 0 for nothing; higher for a pattern that spells out more; or RANK_EXACT */
	const Json *value; /* under the key that matched, in an object */
} Match;

typedef struct Pattern
{
	const char *option;
	const char *text;
	Match match;
	bool is_name; /* a column is called just this, so it matches no other */
} Pattern;

typedef struct Naming
{
	const Json *options;
	int n_patterns;
	int64 capacity;
	Pattern *patterns;
} Naming;

/* The options whose items, or keys, name columns. It ends with NULL. */
extern const char *const naming_options[];

extern int naming_count(const Json *options, const char *option);
extern const char *naming_entry(const Json *options, const char *option, int index);
extern bool name_is_pattern(const char *name);
extern bool pattern_matches(const char *pattern, const char *name);
extern bool pattern_matches_any(const char *pattern, const Dictionary *names);

extern Naming *naming_create(const Json *options);
extern void naming_settle(Naming *naming, const Dictionary *columns);
extern void naming_meet_key(Naming *naming, const char *key, const Dictionary *earlier);
extern void naming_require_matches(const Naming *naming, const Dictionary *columns);
extern Match naming_match(const Naming *naming, const char *option, const char *name);
extern bool naming_is_pattern(const Naming *naming, const char *entry);

#endif
