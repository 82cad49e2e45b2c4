/*
 * From the target's posterior to one answer: the cheapest state, or a mean.
 */
#ifndef BAYES_DECISION_H
#define BAYES_DECISION_H

#include "model/model.h"

extern const OptionSpec costs_option[];
extern const OptionSpec values_option[];

/* By actual state and then predicted state; NULL without option "costs". */
extern double *decision_costs(const Variable *target, const Json *options);
extern int decide(const double *posterior, int n, const double *costs);

/* The number that each state stands for; NaN for one that is left out of a mean. */
extern double *state_values(const Variable *target, const Json *options);

/* Numbers in the states' order, with NaN for "(missing)"; NULL if they have no order. */
extern double *state_ranks(const Variable *var);
extern double posterior_mean(const double *posterior, int n, const double *values);

#endif
