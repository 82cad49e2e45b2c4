/*
 * The parameters of a logistic regression, and the columns of its design matrix.
 *
 * There is a column for the constant, for each number, and for each state but its variable's
 * reference. A number is centred and scaled, so that its units cannot spoil the arithmetic. Each
 * column has a parameter for each class but the first; in an ordinal model it has only one, and the
 * thresholds follow in place of the constant. All this follows from the variables' margins.
 */
#ifndef BAYES_PREDICTORS_H
#define BAYES_PREDICTORS_H

#include "model/logit/slots.h"

#define MAX_LOGISTIC_PARAMETERS 2000

typedef struct Predictors
{
	const Schema *schema;
	int target;
	const Slots *slots;
	bool intercept;

	int n_columns;
	int n_scores; /* the parameters of a column */
	int n_thresholds;
	int size; /* all parameters */

	/* For each input: its first state with rows; -1 for a number, and without an intercept. */
	int *references;

	/* For each slot. */
	int *columns;  /* -1 for a reference or a gap */
	double *means; /* of what multiplies its effect */
} Predictors;

/* The position of a slot's parameter for the first score. */
static inline int
slot_parameter(const Predictors *predictors, int slot)
{
	return predictors->columns[slot] * predictors->n_scores;
}

static inline int
first_threshold(const Predictors *predictors)
{
	return predictors->n_columns * predictors->n_scores;
}

/* Refuses variables that regression does not take, and too many parameters. */
extern Predictors *predictors_create(const Schema *schema, int target, bool intercept,
									 bool ordinal);

extern void predictors_effects(const Predictors *predictors, const double *parameters,
							   double *effects);

#endif
