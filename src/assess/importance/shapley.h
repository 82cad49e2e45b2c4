/*
 * Shapley values: what each player adds to those before it, averaged over all orders.
 */
#ifndef BAYES_SHAPLEY_H
#define BAYES_SHAPLEY_H

#include "assess/importance/game.h"

/*
 * Exact if that takes no more than about "budget" multiplications, and otherwise from a sample of
 * orders. Games of one shape get the same sample.
 */
extern double *shapley_values(const Game *game, double budget);

/* The multiplications that it takes at the least, whatever the budget. */
extern double shapley_least_cost(const Game *game);

#endif
