/*
 * Strings numbered in order of arrival.
 */
#ifndef BAYES_DICTIONARY_H
#define BAYES_DICTIONARY_H

#include "base/base.h"

/* Bytes that need not end with a zero. */
typedef struct Span
{
	const char *data;
	int length;
} Span;

typedef struct Dictionary
{
	MemoryContext context;
	int n;
	int64 capacity;
	const char **words;
	struct words_hash *index; /* NULL while a scan is as quick */
	double bytes;
} Dictionary;

static inline Span
span_of(const char *string)
{
	return (Span){string, (int) strlen(string)};
}

static inline char *
span_string(Span span)
{
	return pnstrdup(span.data, span.length);
}

static inline bool
span_is(Span span, const char *string)
{
	int i = 0;

	/* Labels are short, and most differ at once, so a call of strncmp would be most of the cost. */
	while (i < span.length && string[i] == span.data[i] && string[i] != '\0')
		i++;
	return i == span.length && string[i] == '\0';
}

static inline bool
spans_equal(Span a, Span b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline Span
span_copy(Span span)
{
	return (Span){copy_array(char, span.data, span.length), span.length};
}

extern void dictionary_init(Dictionary *dictionary, MemoryContext context);
extern int dictionary_find(const Dictionary *dictionary, Span word); /* -1 if absent */
extern int dictionary_add(Dictionary *dictionary, Span word);		 /* the word must be new */
extern void dictionary_drop_index(Dictionary *dictionary); /* saves memory; searches become scans */

/* Warnings already given in this query, so that each is given once. NULL gives none. */
typedef struct Notices
{
	Dictionary topics;
	bool are_withheld; /* they are only listed */
} Notices;

extern Notices *notices_create(MemoryContext context);
extern bool notice_is_new(Notices *notices, const char *topic, const char *name);

#endif
