/*
 * An average of whole models of the same variables, each with a weight. Its own schema lists those
 * variables, and it has no nodes of its own.
 */
#ifndef BAYES_AVERAGE_H
#define BAYES_AVERAGE_H

#include "model/model.h"

extern Model *average_create(Model **members, const double *weights, int n);

#endif
