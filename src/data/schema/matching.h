/*
 * The state that a label plainly means, when it is spelt as none of them.
 */
#ifndef BAYES_MATCHING_H
#define BAYES_MATCHING_H

#include "data/schema/variable.h"

/* Each is UNKNOWN if there is none. A label with a rival is ambiguous, and matches neither. */
typedef struct StateMatch
{
	int state;
	int rival;
} StateMatch;

typedef struct Matcher Matcher;

/* The variable must gain no states afterwards. */
extern Matcher *matcher_create(const Variable *var, MemoryContext context);
extern StateMatch matcher_find(const Matcher *matcher, Span label);

/* Reports a label that has no one state, as an error or a warning. */
extern void match_report(const Variable *var, const char *label, StateMatch match, int level);

#endif
