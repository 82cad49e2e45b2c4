/*
 * Ranking numbers.
 */
#ifndef BAYES_RANKING_H
#define BAYES_RANKING_H

#include "base/base.h"

/* The positions of the values, from the largest down. NaN comes last. */
extern int *largest_first(const double *values, int n);

#endif
