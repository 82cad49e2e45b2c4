/*
 * Drawing rows from a directed model, parents first.
 */
#ifndef BAYES_FORWARD_H
#define BAYES_FORWARD_H

#include "model/model.h"

/* A model's parts, each with its nodes by variable and its variables parents first. */
typedef struct Ancestry
{
	const Model *model;
	int n_parts;
	ModelNode ***nodes;
	int **orders;
} Ancestry;

extern Ancestry *ancestry_create(const Model *model);

/*
 * Fills the row's gaps, each given its parents alone: those marked as needed, or with NULL all. In
 * a Markov network that ignores the cliques, so it is only a proposal, to be weighted by them.
 */
extern void draw_forward(const Ancestry *ancestry, const bool *needed, Random *random, Value *row);

#endif
