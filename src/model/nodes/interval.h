/*
 * Credible intervals for a node's parameters, from its counts or, after EM, its variances.
 */
#ifndef BAYES_INTERVAL_H
#define BAYES_INTERVAL_H

#include "base/options.h"
#include "model/model.h"

/* The probability that an interval covers. */
extern const OptionSpec level_option[];

extern double node_trials(const ModelNode *node, int config);

/* After EM: the rows that would give a share this variance, where "weight" were expected. */
extern double share_effective_size(const Model *model, double share, double variance,
								   double weight);

/* Both are NaN for a table written by hand. */
extern Bounds probability_interval(const Model *model, const ModelNode *node, int config, int state,
								   double level);
extern Bounds mean_interval(const Model *model, const ModelNode *node, int config, double level);

#endif
