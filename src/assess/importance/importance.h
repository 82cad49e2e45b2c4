/*
 * Each input's share of what a model explains; docs/explaining.md states the method.
 */
#ifndef BAYES_IMPORTANCE_H
#define BAYES_IMPORTANCE_H

#include "assess/importance/game.h"
#include "model/model.h"

/* Any figure may be NaN, for none. */
typedef struct Importance
{
	int var;
	double share;
	double lower;
	double upper;
	double direction;
	double base;

	/* What a sample design multiplies the sampling variances of its test and its value by. */
	double test_effect;
	double value_effect;

	/* In units of the game's variance, and at first only for an input that does not play. */
	double value;
	double variance;   /* of the value, from sample to sample */
	bool stands_apart; /* it does not play, but has a share by that value */
	bool understated;  /* that value leaves out what it has in common with other inputs */
} Importance;

/* What a kind of model supplies. */
typedef struct Contest
{
	int n_inputs;
	Importance *inputs; /* with their directions and bases */
	const Game *game;	/* among the inputs that explain more than chance does */
	const int *players; /* the position of each among the inputs */
	double size;		/* the effective number of rows */
	double freedom;		/* of a sample design; otherwise 0 */

	/* The part of what a classifier explains that comes from inputs without a share. */
	double unshared;
} Contest;

/* False for a regression with no more rows than coefficients, which model_importance refuses. */
extern bool importance_has_rows(const Model *model);

/* Largest first. If the model explains nothing, every share is 0. "unshared" is as in Contest. */
extern Importance *model_importance(const Model *model, double level, int *n, double *unshared);

/* With its base, and no share, interval or direction. */
extern Importance importance_of_input(const Model *model, int var);

/* terms.c, classes.c and scores.c. "level" is the probability of an interval. */
extern Contest linear_contest(const Model *model, double level);
extern bool linear_has_spare_rows(const Model *model);
extern Contest logistic_contest(const Model *model, double level);
extern bool logistic_has_spare_rows(const Model *model);
extern Contest classifier_contest(const Model *model, double level);

/*
 * errors.c, the one source of the players' intervals. The standard error of each player's share of
 * the game, and its degrees of freedom.
 */
extern double *share_errors(const Contest *contest, const double *values, double *freedom);

#endif
