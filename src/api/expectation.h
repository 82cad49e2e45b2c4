/*
 * The type bayes.expectation, in and out.
 */
#ifndef BAYES_API_EXPECTATION_H
#define BAYES_API_EXPECTATION_H

#include "api/values.h"
#include "learn/expectation.h"

extern Expectation *expectation_from_datum(Datum datum);

#endif
