/*
 * How far the values of one variable lie from those that a model was learnt from.
 */
#ifndef BAYES_DRIFT_H
#define BAYES_DRIFT_H

#include "model/model.h"

#define DRIFT_EXAMPLES 5

/* All that the comparison needs of the model, so that a parallel worker need not pass that on. */
typedef struct Baseline
{
	const char *name;
	VarKind kind;
	int n_states;
	bool truncated;
	bool unused;
	double unknown; /* the share of training rows without a value, or NaN */
	double known;	/* the weight of those with one; if it is 0, so are the counts */
	double *counts; /* as in a Drift */
} Baseline;

typedef struct Drift
{
	MemoryContext context;
	const Variable *var; /* only where rows are read */
	Baseline then;
	bool has_column;
	double weight;
	double known;	/* the weight of the rows with a value, seen in training or not */
	double *counts; /* for each state or item; or the moments of a number */
	double unseen;
	int unseen_items; /* in the row being read */
	int n_examples;
	char *examples[DRIFT_EXAMPLES + 1]; /* the first in bytewise order */
} Drift;

extern Baseline baseline_of(const Model *model, const Variable *var);
extern int baseline_width(const Baseline *baseline); /* the number of counts */

extern void drift_init(Drift *drift, const Baseline *then); /* copies the baseline */
extern void drift_note_unseen(void *argument, Span label);	/* a Coder's hook, given the Drift */
extern void drift_add(Drift *drift, Value value, double weight);
extern void drift_merge(Drift *drift, const Drift *part); /* with the same baseline */

/* An object with a key for each column of bayes.drift that has a value, from "kind" on. */
extern Json *drift_describe(const Drift *drift);

#endif
