/*
 * Markov networks. The probability of a row is the product of the nodes' potentials, over the sum
 * of that product for all rows. Node v is the potential of variable v alone. Each further node is
 * that of a clique, whose members are its parents and then its variable.
 */
#ifndef BAYES_UNDIRECTED_H
#define BAYES_UNDIRECTED_H

#include "model/edges.h"

/* Members are numbered from 0 to n_parents. */
static inline int
clique_member(const Family *family, int index)
{
	return index < family->n_parents ? family->parents[index] : family->var;
}

/* For the node last added. Also scales it so that no cell exceeds one, as inference needs. */
extern void check_potential(const Model *model, ModelNode *node);

/* For a node that is to be read as a table. */
extern void refuse_potential(const Json *meta, const char *name);

extern Json *undirected_cliques(const Model *model);
extern Edge *undirected_edges(const Model *model, int *n);
extern bool *undirected_connected(const Model *model, const bool *sources, const bool *given);

#endif
