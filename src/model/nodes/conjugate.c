/*
 * Parameters integrated out under conjugate priors.
 *
 * Tables and bags have Dirichlet priors; gaussian_prior.c describes that of a Gaussian.
 */
#include "model/nodes/conjugate.h"

#include "math/special.h"

/* The range that "auto" searches. */
#define LEAST_ALPHA 1e-4
#define MOST_ALPHA 1e6

/* The log probability of draws with these counts, in one order, under a symmetric Dirichlet. */
double
dirichlet_evidence(const double *counts, int n, double alpha)
{
	double sum = -log_rising(n * alpha, sum_of(counts, n));

	for (int s = 0; s < n; s++)
		sum += log_rising(alpha, counts[s]);
	return sum;
}

/* The log marginal likelihood of the node's counts. NaN without a proper conjugate prior. */
double
node_log_evidence(const ModelNode *node, const Schema *schema, double alpha)
{
	if (variable_is_empty(schema->vars[node->family->var]))
		return 0;
	if (node->kind->log_evidence == NULL || node->variance > 0 ||
		(node->kind->has_probabilities && !(alpha > 0)))
		return NAN;
	return node->kind->log_evidence(node, schema, alpha);
}

static double
smoothed_evidence(const Model *model, const ModelNode *views, int n, Prior prior, double log_count)
{
	double sum = 0;

	prior.count = exp(log_count);
	for (int i = 0; i < n; i++)
		sum += node_log_evidence(&views[i], model->schema, prior_alpha(model, prior, &views[i]));
	return sum;
}

/*
 * The count that maximises the evidence of the smoothed tables (type II maximum likelihood). A grid
 * finds the highest hill, and is then refined around its top.
 */
double
best_prior_count(const Model *model, Prior prior)
{
	ModelNode *views = new_array(ModelNode, model->n_nodes);
	double step = log(MOST_ALPHA / LEAST_ALPHA) / 20;
	double best = 0;
	double highest;
	int n = 0;

	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->family->var != model->target &&
			model->nodes[i]->kind->has_probabilities)
			n += free_node(model, i, &views[n]);
	highest = smoothed_evidence(model, views, n, prior, best);
	for (int round = 0; round < 16; round++)
	{
		double centre = best;

		for (int i = round == 0 ? -8 : -1; i <= (round == 0 ? 12 : 1); i++)
		{
			double tried = fmax(fmin(centre + i * step, log(MOST_ALPHA)), log(LEAST_ALPHA));
			double evidence = i != 0 ? smoothed_evidence(model, views, n, prior, tried) : highest;

			/* A gain within rounding would let the order of the rows choose. */
			if (evidence > highest + 1e-12 * fabs(highest))
			{
				highest = evidence;
				best = tried;
			}
		}
		step /= 2;
	}
	return exp(best);
}

/*
 * Makes the node's density exp E[log density] under the posterior of its counts, as the variational
 * E step needs. That no longer sums to one; what the parameters cannot carry goes into the offsets.
 */
void
node_variational(ModelNode *node, const Schema *schema)
{
	Assert(node_allows_variational(node));
	node->kind->variational(node, schema);
}

bool
node_allows_variational(const ModelNode *node)
{
	return node->kind->variational != NULL && node->family->n_inputs == 0 && !(node->variance > 0);
}
