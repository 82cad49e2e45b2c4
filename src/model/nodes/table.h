/*
 * The operations of a table that bags and ordinal nodes share; node.h describes each.
 */
#ifndef BAYES_TABLE_H
#define BAYES_TABLE_H

#include "model/nodes/node.h"

extern int table_width(const Family *family);
extern double table_n_free(const ModelNode *node);
extern void table_check(const ModelNode *node, const double *params, const char *owner);
extern void table_estimate(ModelNode *node, const Schema *schema);
extern double table_log_likelihood(const ModelNode *node, int config, const double *params);
extern double table_log_prior(const ModelNode *node);
extern void table_scatter(const ModelNode *node, double *params, double spread, Random *random);
extern double table_log_evidence(const ModelNode *node, const Schema *schema, double alpha);
extern void table_variational(ModelNode *node, const Schema *schema);
extern void table_prepare(Density *density);
extern double table_log_density(const Density *density, int config, const Value *row);
extern Value table_draw(const ModelNode *node, int config, const Value *row, Random *random);
extern void table_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put,
								 void *argument);
extern void table_to_coordinates(const ModelNode *node, const Schema *schema, double *x);
extern void table_from_coordinates(ModelNode *node, const Schema *schema, const double *x);
extern void table_gradient(const ModelNode *node, const Schema *schema, const double *x,
						   double *gradient);
extern double table_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x,
								  double *gradient);
extern double table_laplace_step(double x, double step);
extern double table_laplace_slope(double x);

#endif
