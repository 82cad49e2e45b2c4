/*
 * Parameters integrated out under conjugate priors.
 */
#ifndef BAYES_CONJUGATE_H
#define BAYES_CONJUGATE_H

#include "model/model.h"

/* The prior of a Gaussian; see conjugate.c. */
#define PRIOR_SHAPE 0.5
#define PRIOR_ROWS 0.01

extern double column_mean(const Variable *var);
extern double column_variance(const Variable *var); /* 1 for a constant column */

extern double dirichlet_evidence(const double *counts, int n, double alpha);
extern double node_log_evidence(const ModelNode *node, const Schema *schema, double alpha);
extern double best_prior_count(const Model *model, Prior prior);

/* Not for proportions, known variances or Gaussian parents. The node must have its offsets. */
extern void node_variational(ModelNode *node, const Schema *schema);

#endif
