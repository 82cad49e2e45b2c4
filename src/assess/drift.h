/*
 * How far the values of one variable lie from those that a model was learnt from.
 */
#ifndef BAYES_DRIFT_H
#define BAYES_DRIFT_H

#include "model/model.h"

#define DRIFT_EXAMPLES 5

typedef struct Drift
{
	MemoryContext context;
	const Variable *var;
	double weight;
	double known;	/* the weight of the rows with a value, seen in training or not */
	double *counts; /* for each state or item; or the moments of a number */
	double unseen;
	int unseen_items; /* in the row being read */
	int n_examples;
	char *examples[DRIFT_EXAMPLES + 1]; /* the first in bytewise order */
} Drift;

extern void drift_init(Drift *drift, const Variable *var);
extern void drift_note_unseen(void *argument, Span label); /* a Coder's hook, given the Drift */
extern void drift_add(Drift *drift, Value value, double weight);

/* An object with a key for each column of bayes.drift that has a value. */
extern Json *drift_describe(const Drift *drift, const Model *model, bool has_column);

#endif
