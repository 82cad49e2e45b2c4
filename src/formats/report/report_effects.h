/*
 * What each answer does to the chance of each class.
 */
#ifndef BAYES_REPORT_EFFECTS_H
#define BAYES_REPORT_EFFECTS_H

#include "formats/report/report_prediction.h"

/* A column with one answer, which a row either gives or leaves empty. */
static inline bool
is_tick_box(const Variable *var)
{
	return var->kind == VAR_CATEGORICAL && var->n_states == 2 && state_is_gap(var, 1);
}

/* For a model that bayes.effects takes. The first of "vars" matter most. */
extern void report_effects(const Report *report, const Model *model, const BaseRates *rates,
						   const int *vars, int n);

#endif
