/*
 * Whether an outcome rises or falls with an input.
 */
#ifndef BAYES_TREND_H
#define BAYES_TREND_H

#include "data/schema/variable.h"

typedef struct Trend
{
	double z;  /* the slope, in standard errors */
	bool bent; /* it both rises and falls, as in a U */
} Trend;

/* An input's states or bins that have rows, in rising order. */
typedef struct Levels
{
	int n;
	int *states;
	double *weights;
	double *contrast; /* the weights times the centred ranks */
} Levels;

/* "weights" has one for each state. There are no levels if the states have no order. */
extern Levels levels_of_states(const Variable *var, const double *weights);
extern Levels levels_in_order(const double *weights, int n);

/* "effects" are by state. Each has the sampling variance "unit" over its weight. */
extern Trend levels_trend(const Levels *levels, const double *effects, double unit);

/* 1, -1 or NaN, from the input's trend alone and that with the other inputs held fixed. */
extern double trend_direction(Trend alone, Trend held, double reach);

#endif
