/*
 * Which players of a game explain more than chance does.
 */
#ifndef BAYES_SCREENING_H
#define BAYES_SCREENING_H

#include "assess/importance/importance.h"

/*
 * Sets the contest's game and players from a game that has "freedom". Those that are left out get
 * their value and variance. "inputs" has the position of each player; NULL if every input is one.
 */
extern void screen_players(Contest *contest, const Game *all, const int *inputs);

/* The largest probability that passes among these, once some have passed. NaN never does. */
extern double passing_level(const double *chances, int n, int n_passed, int n_inputs);

#endif
