/*
 * Directed graphs, given as each vertex's list of parents.
 */
#ifndef BAYES_GRAPH_H
#define BAYES_GRAPH_H

#include "base/base.h"

typedef struct Parents
{
	int n;
	const int *list;
} Parents;

/* The vertices with parents first. A cycle is an error that spells it out with the names. */
extern int *graph_order(const Parents *parents, int n, const char *const *names);

#endif
