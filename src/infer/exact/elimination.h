/*
 * An order in which to sum variables out, chosen to keep the cliques small.
 */
#ifndef BAYES_ELIMINATION_H
#define BAYES_ELIMINATION_H

#include "base/base.h"

typedef struct Scope
{
	int n;
	const int *vars;
} Scope;

/* Fills "order" with all n variables, and returns the total number of cells in the cliques. */
extern double elimination_order(int n, const int *sizes, const Scope *scopes, int n_scopes,
								int *order);

#endif
