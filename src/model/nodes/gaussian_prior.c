/*
 * The conjugate prior of a Gaussian node.
 *
 * It is normal-inverse-gamma, scaled to a column with mean m and variance s^2. The variance is
 * InvGamma(1/2, s^2 / 2), which is worth one row. Given the variance, the mean at the parents'
 * means is normal about m, and each slope on a standardised parent about 0, both worth a hundredth
 * of a row.
 */
#include "model/nodes/gaussian_prior.h"

#include "math/moments.h"
#include "math/special.h"
#include "math/triangle.h"
#include "model/nodes/scale.h"

#define PRIOR_SHAPE 0.5
#define PRIOR_ROWS 0.01

/* The posterior of a variance shared by a pool of configurations. */
typedef struct GaussianPosterior
{
	double shape;
	double rate;
	double log_evidence;
} GaussianPosterior;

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
	for (int config = first; config < first + pool_size(node); config++)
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

/* An alpha above 0 is the number of rows that the prior of a mean or slope is worth. */
double
gaussian_log_evidence(const ModelNode *node, const Schema *schema, double alpha)
{
	double sum = 0;

	for (int first = 0; first < node->family->n_configs; first += pool_size(node))
	{
		CHECK_FOR_INTERRUPTS();
		sum += gaussian_posterior(node, schema, first, alpha > 0 ? alpha : PRIOR_ROWS).log_evidence;
	}
	return sum;
}

static void
variational_pool(ModelNode *node, const Schema *schema, int first)
{
	GaussianPosterior posterior = gaussian_posterior(node, schema, first, PRIOR_ROWS);
	double prior_mean = column_mean(schema->vars[node->family->var]);

	for (int config = first; config < first + pool_size(node); config++)
	{
		const double *block = family_block(node->family, config);
		double rows = PRIOR_ROWS + block[0];

		node_block(node, config)[0] = prior_mean + block[0] / rows * (block[1] - prior_mean);
		node_block(node, config)[1] = posterior.rate / posterior.shape;
		node->offsets[config] = 0.5 * (digamma(posterior.shape) - log(posterior.shape) - 1 / rows);
	}
}

void
gaussian_variational(ModelNode *node, const Schema *schema)
{
	for (int first = 0; first < node->family->n_configs; first += pool_size(node))
	{
		CHECK_FOR_INTERRUPTS();
		variational_pool(node, schema, first);
	}
}

/* The log prior density of one pool, whose coordinates are already standardised. */
static double
pool_log_prior(const ModelNode *node, const Variable *var, const double *x, double *gradient)
{
	int width = node_width(node);
	int pool = pool_size(node);
	double variance = exp(x[width - 1]) / column_variance(var);
	double sum = 0;

	for (int cell = 0; cell < pool * width; cell++)
	{
		double pull = PRIOR_ROWS * x[cell] / variance;

		if (cell % width != 0 && cell >= width - 1)
			continue;
		sum -= 0.5 * (LOG_TWO_PI + log(variance / PRIOR_ROWS) + pull * x[cell]);
		gradient[cell] -= pull;
		gradient[width - 1] += 0.5 * (pull * x[cell] - 1);
	}
	if (node->variance > 0)
		return sum;
	gradient[width - 1] += PRIOR_SHAPE * (1 / variance - 1);
	return sum + PRIOR_SHAPE * (log(PRIOR_SHAPE / variance) - 1 / variance) - lgamma(PRIOR_SHAPE);
}

double
gaussian_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x,
					   double *gradient)
{
	size_t width = node_width(node);
	double sum = 0;

	for (int first = 0; first < node->family->n_configs; first += pool_size(node))
		sum += pool_log_prior(node, schema->vars[node->family->var], x + first * width,
							  gradient + first * width);
	return sum;
}
