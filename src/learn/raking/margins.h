/*
 * The population's margins, as bayes.rake takes them, matched to the states of the rows.
 */
#ifndef BAYES_MARGINS_H
#define BAYES_MARGINS_H

#include "model/model.h"

/* Group 0 is the gap, and the others are the margin's entries. */
typedef struct Margin
{
	const Variable *var;
	const Json *given;
	int n_groups;
	int *groups;	/* of the gap, and then of each state; two spellings can share one */
	double *wanted; /* each group's share of the whole weight */
} Margin;

/* Checks the form of the margins, and returns their common total. */
extern double margins_total(const Json *margins);

/* "weights" are the starting weights of the gap and then of each state. The gap keeps its share. */
extern Margin margin_match(const Variable *var, const Json *given, const double *weights);

#endif
