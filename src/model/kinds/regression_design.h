/*
 * A regression under a sample design. Its estimates stay as they are, and their variance is that of
 * Binder (1983), or of the replicates' own estimates.
 */
#ifndef BAYES_REGRESSION_DESIGN_H
#define BAYES_REGRESSION_DESIGN_H

#include "model/kinds/regression.h"

/*
 * A copy whose contrasts and lines have the design's variance; itself if there is no design. It
 * refuses a stratum with one cluster, and gives a notice if it must approximate.
 */
extern const Regression *regression_under_design(const Regression *regression);

/*
 * From such a copy, a regression on independent rows that would tell as much about the terms as the
 * sample does. Its evidence serves to compare subsets, and for nothing else.
 */
extern const Regression *regression_discounted(const Regression *regression);

#endif
