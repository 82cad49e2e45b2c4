/*
 * A logistic regression under a sample design, which may be sampling weights alone.
 */
#ifndef BAYES_LOGISTIC_DESIGN_H
#define BAYES_LOGISTIC_DESIGN_H

#include "learn/logit/newton.h"
#include "model/kinds/logistic.h"

/*
 * Replaces the posterior covariance by the design's, and sets the degrees of freedom and the design
 * effects. The rest of "logistic" must be filled, and "newton" at the mode.
 */
extern void logistic_follow_design(Logistic *logistic, const Newton *newton, const Counts *counts);

#endif
