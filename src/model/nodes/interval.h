/*
 * Credible intervals for a node's parameters, from its counts.
 */
#ifndef BAYES_INTERVAL_H
#define BAYES_INTERVAL_H

#include "base/options.h"
#include "model/model.h"

/* The probability that an interval covers. */
extern const OptionSpec level_option[];

extern double node_trials(const ModelNode *node, int config);

/* Both are NaN for a table written by hand. */
extern Bounds probability_interval(const Model *model, const ModelNode *node, int config, int state,
								   double level);
extern Bounds mean_interval(const Model *model, const ModelNode *node, int config, double level);

#endif
