/*
 * A logistic regression: a logit without trees, and the posterior covariance of its parameters. Its
 * nodes hold only each variable's margin.
 */
#ifndef BAYES_LOGISTIC_H
#define BAYES_LOGISTIC_H

#include "model/kinds/regression.h"
#include "model/logit/logit.h"
#include "model/logit/predictors.h"

/*
 * The model's "own". It begins with its Logit, so it is scored as one. Once loaded, the Logit has
 * each input's effects centred on their mean over the rows, so an input that is not given counts as
 * average.
 */
typedef struct Logistic
{
	Logit logit;
	const Predictors *predictors;
	const double *parameters;

	/* Whole matrices. */
	const double *covariance; /* of the parameters */
	const double *design;	  /* the weighted covariance of the design's columns over the rows */

	double *class_covariances; /* of each column with the indicator of each class */
	double *bases;			   /* for each slot, the number of rows that fill it */

	/* Under a sample design, which then gives the covariance. Otherwise infinite, and NULL. */
	double freedom;
	double *design_effects; /* of the target, and then of each input's association with it */
} Logistic;

static inline double
logistic_target_effect(const Logistic *logistic)
{
	return logistic->design_effects != NULL ? logistic->design_effects[0] : 1;
}

/* The options that define the model, as opposed to its columns. */
extern const OptionSpec logistic_options[];

/* "settings" are the learner's options, or the meta of its model. */
extern Predictors *logistic_predictors(const Model *model, const Json *settings);

extern void logistic_store(Model *model, const Logistic *logistic);

/* The weighted covariance, over the rows, of what multiplies the effects in two slots. */
extern double logistic_slot_covariance(const Logistic *logistic, int a, int b);

/* The posterior of a weighted sum of the parameters. Its variance is NaN if the design has none. */
extern Normal logistic_contrast(const Logistic *logistic, const double *weights);

/* Half the width of an interval, in standard deviations. */
extern double logistic_reach(const Logistic *logistic, double level);

#endif
