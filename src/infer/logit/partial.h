/*
 * A classifier's scores when some inputs are left out.
 */
#ifndef BAYES_PARTIAL_H
#define BAYES_PARTIAL_H

#include "model/logit/spread.h"

typedef struct Partial Partial;

/* The logit must have a spread. */
extern Partial *partial_create(const Logit *logit);

/*
 * On entry "parts" holds the credits of the inputs that are given, and "constant" the logit's own.
 * On return they add up to scores whose softmax is summed over the absent inputs.
 */
extern void partial_adjust(Partial *partial, const Value *row, const bool *absent, double *constant,
						   double *parts);

#endif
