/*
 * Measuring a fitted classifier's spread on its rows.
 */
#ifndef BAYES_MEASURE_H
#define BAYES_MEASURE_H

#include "data/rows/dataset.h"
#include "model/logit/spread.h"

/* The rows must be among those that the logit has counted, with the same weights. */
extern Spread *spread_measure(const Logit *logit, Dataset *dataset, int target,
							  Weighting weighting);

#endif
