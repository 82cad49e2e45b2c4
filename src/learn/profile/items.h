/*
 * What a row's items say of its class, whatever the classes' sizes and the row's covariates are.
 */
#ifndef BAYES_ITEMS_H
#define BAYES_ITEMS_H

#include "infer/inference.h"

typedef struct Items
{
	Inference *inference;
	int k;
	bool *is_item; /* for each variable */
	Value *row;	   /* in which the others stay unknown */
	double *prior;
} Items;

extern Items *items_create(Inference *inference);
extern bool items_are_answered(const Items *items, const Value *row);

/*
 * Fills the items' likelihood in each class, scaled to sum to 1, and returns the log likelihood of
 * the items. That is minus infinity if no class allows the row.
 */
extern double items_likelihoods(Items *items, const Value *row, double *likelihoods);

#endif
