/*
 * The words that a variable is shown with: its question, and a label for each code. They never
 * affect how a cell is read.
 */
#ifndef BAYES_WORDING_H
#define BAYES_WORDING_H

#include "base/dictionary.h"
#include "base/json.h"

typedef struct Wording
{
	const char *label; /* or NULL */
	Dictionary codes;  /* as given; some may be no state, such as a refusal's */
	int64 capacity;
	const char **code_labels;
} Wording;

/*
 * Each of these makes the wording in "context" if need be, and copies the text. Where there are two
 * labels for one thing, the bytewise first is kept, so the order of merging does not matter.
 */
extern void wording_add_label(Wording **wording, MemoryContext context, const char *label);
extern void wording_add_codes(Wording **wording, MemoryContext context, const Json *labels);
extern void wording_add_all(Wording **wording, MemoryContext context, const Wording *from);

extern bool is_object_of_strings(const Json *json);
extern void wording_store(const Wording *wording, Json *meta);

#endif
