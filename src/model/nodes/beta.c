/*
 * The Beta node, for proportions. A block holds the two shapes.
 *
 * Its counts are the moments of x, log x and log(1 - x). It has no conjugate prior.
 */
#include "model/nodes/node.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/scale.h"

/* In Laplace's method the log of each shape has a normal prior, with this standard deviation. */
#define LOG_SHAPE_SD 3.0

static int
beta_width(const Family *family)
{
	return 2;
}

static double
beta_n_free(const ModelNode *node)
{
	return (double) node_cells(node);
}

static void
beta_check(const ModelNode *node, const double *params, const char *owner)
{
	if (!(is_within(params[0], 1e-100, 1e100) && is_within(params[1], 1e-100, 1e100)))
		bad_value("the shapes of \"%s\" must be positive and finite", owner);
}

/* Newton's method on the likelihood, from the method of moments. */
static void
fit_shapes(const double *moments, const Variable *var, double *params)
{
	double mean = moments[0] > 0 ? beta_inside(moments[1]) : 0.5;
	double variance = moments[0] > 0 ? moments[moments_product(3, 0, 0)] / moments[0] : 0;
	double least = fmax(variance_floor(var), 1e-12 * mean * (1 - mean));
	double size = least >= 1 ? 2 : fmax(mean * (1 - mean) / fmax(variance, least) - 1, 0.01);
	double a = mean * size;
	double b = (1 - mean) * size;

	for (int i = 0; variance > least && size < 1e7 && i < 100; i++)
	{
		double shared = trigamma(a + b);
		double curve_a = trigamma(a) - shared;
		double curve_b = trigamma(b) - shared;
		double slope_a = moments[2] - digamma(a) + digamma(a + b);
		double slope_b = moments[3] - digamma(b) + digamma(a + b);
		double determinant = curve_a * curve_b - shared * shared;
		double step_a = (curve_b * slope_a + shared * slope_b) / determinant;
		double step_b = (curve_a * slope_b + shared * slope_a) / determinant;

		if (!(determinant > 0) || !(a + b + step_a + step_b < 1e15))
			break;
		a = fmax(a + step_a, a / 4);
		b = fmax(b + step_b, b / 4);
		if (fabs(step_a) < 1e-12 * a && fabs(step_b) < 1e-12 * b)
			break;
	}
	params[0] = a;
	params[1] = b;
}

/* A configuration without rows takes the shapes of the whole column. */
static void
beta_estimate(ModelNode *node, const Schema *schema)
{
	const Variable *var = schema->vars[node->family->var];

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = family_block(node->family, config);

		CHECK_FOR_INTERRUPTS();
		fit_shapes(counts[0] > 0 ? counts : var->margin, var, node_block(node, config));
	}
}

static double
beta_log_likelihood(const ModelNode *node, int config, const double *params)
{
	const double *counts = family_block(node->family, config);

	if (counts[0] == 0)
		return 0;
	return counts[0] * ((params[0] - 1) * counts[2] + (params[1] - 1) * counts[3] -
						log_beta(params[0], params[1]));
}

static void
beta_scatter(const ModelNode *node, double *params, double spread, Random *random)
{
	for (int s = 0; s < 2; s++)
		params[s] *= exp(spread * random_normal(random));
}

static void
beta_prepare(Density *density)
{
	const ModelNode *node = density->node;

	if (density->constants == NULL)
		density->constants = new_array(double, node->family->n_configs);
	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		density->constants[config] = -log_beta(params[0], params[1]);
	}
}

static double
beta_log_density(const Density *density, int config, const Value *row)
{
	const double *params = node_block(density->node, config);
	double x = beta_inside(row[density->node->family->var].number);

	return density->constants[config] + (params[0] - 1) * log(x) + (params[1] - 1) * log1p(-x);
}

static Value
beta_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	const double *params = node_block(node, config);

	return (Value){.number = random_beta(random, params[0], params[1])};
}

static double
beta_mean(const ModelNode *node, int config, const Value *row)
{
	const double *params = node_block(node, config);

	return params[0] / (params[0] + params[1]);
}

static double
beta_variance(const ModelNode *node, int config)
{
	const double *params = node_block(node, config);
	double size = params[0] + params[1];

	return params[0] / size * (params[1] / size) / (size + 1);
}

static void
beta_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put, void *argument)
{
	const double *no = node_block(node, 0);
	const double *yes = node_block(node, 1);

	put(argument, "ln(x)", NULL, yes[0] - no[0]);
	put(argument, "ln(1-x)", NULL, yes[1] - no[1]);
	put(argument, "known", NULL, log_beta(no[0], no[1]) - log_beta(yes[0], yes[1]));
}

/* The coordinates are the logs of the shapes. */
static void
beta_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	for (int64 i = 0; i < node_cells(node); i++)
		x[i] = log(node->params[i]);
}

static void
beta_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	for (int64 i = 0; i < node_cells(node); i++)
	{
		CHECK_FOR_INTERRUPTS();
		node->params[i] = bounded_exp(x[i], 1e-6, 1e15);
	}
}

static void
beta_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	for (int config = 0; config < node->family->n_configs; config++, gradient += 2)
	{
		const double *counts = family_block(node->family, config);
		const double *params = node_block(node, config);

		for (int s = 0; s < 2; s++)
			gradient[s] = counts[0] * params[s] *
						  (counts[2 + s] - digamma(params[s]) + digamma(params[0] + params[1]));
	}
}

static double
beta_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	double sum = 0;

	for (int64 i = 0; i < node_cells(node); i++)
	{
		sum -= 0.5 * (LOG_TWO_PI + pow(x[i] / LOG_SHAPE_SD, 2)) + log(LOG_SHAPE_SD);
		gradient[i] -= x[i] / (LOG_SHAPE_SD * LOG_SHAPE_SD);
	}
	return sum;
}

const NodeKind beta_node = {
	.column = VAR_BETA,
	.factor = FACTOR_LIKELIHOOD,
	.width = beta_width,
	.n_free = beta_n_free,
	.check = beta_check,
	.observe = node_count_row,
	.estimate = beta_estimate,
	.log_likelihood = beta_log_likelihood,
	.scatter = beta_scatter,
	.prepare = beta_prepare,
	.log_density = beta_log_density,
	.draw = beta_draw,
	.mean = beta_mean,
	.variance = beta_variance,
	.log_odds_terms = beta_log_odds_terms,
	.to_coordinates = beta_to_coordinates,
	.from_coordinates = beta_from_coordinates,
	.gradient = beta_gradient,
	.rest_of_prior = beta_rest_of_prior,
};
