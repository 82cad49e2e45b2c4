/*
 * The design effects of a linear model's inputs.
 */
#ifndef BAYES_TERM_EFFECTS_H
#define BAYES_TERM_EFFECTS_H

#include "assess/importance/importance.h"
#include "model/kinds/regression.h"

/*
 * Sets the effects of the contest's inputs, which are the players of "all", and its degrees of
 * freedom. The regression comes from regression_under_design.
 */
extern void set_term_effects(Contest *contest, const Game *all, const Regression *regression);

#endif
