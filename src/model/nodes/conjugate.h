/*
 * Parameters integrated out under conjugate priors.
 */
#ifndef BAYES_CONJUGATE_H
#define BAYES_CONJUGATE_H

#include "model/model.h"

extern double dirichlet_evidence(const double *counts, int n, double alpha);
extern double node_log_evidence(const ModelNode *node, const Schema *schema, double alpha);
extern double best_prior_count(const Model *model, Prior prior);

extern bool node_allows_variational(const ModelNode *node);

/* The node must allow it, and have room for its offsets. */
extern void node_variational(ModelNode *node, const Schema *schema);

#endif
