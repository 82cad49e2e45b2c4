/*
 * Parameters integrated out under conjugate priors.
 *
 * Tables, words and sets have Dirichlet priors. A Gaussian has a normal-inverse-gamma prior scaled
 * to its column, with mean m and variance s^2: the variance is InvGamma(1/2, s^2 / 2), which is
 * worth one row; and given the variance, the mean at the parents' means is normal about m, and each
 * slope on a standardised parent about 0, both worth a hundredth of a row.
 */
#include "model/nodes/conjugate.h"

#include "math/moments.h"
#include "math/special.h"
#include "math/triangle.h"

/* The range that "auto" searches. */
#define LEAST_ALPHA 1e-4
#define MOST_ALPHA 1e6

/* The posterior of a variance shared by a pool of configurations. */
typedef struct GaussianPosterior
{
	double shape;
	double rate;
	double log_evidence;
} GaussianPosterior;

/* lgamma(a + n) - lgamma(a), without cancellation when a is large. */
static double
log_rising(double a, double n)
{
	return n > 0 ? lgamma(n) - log_beta(a, n) : 0;
}

/* The log probability of one sequence with these counts, under a symmetric Dirichlet. */
double
dirichlet_evidence(const double *counts, int n, double alpha)
{
	double sum = -log_rising(n * alpha, sum_of(counts, n));

	for (int s = 0; s < n; s++)
		sum += log_rising(alpha, counts[s]);
	return sum;
}

double
column_variance(const Variable *var)
{
	return var->margin != NULL && var->margin[2] > 0 ? fmax(var->margin[2] / var->margin[0], 1e-250)
													 : 1;
}

double
column_mean(const Variable *var)
{
	return var->margin != NULL ? var->margin[1] : 0;
}

static GaussianPosterior
gaussian_posterior(const ModelNode *node, const Schema *schema, int first, double prior_rows)
{
	const Family *family = node->family;
	int d = family->dimension;
	const Variable *vars[MAX_MOMENTS];
	double *scatter = new_array(double, (int64) d *d);
	double prior_rate = PRIOR_SHAPE * column_variance(schema->vars[family->var]);
	GaussianPosterior posterior = {PRIOR_SHAPE, prior_rate};
	double weight = 0;
	double residual;

	/* The variable itself goes last, so that Cholesky's last pivot is its residual. */
	for (int i = 0; i < d; i++)
	{
		vars[i] = schema->vars[i < d - 1 ? family->inputs[i] : family->var];
		scatter[i * d + i] = i < d - 1 ? prior_rows * column_variance(vars[i]) : 2 * prior_rate;
		posterior.log_evidence += i < d - 1 ? 0.5 * log(scatter[i * d + i]) : 0;
	}
	for (int config = first; config < first + pool_size(family, node->pooled); config++)
	{
		const double *block = family_block(family, config);
		double kept = prior_rows / (prior_rows + block[0]);

		weight += block[0];
		posterior.log_evidence += 0.5 * log(kept);
		for (int i = 0; i < d; i++)
			for (int j = 0; j < d; j++)
				scatter[i * d + j] += block[moments_product(d, (i + 1) % d, (j + 1) % d)] +
									  block[0] * kept *
										  (block[1 + (i + 1) % d] - column_mean(vars[i])) *
										  (block[1 + (j + 1) % d] - column_mean(vars[j]));
	}

	if (!triangle_factor(scatter, d, 0))
		return (GaussianPosterior){NAN, NAN, NAN};
	for (int i = 0; i < d - 1; i++)
		posterior.log_evidence -= log(scatter[i * d + i]);
	residual = scatter[d * d - 1];
	posterior.shape += weight / 2;
	posterior.rate = residual * residual / 2;
	posterior.log_evidence += PRIOR_SHAPE * log(prior_rate) -
							  posterior.shape * log(posterior.rate) +
							  log_rising(PRIOR_SHAPE, weight / 2) - weight / 2 * LOG_TWO_PI;
	pfree(scatter);
	return posterior;
}

/*
 * Of the node's counts. NaN without a proper conjugate prior. For a Gaussian, an alpha above 0 is
 * the rows that the prior of a mean or slope is worth.
 */
double
node_log_evidence(const ModelNode *node, const Schema *schema, double alpha)
{
	const Family *family = node->family;
	int n = node_width(node);
	double sum = 0;

	if (variable_is_empty(schema->vars[family->var]))
		return 0;
	if (family->kind == VAR_BETA || node->variance > 0 ||
		(family->kind != VAR_GAUSSIAN && !(alpha > 0)))
		return NAN;
	for (int config = 0; config < family->n_configs; config += pool_size(family, node->pooled))
	{
		const double *counts = family_block(family, config);

		CHECK_FOR_INTERRUPTS();
		if (family->kind == VAR_GAUSSIAN)
			sum += gaussian_posterior(node, schema, config, alpha > 0 ? alpha : PRIOR_ROWS)
					   .log_evidence;
		else if (family->kind != VAR_SET)
			sum += dirichlet_evidence(counts + (family->kind == VAR_WORDS), n, alpha);
		for (int s = 0; family->kind == VAR_SET && s < n; s++)
			sum += dirichlet_evidence((double[]){counts[1 + s], fmax(counts[0] - counts[1 + s], 0)},
									  2, alpha);
	}
	return sum;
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
			!kind_is_number(model->nodes[i]->family->kind))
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

static void
variational_gaussians(ModelNode *node, const Schema *schema, int first)
{
	GaussianPosterior posterior = gaussian_posterior(node, schema, first, PRIOR_ROWS);
	double prior_mean = column_mean(schema->vars[node->family->var]);

	for (int config = first; config < first + pool_size(node->family, node->pooled); config++)
	{
		const double *block = family_block(node->family, config);
		double rows = PRIOR_ROWS + block[0];

		node_block(node, config)[0] = prior_mean + block[0] / rows * (block[1] - prior_mean);
		node_block(node, config)[1] = posterior.rate / posterior.shape;
		node->offsets[config] = 0.5 * (digamma(posterior.shape) - log(posterior.shape) - 1 / rows);
	}
}

/*
 * Makes the node's density exp E[log density] under the posterior of its counts, as the variational
 * E step needs. That no longer sums to one; what the parameters cannot carry goes into the offsets.
 */
void
node_variational(ModelNode *node, const Schema *schema)
{
	const Family *family = node->family;
	int n = node_width(node);

	for (int config = 0; config < family->n_configs; config += pool_size(family, node->pooled))
	{
		const double *counts = family_block(family, config) + kind_is_bag(family->kind);
		double *params = node_block(node, config);
		double total;

		CHECK_FOR_INTERRUPTS();
		if (family->kind == VAR_GAUSSIAN)
		{
			variational_gaussians(node, schema, config);
			continue;
		}
		total = digamma(family->kind == VAR_SET ? counts[-1] + 2 * node->alpha
												: sum_of(counts, n) + n * node->alpha);
		node->offsets[config] = 0;
		for (int s = 0; s < n; s++)
		{
			params[s] = fmax(exp(digamma(counts[s] + node->alpha) - total), 1e-300);
			if (family->kind == VAR_SET)
			{
				double both =
					params[s] + exp(digamma(fmax(counts[-1] - counts[s], 0) + node->alpha) - total);

				params[s] = fmin(params[s] / both, 1 - 1e-16);
				node->offsets[config] += log(both);
			}
		}
	}
}
