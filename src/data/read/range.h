/*
 * Evidence that a number lies in a range, written {"min": 30, "max": 50}.
 */
#ifndef BAYES_READ_RANGE_H
#define BAYES_READ_RANGE_H

#include "data/read/coder.h"

/* Its two ends, infinite where open; or NULL if the evidence is not a range. */
extern const double *range_of(const Variable *var, const Json *evidence);

/* The same range of a categorical variable, as soft evidence. */
extern const Json *states_in_range(const Coder *coder, const double *range);

#endif
