/*
 * From the label or number in a cell to a variable's value: unknowns, answer codes, bins and
 * states. Training and scoring share these rules, whatever form the row has.
 */
#ifndef BAYES_CODER_H
#define BAYES_CODER_H

#include "data/schema/matching.h"

#define UNSEEN_STATE (-2)

/* What becomes of a label that is not yet a state. */
typedef enum Unseen
{
	UNSEEN_ADDED,
	UNSEEN_UNKNOWN,
	UNSEEN_REFUSED
} Unseen;

typedef struct Coder
{
	Variable *var;
	Unseen unseen;
	bool marks_unseen; /* an unseen label gives UNSEEN_STATE, which the caller must replace */
	int max_states;
	MemoryContext context;
	Notices *notices; /* for ambiguous labels; may be NULL */
	Matcher *matcher; /* made for the first label that is spelt as no state */

	/* The labels looked up in scoring; see unmatched.c. */
	int64 matched;
	int64 unmatched;
	const char *first_unmatched;
	bool unmatched_vary;

	/* May be NULL. Hears of each label that is not a state, at least when it is first met. */
	void (*on_unseen)(void *argument, Span label);
	void *on_unseen_argument;
} Coder;

/* A bag being filled, item by item. */
typedef struct BagCoder
{
	Coder *coder;
	Bag *bag;
	bool answered;
	bool refused;
} BagCoder;

extern bool label_is_unknown(const Variable *var, Span label);
extern Value code_null(Coder *coder);
extern Value code_label(Coder *coder, Span label, bool is_number);
extern Value code_number(Coder *coder, double x);
extern void code_item(BagCoder *items, Span label, double amount);
extern Value code_bag(BagCoder *items);

/* To the coder of a sequence, each label or number is one step, and this is a step's value. */
extern Value code_gap(Coder *coder);
extern void add_step(Bag *steps, const Variable *var, Value step);

static inline bool
value_is_unseen(Value value, VarKind kind)
{
	return kind == VAR_CATEGORICAL && value.code == UNSEEN_STATE;
}

/* Whether the variable is read from numbers, not labels. */
static inline bool
coder_takes_numbers(const Coder *coder)
{
	return kind_is_number(step_kind(coder->var->kind)) || coder->var->cuts != NULL;
}

#endif
