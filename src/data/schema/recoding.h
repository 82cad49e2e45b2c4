/*
 * Translation between two schemas. Counting numbers states as they arrive; results number them in
 * order; and merging renumbers one side's as the other's.
 */
#ifndef BAYES_RECODING_H
#define BAYES_RECODING_H

#include "data/design/design.h"
#include "data/schema/variable.h"

/*
 * A function that accepts a NULL Recoding takes it to mean that every variable and state keeps its
 * number.
 */
typedef struct Recoding
{
	const Schema *from;
	const Schema *to;
	int *vars;
	int **states;			/* UNKNOWN for a dropped word */
	const LayerMap *layers; /* under a sample design; otherwise NULL */
} Recoding;

extern Recoding *recoding_sorted(const Schema *from, double *const *word_counts, int max_words);
extern Recoding *recoding_into(const Schema *from, Schema *to);
extern bool variables_code_alike(const Variable *a, const Variable *b);
extern void recode_row(const Recoding *recoding, const Value *from, Value *to);

static inline int
recoded_state(const Recoding *recoding, int var, int state)
{
	if (recoding == NULL)
		return state;
	return state < recoding->from->vars[var]->n_states ? recoding->states[var][state] : UNKNOWN;
}

#endif
