/*
 * One node's distribution, prepared for taking logs quickly.
 */
#ifndef BAYES_DENSITY_H
#define BAYES_DENSITY_H

#include "math/random.h"
#include "model/model.h"

typedef struct Density
{
	const ModelNode *node;
	double *logs;	   /* for each parameter of a table or bag; log odds for a set */
	double *constants; /* for each configuration of any other kind than a table */
	int *certain;	   /* for each configuration of a set, the items that are always present */
} Density;

extern void density_init(Density *density, const ModelNode *node);
extern void density_refresh(Density *density); /* after the parameters change */

/* Prepares the densities of a model that will not change, for all its engines to share. */
extern void model_freeze(Model *model);

/* The row must know the node's variable and its Gaussian parents. */
extern double density_log(const Density *density, int config, const Value *row);
extern double set_log_absent(const Density *density, int config, const Bag *bag);

/* These need only the Gaussian parents, and only a draw is for bags. */
extern double node_mean(const ModelNode *node, int config, const Value *row);
extern double node_variance(const ModelNode *node, int config);
extern Value node_draw(const ModelNode *node, int config, const Value *row, Random *random);

#endif
