/*
 * How a classifier did on the rows that its folds held out, for its report.
 */
#ifndef BAYES_PERFORMANCE_H
#define BAYES_PERFORMANCE_H

#include "base/json.h"
#include "learn/logit/held_out.h"

/* The meta's "held_out"; NULL if no row was. "copies" is as in folds_deal. */
extern Json *folds_performance(const Folds *folds, const double *copies, const double *base,
							   Blend blend);

#endif
