/*
 * Fitting a logistic regression by Newton's method, and Laplace's approximation to its posterior.
 * docs/regression.md states the priors.
 *
 * Every call starts from the present parameters, so a second fit to similar rows is quick. Vectors
 * and matrices are over the parameters, in the order of predictors.h.
 */
#ifndef BAYES_NEWTON_H
#define BAYES_NEWTON_H

#include "learn/logit/newton_rows.h"

typedef struct Newton
{
	const Predictors *predictors;
	double *classes;  /* the weight of each */
	double *prior;	  /* the prior's precision matrix, when "precision" is 1 */
	double log_prior; /* the log density of that prior at zero */
	double precision;
	double *parameters;

	PageReader read;
	void *source;

	/* At those parameters. */
	NewtonSums sums;	   /* without the prior */
	double log_likelihood; /* of the real rows alone */
	double *factor;		   /* Cholesky's, of the posterior's precision matrix */
	double *step;		   /* the next */
} Newton;

/*
 * Starts at the base rates of these weights of the classes. Sampling weights must be rescaled as in
 * finished counts.
 */
extern Newton *newton_create(const Predictors *predictors, const double *classes, bool standardize);

/* The rows of later calls. */
extern void newton_use(Newton *newton, PageReader read, void *source);

/* Finds the posterior mode under this precision. */
extern void newton_fit(Newton *newton, double precision);

/* These follow a fit. */
extern double *newton_covariance(const Newton *newton);
extern double newton_log_evidence(const Newton *newton);

/* The evidence if it takes "effect" rows to tell what one would. It fits again, to those terms. */
extern double newton_discounted_evidence(Newton *newton, double effect);

/* The variable that most helps to separate the classes, or -1 if the likelihood has a maximum. */
extern int newton_separator(const Newton *newton);

#endif
