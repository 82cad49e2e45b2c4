/*
 * How well parameters fit counts.
 */
#include "model/model.h"

#include "math/moments.h"
#include "math/special.h"

/* How many consecutive configurations share a Gaussian's slopes and variance. */
int
pool_size(const Family *family, int pooled)
{
	int size = 1;

	for (int i = 1; family->kind == VAR_GAUSSIAN && i <= Min(pooled, family->n_given); i++)
		size *= family->sizes[family->n_given - i];
	return Max(size, 1);
}

double
block_log_likelihood(const Family *family, const double *counts, const double *params)
{
	int d = family->dimension;
	double sum = 0;

	if (family->kind == VAR_CATEGORICAL)
		for (int s = 0; s < family->width; s++)
			sum += x_log_y(counts[s], params[s]);
	else if (counts[0] == 0)
		return 0;
	else if (family->kind == VAR_GAUSSIAN)
		sum = -0.5 * (counts[0] * (LOG_TWO_PI + log(params[d])) +
					  moments_residual(counts, d, params[0], params + 1) / params[d]);
	else if (family->kind == VAR_BETA)
		sum = counts[0] * ((params[0] - 1) * counts[2] + (params[1] - 1) * counts[3] -
						   log_beta(params[0], params[1]));
	else
		for (int s = 1; s < family->width; s++)
		{
			sum += x_log_y(counts[s], params[s - 1]);
			if (family->kind == VAR_SET && params[s - 1] < 1)
				sum += (counts[0] - counts[s]) * log1p(-params[s - 1]);
		}
	return sum;
}

/* Of the node's own counts. For words it leaves out the multinomial coefficient. */
double
node_log_likelihood(const ModelNode *node)
{
	double sum = 0;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		sum += block_log_likelihood(node->family, family_block(node->family, config),
									node_block(node, config));
		if (node->offsets != NULL)
			sum += node->offsets[config] * family_weight(node->family, config);
	}
	return sum;
}

/* What smoothing adds to the objective that node_estimate maximises. */
double
node_log_prior(const ModelNode *node)
{
	double sum = 0;

	for (int64 i = 0; node->alpha > 0 && i < node_cells(node); i++)
	{
		double p = node->params[i];

		/* A tiny alpha can round a probability to 0 or 1. */
		sum += log(fmax(node->family->kind == VAR_SET ? p * (1 - p) : p, 1e-300));
	}
	return node->alpha * sum;
}

/* The number that are free to vary. */
double
node_parameters(const ModelNode *node)
{
	const Family *family = node->family;
	double configs = family->n_configs;

	if (family->kind == VAR_GAUSSIAN)
		return configs + configs / pool_size(family, node->pooled) *
							 ((node->variance == 0) + family->n_inputs);
	if (family->kind == VAR_BETA || family->kind == VAR_SET)
		return configs * node_width(node);
	return configs * Max(node_width(node) - 1, 0);
}

/* The largest log likelihood that any parameters give these counts. */
double
family_best_fit(Family *family, const Schema *schema, int pooled)
{
	ModelNode node = {.family = family, .pooled = pooled};
	double fit;

	node_estimate(&node, schema);
	fit = node_log_likelihood(&node);
	pfree(node.params);
	return fit;
}

/*
 * What one parent tells about the variable, given the other parents, in nats for each row counted:
 * their conditional mutual information.
 */
double
family_information(Family *family, const Schema *schema, int parent, int pooled)
{
	double total = family_total(family);
	int pooled_without = pooled;
	double gain;

	if (total == 0)
		return 0;
	for (int i = Max(family->n_given - pooled, 0); i < family->n_given; i++)
		pooled_without -= family->given[i] == parent;
	gain = family_best_fit(family, schema, pooled) -
		   family_best_fit(family_without(family, schema, parent), schema, pooled_without);
	return fmax(gain / total, 0);
}
