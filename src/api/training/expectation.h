/*
 * The type bayes.expectation, in and out.
 */
#ifndef BAYES_API_EXPECTATION_H
#define BAYES_API_EXPECTATION_H

#include "api/convert/values.h"
#include "learn/em/expectation.h"

extern Expectation *expectation_from_datum(Datum datum);

#endif
