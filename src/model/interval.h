/*
 * 95% credible intervals for a node's parameters, from its counts.
 */
#ifndef BAYES_INTERVAL_H
#define BAYES_INTERVAL_H

#include "model/model.h"

/* NaN where there is none. */
typedef struct Bounds
{
	double lower;
	double upper;
} Bounds;

/* "weight" is family_weight for a table or set, and the total of the counts for words. */
extern Bounds probability_interval(const Model *model, const ModelNode *node, double count,
								   double weight);
extern Bounds mean_interval(const Model *model, const ModelNode *node, int config);

#endif
