/*
 * The linear Gaussian node. A block holds the intercept, a slope for each Gaussian parent, and the
 * variance. A pool is a run of configurations that share their slopes and variance.
 */
#include "model/nodes/gaussian_prior.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/scale.h"

/* These keep all arithmetic on stored parameters finite. */
#define MAX_VARIANCE 1e280
#define MAX_COEFFICIENT 1e200

/* How many consecutive configurations make a pool; 1 for any other kind of node. */
int
pool_size(const ModelNode *node)
{
	const Family *family = node->family;
	int size = 1;

	for (int i = 1; node->kind == &gaussian_node && i <= Min(node->pooled, family->n_given); i++)
		size *= family->sizes[family->n_given - i];
	return Max(size, 1);
}

static int
gaussian_width(const Family *family)
{
	return 2 + family->n_inputs;
}

static double
gaussian_n_free(const ModelNode *node)
{
	double configs = node->family->n_configs;

	return configs + configs / pool_size(node) * ((node->variance == 0) + node->family->n_inputs);
}

static void
gaussian_check(const ModelNode *node, const double *params, const char *owner)
{
	int n = node_width(node);

	if (!is_within(params[n - 1], 1e-280, MAX_VARIANCE))
		bad_value("\"%s\" has the variance %s", owner, number_text(params[n - 1]));
	for (int i = 0; i < n - 1; i++)
		if (!(fabs(params[i]) <= MAX_COEFFICIENT))
			bad_value("\"%s\" has the mean or slope %s", owner, number_text(params[i]));
}

/*
 * Fits consecutive configurations that share slopes and a variance. One without rows takes the
 * mean of its pool, and a pool without rows takes the column's mean and variance.
 */
static void
estimate_pool(ModelNode *node, const Variable *var, int first, int size)
{
	const Family *family = node->family;
	int d = family->dimension;
	double *pool = new_array(double, family->width);
	double slopes[MAX_PARENTS];
	double variance;

	for (int config = first; config < first + size; config++)
	{
		const double *block = family_block(family, config);

		pool[0] += block[0];
		for (int i = 1; block[0] > 0 && i < family->width; i++)
			pool[i] += i <= d ? block[0] / pool[0] * (block[i] - pool[i]) : block[i];
	}
	if (pool[0] == 0)
	{
		pool[0] = var->margin[0];
		pool[1] = var->margin[1];
		pool[moments_product(d, 0, 0)] = var->margin[2];
	}
	variance = moments_regress(pool, d, slopes);
	variance = fmax(pool[0] > 0 ? variance / pool[0] : 0, variance_floor(var));

	for (int config = first; config < first + size; config++)
	{
		const double *block = family_block(family, config);
		const double *means = block[0] > 0 ? block + 1 : pool + 1;
		double *params = node_block(node, config);

		params[0] = means[0];
		for (int i = 1; i < d; i++)
		{
			params[i] = slopes[i - 1];
			params[0] -= slopes[i - 1] * means[i];
		}
		params[d] = node->variance > 0 ? node->variance : variance;
	}
	pfree(pool);
}

static void
gaussian_estimate(ModelNode *node, const Schema *schema)
{
	int size = pool_size(node);

	for (int first = 0; first < node->family->n_configs; first += size)
	{
		CHECK_FOR_INTERRUPTS();
		estimate_pool(node, schema->vars[node->family->var], first, size);
	}
}

static double
gaussian_log_likelihood(const ModelNode *node, int config, const double *params)
{
	const double *counts = family_block(node->family, config);
	int d = node->family->dimension;

	if (counts[0] == 0)
		return 0;
	return -0.5 * (counts[0] * (LOG_TWO_PI + log(params[d])) +
				   moments_residual(counts, d, params[0], params + 1) / params[d]);
}

static void
gaussian_scatter(const ModelNode *node, double *params, double spread, Random *random)
{
	params[0] += spread * sqrt(params[node_width(node) - 1]) * random_normal(random);
}

static inline double
gaussian_mean(const ModelNode *node, int config, const Value *row)
{
	const double *params = node_block(node, config);
	double mean = params[0];

	for (int i = 0; i < node->family->n_inputs && row != NULL; i++)
		mean += params[1 + i] * row[node->family->inputs[i]].number;
	return mean;
}

static inline double
gaussian_variance(const ModelNode *node, int config)
{
	return node_block(node, config)[node_width(node) - 1];
}

static void
gaussian_prepare(Density *density)
{
	const ModelNode *node = density->node;

	if (density->constants == NULL)
		density->constants = new_array(double, node->family->n_configs);
	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		density->constants[config] = -0.5 * (LOG_TWO_PI + log(gaussian_variance(node, config)));
		if (node->offsets != NULL)
			density->constants[config] += node->offsets[config];
	}
}

static double
gaussian_log_density(const Density *density, int config, const Value *row)
{
	const ModelNode *node = density->node;
	double x = row[node->family->var].number - gaussian_mean(node, config, row);

	return density->constants[config] - 0.5 * x * x / gaussian_variance(node, config);
}

static Value
gaussian_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	return (Value){.number = gaussian_mean(node, config, row) +
							 sqrt(gaussian_variance(node, config)) * random_normal(random)};
}

/* Student's t, as the reference prior gives. An intercept gets none. */
static Bounds
gaussian_mean_interval(const ModelNode *node, int config, double count_scale, double level)
{
	const Family *family = node->family;
	const double *params = node_block(node, config);
	int pool = pool_size(node);
	double weight = 0;
	double freedom = 0;
	double half;

	if (family->n_inputs > 0 || family_weight(family, config) == 0)
		return (Bounds){NAN, NAN};
	for (int other = config - config % pool; other < config - config % pool + pool; other++)
	{
		weight += count_scale * family_weight(family, other);
		freedom -= family_weight(family, other) > 0;
	}
	freedom += weight;
	if (freedom < 1)
		return (Bounds){NAN, NAN};
	half = student_upper_quantile((1 - level) / 2, freedom) *
		   sqrt(params[1] * weight / freedom / (count_scale * family_weight(family, config)));
	return (Bounds){params[0] - half, params[0] + half};
}

/* The node must have no Gaussian parents. */
static void
gaussian_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put, void *argument)
{
	const double *no = node_block(node, 0);
	const double *yes = node_block(node, 1);

	put(argument, "x", NULL, yes[0] / yes[1] - no[0] / no[1]);
	put(argument, "x^2", NULL, 0.5 / no[1] - 0.5 / yes[1]);
	put(argument, "known", NULL,
		0.5 * (no[0] * no[0] / no[1] - yes[0] * yes[0] / yes[1] + log(no[1] / yes[1])));
}

/* How many of the variable's standard deviations one of an input's is worth. */
static double
slope_unit(const Schema *schema, const Family *family, int input)
{
	return sqrt(column_variance(schema->vars[family->var]) /
				column_variance(schema->vars[family->inputs[input]]));
}

/* The mean and slopes are in standard deviations of the columns, about their means. */
static void
gaussian_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	const Family *family = node->family;
	const Variable *var = schema->vars[family->var];

	for (int config = 0; config < family->n_configs; config++, x += node_width(node))
	{
		const double *params = node_block(node, config);
		double centre = params[0] - column_mean(var);

		for (int i = 0; i < family->n_inputs; i++)
		{
			centre += params[1 + i] * column_mean(schema->vars[family->inputs[i]]);
			x[1 + i] = params[1 + i] / slope_unit(schema, family, i);
		}
		x[0] = centre / sqrt(column_variance(var));
		x[family->dimension] = log(params[family->dimension]);
	}
}

/* A variance that was given does not move. */
static void
gaussian_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	const Family *family = node->family;
	const Variable *var = schema->vars[family->var];

	for (int config = 0; config < family->n_configs; config++, x += node_width(node))
	{
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		params[0] = column_mean(var) + fmax(fmin(x[0], 1e15), -1e15) * sqrt(column_variance(var));
		for (int i = 0; i < family->n_inputs; i++)
		{
			params[1 + i] = fmax(fmin(x[1 + i], 1e15), -1e15) * slope_unit(schema, family, i);
			params[0] -= params[1 + i] * column_mean(schema->vars[family->inputs[i]]);
		}
		params[family->dimension] = node->variance > 0
										? node->variance
										: bounded_exp(x[family->dimension], variance_floor(var),
													  1e6 * column_variance(var));
	}
}

static void
block_gradient(const Schema *schema, const ModelNode *node, const double *counts,
			   const double *params, double *gradient)
{
	const Family *family = node->family;
	int d = family->dimension;
	double offset = counts[1] - params[0];

	for (int i = 1; i < d; i++)
		offset -= params[i] * counts[1 + i];
	gradient[0] = counts[0] * offset / params[d] * sqrt(column_variance(schema->vars[family->var]));
	for (int i = 1; i < d; i++)
	{
		double product =
			counts[moments_product(d, 0, i)] +
			counts[0] * offset * (counts[1 + i] - column_mean(schema->vars[family->inputs[i - 1]]));

		for (int j = 1; j < d; j++)
			product -= params[j] * counts[moments_product(d, i, j)];
		gradient[i] = product / params[d] * slope_unit(schema, family, i - 1);
	}
	gradient[d] = (moments_residual(counts, d, params[0], params + 1) / params[d] - counts[0]) / 2;
	if (node->variance > 0 ||
		(gradient[d] < 0 && params[d] <= variance_floor(schema->vars[family->var])))
		gradient[d] = 0;
}

/* Each configuration of a pool gets an equal share of the gradient, so its slopes stay equal. */
static void
share_within_pools(const ModelNode *node, double *gradient)
{
	size_t size = pool_size(node);
	size_t width = node_width(node);

	for (size_t first = 0; size > 1 && first < (size_t) node->family->n_configs; first += size)
		for (size_t s = 1; s < width; s++)
		{
			double sum = 0;

			for (size_t config = first; config < first + size; config++)
				sum += gradient[config * width + s];
			for (size_t config = first; config < first + size; config++)
				gradient[config * width + s] = sum / (double) size;
		}
}

static void
gaussian_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	for (int config = 0; config < node->family->n_configs; config++)
		block_gradient(schema, node, family_block(node->family, config), node_block(node, config),
					   gradient + (size_t) config * node_width(node));
	share_within_pools(node, gradient);
}

const NodeKind gaussian_node = {
	.column = VAR_GAUSSIAN,
	.factor = FACTOR_GAUSSIAN,
	.width = gaussian_width,
	.n_free = gaussian_n_free,
	.check = gaussian_check,
	.observe = node_count_row,
	.estimate = gaussian_estimate,
	.log_likelihood = gaussian_log_likelihood,
	.scatter = gaussian_scatter,
	.log_evidence = gaussian_log_evidence,
	.variational = gaussian_variational,
	.prepare = gaussian_prepare,
	.log_density = gaussian_log_density,
	.draw = gaussian_draw,
	.mean = gaussian_mean,
	.variance = gaussian_variance,
	.mean_interval = gaussian_mean_interval,
	.log_odds_terms = gaussian_log_odds_terms,
	.to_coordinates = gaussian_to_coordinates,
	.from_coordinates = gaussian_from_coordinates,
	.gradient = gaussian_gradient,
	.rest_of_prior = gaussian_rest_of_prior,
};
