/*
 * What a regression says about the target of one row.
 */
#ifndef BAYES_FORECAST_H
#define BAYES_FORECAST_H

#include "model/kinds/regression.h"

/* The mean is NaN if the row lacks an input: a regression has no model of those. */
extern Normal forecast(const Regression *regression, const Value *row, bool with_noise);

/* The variance that a new observation adds to that of its mean. */
extern double forecast_noise(const Regression *regression, const Value *row);

/* The log density of the target given the inputs; NaN if the row lacks any of them. */
extern double forecast_log_density(const Regression *regression, const Value *row);

#endif
