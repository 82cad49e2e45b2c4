/*
 * What the sampling error of a latent class model does to a profile that is made with it (Bakk,
 * Oberski and Vermunt 2014). To first order it is independent of the profile's own error, even if
 * both come from the same rows.
 */
#ifndef BAYES_MODEL_ERROR_H
#define BAYES_MODEL_ERROR_H

#include "model/model.h"

/* The work is the square of this, times the number of items. */
#define MAX_ERRING_PARAMETERS 500

/* Independent sources of error, each with the effect of one standard deviation. */
typedef struct ModelError
{
	int n;
	double *shares; /* for each, the change in the k classes' shares */
	double *means;	/* for each, a k by k matrix that turns any k means into their change */
} ModelError;

/*
 * "shares" are those of the profile's rows, and "effect" is their design effect beyond Kish's. The
 * model's parameters are changed, if only slightly.
 */
extern ModelError model_error(Model *model, const double *shares, double effect);

#endif
