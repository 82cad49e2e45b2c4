/*
 * The result of raking. Its nodes are the margins that the raked weights give, and the column of
 * starting weights if there is one. A row's weight is its starting weight times a factor for its
 * state in each margin, kept within bounds.
 */
#ifndef BAYES_RAKING_H
#define BAYES_RAKING_H

#include "model/model.h"

/* The factor of a gap in a margin where the raked rows had none. */
#define NO_FACTOR (-1.0)

typedef struct Raking
{
	const Schema *schema;
	int start;		  /* the variable of starting weights, or -1 */
	bool frequencies; /* a row is that many people, each of whom starts at 1 */
	double low;		  /* the bounds of one person's weight */
	double high;
	double **factors; /* for each margin: that of its gap, and then each state's; else NULL */
} Raking;

/* With room for the factors, all in one array of the length that "n" receives. */
extern Raking *raking_create(const Schema *schema, const Json *meta, double **factors, int64 *n);

/* Both refuse a starting weight that is unknown or negative. The second can be NaN; see NO_FACTOR.
 */
extern double raking_start(const Raking *raking, const Value *row);
extern double raking_weight(const Raking *raking, const Value *row, double start);

#endif
