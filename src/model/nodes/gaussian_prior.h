/*
 * The operations of a Gaussian node that involve its conjugate prior; node.h describes each.
 */
#ifndef BAYES_GAUSSIAN_PRIOR_H
#define BAYES_GAUSSIAN_PRIOR_H

#include "model/nodes/node.h"

extern double gaussian_log_evidence(const ModelNode *node, const Schema *schema, double alpha);
extern void gaussian_variational(ModelNode *node, const Schema *schema);
extern double gaussian_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x,
									 double *gradient);

#endif
