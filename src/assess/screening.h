/*
 * Which players of a game explain more than chance does.
 */
#ifndef BAYES_SCREENING_H
#define BAYES_SCREENING_H

#include "assess/importance.h"

/*
 * Sets the contest's game and players from a game of all its inputs, which has "freedom". The
 * inputs that are left out get their value and variance.
 */
extern void screen_players(Contest *contest, const Game *all);

#endif
