/*
 * How well a model predicts its classes.
 */
#ifndef BAYES_REPORT_PREDICTION_H
#define BAYES_REPORT_PREDICTION_H

#include "formats/report/section.h"

/* The classes of a model's training rows. */
typedef struct BaseRates
{
	double *shares; /* NaN if it has no rows */
	double *counts;
	bool *withheld;
	bool any_withheld;
} BaseRates;

extern bool predicts_classes(const Model *model);

/* Both need a categorical target. */
extern BaseRates base_rates(const Report *report, const Model *model);
extern void report_prediction(const Report *report, const Model *model);

#endif
