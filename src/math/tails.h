/*
 * Upper tails of the distributions of test statistics.
 */
#ifndef BAYES_TAILS_H
#define BAYES_TAILS_H

#include "base/base.h"

/* Snedecor's F. With "below" infinite, it is chi-square over its degrees of freedom. */
extern double f_tail(double f, double above, double below);

#endif
