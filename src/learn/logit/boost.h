/*
 * Gradient boosting (Friedman 2001) from the additive model, for what inputs do together.
 */
#ifndef BAYES_BOOST_H
#define BAYES_BOOST_H

#include "learn/logit/features.h"
#include "learn/logit/held_out.h"

/*
 * Boosts each fold's scores of all the rows, which it overwrites, and sets the fold's "boosted".
 * Returns the trees of all the folds, whose values are to be divided by their number.
 */
extern Forest *boost(const Features *features, const SlotRows *rows, const Folds *folds,
					 double *const *scores, uint64 seed);

#endif
