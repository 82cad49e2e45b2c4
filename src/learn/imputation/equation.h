/*
 * One column's regression on the others, as they are filled at the moment.
 */
#ifndef BAYES_EQUATION_H
#define BAYES_EQUATION_H

#include "learn/imputation/survey.h"

typedef struct Equation
{
	const Survey *survey;
	const SurveyItem *target;
	int32 *const *sources; /* see chain_run */
	const double *weights; /* of every row of the survey */

	/* The rows that answered, and then those to fill. */
	const int32 *rows;
	int n_donors;
	int n;
} Equation;

/*
 * A score for each of the equation's rows. For a number it is the predicted value. A nominal target
 * has one run of scores for each level: the log of its probability, plus a constant for the row.
 */
extern double *equation_scores(const Equation *equation);

#endif
