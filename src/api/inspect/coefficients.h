/*
 * Returning a normal posterior as the columns mean, sd, lower and upper.
 */
#ifndef BAYES_COEFFICIENTS_H
#define BAYES_COEFFICIENTS_H

#include "api/convert/output.h"
#include "model/kinds/regression.h"

/* Half the width of the interval that option "level" asks for, in standard deviations. */
extern double reach_of(const Json *options);

extern void put_normal(Output *output, Normal normal, double reach);

#endif
