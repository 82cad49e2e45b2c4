/*
 * Each input's share of what a model explains; docs/explaining.md states the method.
 */
#ifndef BAYES_IMPORTANCE_H
#define BAYES_IMPORTANCE_H

#include "assess/game.h"
#include "model/model.h"

/* An input plays only if chance would seem to explain as much less often than this. */
#define CHANCE_LEVEL 0.025

/* Any figure may be NaN, for none. */
typedef struct Importance
{
	int var;
	double share;
	double lower;
	double upper;
	double direction;
	double base;

	/* In units of the game's variance, and at first only for an input that does not play. */
	double value;
	double variance; /* of the value, from sample to sample */
} Importance;

/* What a kind of model supplies. */
typedef struct Contest
{
	int n_inputs;
	Importance *inputs; /* with their directions and bases */
	const Game *game;	/* among the inputs that explain more than chance does */
	const int *players; /* the position of each among the inputs */
	double size;		/* the effective number of rows */

	/* For each player, the variance of its fitted effects from sample to sample; or NULL. */
	const double *doubts;
} Contest;

/* False for a regression with no more rows than coefficients, which model_importance refuses. */
extern bool importance_has_rows(const Model *model);

/* Largest first. If the model explains nothing, every share is 0. */
extern Importance *model_importance(const Model *model, double level, int *n);

/* importance_terms.c. "reach" is half the width of an interval, in standard deviations. */
extern Contest linear_contest(const Model *model, double reach);
extern bool linear_has_spare_rows(const Model *model);

/* importance_errors.c. The standard error of each player's share, and its degrees of freedom. */
extern double *share_errors(const Contest *contest, const double *values, double *freedom);

#endif
