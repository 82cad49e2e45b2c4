/*
 * Credible intervals for a node's parameters, from its counts.
 */
#ifndef BAYES_INTERVAL_H
#define BAYES_INTERVAL_H

#include "base/options.h"
#include "model/model.h"

/* The probability that an interval covers. */
#define DEFAULT_LEVEL 0.95
extern const OptionSpec level_option[];

/* NaN where there is none. */
typedef struct Bounds
{
	double lower;
	double upper;
} Bounds;

/* "weight" is family_weight for a table or set, and the total of the counts for words. */
extern Bounds probability_interval(const Model *model, const ModelNode *node, double count,
								   double weight, double level);
extern Bounds mean_interval(const Model *model, const ModelNode *node, int config, double level);

#endif
