/*
 * Bayesian linear regression; docs/regression.md states the priors. A model of kind "linear" keeps
 * its settings and the triangular factor of its rows in its meta. Its nodes hold only each
 * variable's margin.
 */
#ifndef BAYES_REGRESSION_H
#define BAYES_REGRESSION_H

#include "model/model.h"

typedef struct Regression
{
	const Model *model;
	const LeastSquares *squares;
	bool intercept;
	bool learns_precision;
	bool learns_noise;
	int p;			/* the terms, without the ones and the target */
	double *scales; /* coefficient j has the prior precision "precision" times scales[j]^2 */
	double *data;	/* the factor of the terms and the target; about their means if "intercept" */

	double freedom;		   /* the observations, less one for the intercept */
	double log_constant;   /* the part of the log evidence that no setting changes */
	double spread;		   /* the variance of the target, or 1 if it has none */
	double least_variance; /* of learnt noise, so that a perfect fit has a finite evidence */

	/* Set by regression_solve. */
	double precision;
	double variance;   /* of the noise; 1 if a column gives it */
	double *posterior; /* "data" with a row for each coefficient's prior */
	double *coefficients;

	/* Set by regression_under_design. Both matrices are of the intercept and the terms. */
	const double
		*white_covariance; /* of least squares, in coordinates where "data" is the identity */
	const double *posterior_spread; /* of the coefficients, in those where "posterior" is */
	double design_freedom;
} Regression;

typedef struct Normal
{
	double mean;
	double variance;
} Normal;

/* The options of every regression. */
#define COEFFICIENT_OPTIONS                                                                        \
	{"intercept", OPTION_BOOL, "false", .otherwise = true}, {"standardize", OPTION_BOOL, "true"},  \
	{                                                                                              \
		"prior_precision", OPTION_NUMBER, "1", 1e-100, 1e100                                       \
	}

/* The options that define the model, as opposed to its columns. */
extern const OptionSpec regression_options[];

/* regression.c */
extern int reference_state(const Variable *var); /* its first with rows */
extern double variance_or_one(const Variable *var);
extern Regression *regression_create(const Model *model, const LeastSquares *squares,
									 const Json *options);
extern void regression_solve(Regression *regression, double precision, double variance);
extern double regression_log_gain(const Regression *regression, int term, double pivot);
extern double regression_evidence(const Regression *regression, double variance, double squares,
								  double log_gain);
extern double regression_best_variance(const Regression *regression, double squares);

/* Half the width of an interval, in standard deviations. */
extern double regression_reach(const Regression *regression, double level);

/* Each overwrites x, which has a number for each term. */
extern Normal regression_contrast(const Regression *regression, double *x);
extern Normal regression_line(const Regression *regression, double *x);

/* regression_stored.c */
extern void least_squares_store(Json *meta, const Counts *counts);
extern void least_squares_load(Counts *counts, const Json *meta, const CountPlan *plan);
extern void regression_store_layers(Model *model, const LayerMoments *moments);
extern Counts *regression_counts(const Model *model);
extern Json *regression_given(const Model *model);
extern Regression *regression_of(const Model *model); /* of a loaded model */

#endif
