/*
 * Whether an outcome rises or falls with an input.
 */
#ifndef BAYES_TREND_H
#define BAYES_TREND_H

#include "model/logit/logit.h"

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
extern Levels levels_of_input(const Logit *logit, const Input *input, const Variable *var);

typedef struct ClassOrder
{
	double *ranks;	 /* of each class: its mid-rank over the rows, centred */
	double variance; /* of that */
} ClassOrder;

/* NULL if the classes have no order. If "as_listed", their order is that of the states. */
extern ClassOrder *class_order(const Variable *target, const double *weights, bool as_listed);

/*
 * Numbers may only name the classes of a logit model, as they do parties. This tells whether the
 * inputs show that the middle classes do not lie between the lowest and the highest.
 */
extern bool order_is_refuted(const Model *model);

/* "effects" are by state. Each has the sampling variance "unit" over its weight. */
extern Trend levels_trend(const Levels *levels, const double *effects, double unit);

/* How the class's rank moves with an input alone. A weight of "row" counts as one row. */
extern Trend class_trend(const Logit *logit, const Input *input, const Levels *levels,
						 const ClassOrder *order, double row);

/* 1, -1 or NaN, from the input's trend alone and that with the other inputs held fixed. */
extern double trend_direction(Trend alone, Trend held, double reach);

#endif
