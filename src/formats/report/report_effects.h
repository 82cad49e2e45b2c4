/*
 * What each answer does to the chance of each class.
 */
#ifndef BAYES_REPORT_EFFECTS_H
#define BAYES_REPORT_EFFECTS_H

#include "formats/report/report_prediction.h"

/* For a model that bayes.effects takes. The first of "vars" matter most. */
extern void report_effects(const Report *report, const Model *model, const BaseRates *rates,
						   const int *vars, int n);

#endif
