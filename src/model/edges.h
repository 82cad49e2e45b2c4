/*
 * A model's edges, weighted by what each parent tells about its child given the other parents, or
 * by their bootstrap strengths if the model has them.
 */
#ifndef BAYES_EDGES_H
#define BAYES_EDGES_H

#include "model/model.h"

typedef struct Edge
{
	int parent;
	int child;
	double weight;
} Edge;

/* With a network for each class, "part" picks one, or is -1 for all of them together. */
extern Edge *model_edges(const Model *model, int part, int *n);

#endif
