/*
 * The two nodes for a cell that holds several items. A block has a probability for each item.
 *
 * Words are repeated draws from one table, so they borrow most operations from table.c. In a set,
 * each item is present or absent independently of the others, and has a Beta prior of its own.
 */
#include "model/nodes/table.h"

#include "math/special.h"
#include "model/nodes/conjugate.h"

/* The counts start with the weight of the rows, which has no parameter. */
static int
bag_width(const Family *family)
{
	return family->width - 1;
}

static double
bag_log_density(const Density *density, int config, const Value *row)
{
	const Bag *bag = row[density->node->family->var].bag;
	size_t start = (size_t) config * node_width(density->node);
	double sum = density->constants[config];
	int certain = density->certain != NULL ? density->certain[config] : 0;

	for (int i = 0; i < bag->n; i++)
	{
		sum += bag->items[i].amount * density->logs[start + bag->items[i].code];
		if (certain > 0)
			certain -= density->node->params[start + bag->items[i].code] >= 1;
	}
	return certain > 0 ? -INFINITY : sum;
}

/* It leaves out the multinomial coefficient. */
static double
words_log_likelihood(const ModelNode *node, int config, const double *params)
{
	return family_weight(node->family, config) == 0 ? 0
													: table_log_likelihood(node, config, params);
}

static void
words_prepare(Density *density)
{
	if (density->constants == NULL)
		density->constants = new_array(double, density->node->family->n_configs);
	table_prepare(density);
}

/* The model leaves the number of words open, so a draw has as many as the average training row. */
static Value
words_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	const double *params = node_block(node, config);
	const double *counts = node->family->counts != NULL ? family_block(node->family, config) : NULL;
	int n = node_width(node);
	double length = counts != NULL && counts[0] > 0 ? sum_of(counts + 1, n) / counts[0] : 1;
	double left = floor(fmin(length, 1e9) + random_uniform(random));
	double mass = 1;
	Bag *bag = bag_create(CurrentMemoryContext, (int64) fmin(left, n));

	/* The next word to occur is found by the smallest of "left" uniform draws. */
	for (int s = 0; s < n && left > 0; s++)
	{
		double skipped = -mass * expm1(log(random_uniform(random)) / left);
		double amount;

		for (; s < n - 1 && skipped >= params[s]; s++)
		{
			skipped -= params[s];
			mass -= params[s];
		}
		amount = 1 + random_binomial(random, left - 1, (params[s] - skipped) / (mass - skipped));
		bag->items[bag->n++] = (BagItem){s, amount};
		left -= amount;
		mass -= params[s];
	}
	return (Value){.bag = bag};
}

static void
words_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put, void *argument)
{
	for (int s = 0; s < var->n_states; s++)
		put(argument, "count", var->states[s],
			log(node_block(node, 1)[s]) - log(node_block(node, 0)[s]));
}

const NodeKind words_node = {
	.column = VAR_WORDS,
	.factor = FACTOR_LIKELIHOOD,
	.has_probabilities = true,
	.sums_to_one = true,
	.width = bag_width,
	.n_free = table_n_free,
	.check = table_check,
	.observe = node_count_row,
	.estimate = table_estimate,
	.log_likelihood = words_log_likelihood,
	.log_prior = table_log_prior,
	.scatter = table_scatter,
	.log_evidence = table_log_evidence,
	.variational = table_variational,
	.prepare = words_prepare,
	.log_density = bag_log_density,
	.draw = words_draw,
	.log_odds_terms = words_log_odds_terms,
	.to_coordinates = table_to_coordinates,
	.from_coordinates = table_from_coordinates,
	.gradient = table_gradient,
	.rest_of_prior = table_rest_of_prior,
	.laplace_step = table_laplace_step,
	.laplace_slope = table_laplace_slope,
};

static double
set_n_free(const ModelNode *node)
{
	return (double) node_cells(node);
}

static void
set_estimate(ModelNode *node, const Schema *schema)
{
	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		double *params = node_block(node, config);
		double total = family_weight(node->family, config) + 2 * node->alpha;

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < node_width(node); s++)
			params[s] = total > 0 ? fmin((counts[s] + node->alpha) / total, 1) : 0.5;
	}
}

static double
set_log_likelihood(const ModelNode *node, int config, const double *params)
{
	const double *counts = node_state_counts(node, config);
	double rows = family_weight(node->family, config);
	double sum = 0;

	for (int s = 0; rows != 0 && s < node_width(node); s++)
	{
		sum += x_log_y(counts[s], params[s]);
		if (params[s] < 1)
			sum += (rows - counts[s]) * log1p(-params[s]);
	}
	return sum;
}

static double
set_log_prior(const ModelNode *node)
{
	double sum = 0;

	/* A tiny alpha can round a probability to 0 or 1. */
	for (int64 i = 0; i < node_cells(node); i++)
		sum += log(fmax(node->params[i] * (1 - node->params[i]), 1e-300));
	return node->alpha * sum;
}

/* Multiplies each item's odds by a random factor. */
static void
set_scatter(const ModelNode *node, double *params, double spread, Random *random)
{
	for (int s = 0; s < node_width(node); s++)
	{
		double factor = exp(spread * random_normal(random));

		params[s] *= factor / (1 + params[s] * (factor - 1));
	}
}

static double
set_log_evidence(const ModelNode *node, const Schema *schema, double alpha)
{
	double sum = 0;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		double rows = family_weight(node->family, config);

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < node_width(node); s++)
			sum += dirichlet_evidence((double[]){counts[s], fmax(rows - counts[s], 0)}, 2, alpha);
	}
	return sum;
}

static void
set_variational(ModelNode *node, const Schema *schema)
{
	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		double *params = node_block(node, config);
		double rows = family_weight(node->family, config);
		double total = digamma(rows + 2 * node->alpha);

		CHECK_FOR_INTERRUPTS();
		node->offsets[config] = 0;
		for (int s = 0; s < node_width(node); s++)
		{
			double present = fmax(exp(digamma(counts[s] + node->alpha) - total), 1e-300);
			double both = present + exp(digamma(fmax(rows - counts[s], 0) + node->alpha) - total);

			params[s] = fmin(present / both, 1 - 1e-16);
			node->offsets[config] += log(both);
		}
	}
}

/* Scoring starts from "every item absent", so that it costs only the items present. */
static void
set_prepare_block(Density *density, int config)
{
	int n = node_width(density->node);
	const double *params = node_block(density->node, config);
	double *logs = density->logs + (size_t) config * n;

	density->constants[config] = 0;
	density->certain[config] = 0;
	for (int s = 0; s < n; s++)
	{
		double absent = params[s] < 1 ? log1p(-params[s]) : 0;

		density->certain[config] += params[s] >= 1;
		density->constants[config] += absent;
		logs[s] = log(params[s]) - absent;
	}
}

static void
set_prepare(Density *density)
{
	const ModelNode *node = density->node;

	if (density->logs == NULL)
	{
		density->logs = new_array(double, node_cells(node));
		density->constants = new_array(double, node->family->n_configs);
		density->certain = new_array(int, node->family->n_configs);
	}
	for (int config = 0; config < node->family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		set_prepare_block(density, config);
		if (node->offsets != NULL)
			density->constants[config] += node->offsets[config];
	}
}

/* The log probability that a set's other items are absent; 0 for words. */
double
set_log_absent(const Density *density, int config, const Bag *bag)
{
	const double *params = node_block(density->node, config);
	double sum = density->constants[config];
	int certain = density->certain != NULL ? density->certain[config] : 0;

	for (int i = 0; density->certain != NULL && i < bag->n; i++)
	{
		double p = params[bag->items[i].code];

		certain -= p >= 1;
		sum -= p < 1 ? log1p(-p) : 0;
	}
	return certain > 0 ? -INFINITY : sum;
}

static Value
set_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	const double *params = node_block(node, config);
	Bag *bag = bag_create(CurrentMemoryContext, node_width(node));

	for (int s = 0; s < node_width(node); s++)
		if (random_uniform(random) < params[s])
			bag->items[bag->n++] = (BagItem){s, 1};
	return (Value){.bag = bag};
}

static void
set_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put, void *argument)
{
	const double *no = node_block(node, 0);
	const double *yes = node_block(node, 1);
	double all_absent = 0;

	for (int s = 0; s < var->n_states; s++)
	{
		double absent = log1p(-yes[s]) - log1p(-no[s]);

		all_absent += absent;
		put(argument, "has", var->states[s], log(yes[s]) - log(no[s]) - absent);
	}
	put(argument, "known", NULL, all_absent);
}

/* A probability is the squared sine of its coordinate, so that 0 and 1 are ordinary points. */
static void
set_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	for (int64 i = 0; i < node_cells(node); i++)
		x[i] = asin(sqrt(node->params[i]));
}

static void
set_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	for (int64 i = 0; i < node_cells(node); i++)
	{
		CHECK_FOR_INTERRUPTS();
		node->params[i] = pow(sin(x[i]), 2);
	}
}

static void
set_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++, x += n, gradient += n)
	{
		const double *counts = node_state_counts(node, config);
		const double *params = node_block(node, config);
		double total = family_weight(node->family, config) + 2 * node->alpha;

		for (int s = 0; s < n; s++)
		{
			double divisor = sin(x[s]) * cos(x[s]);

			gradient[s] =
				divisor != 0 ? 2 * (counts[s] + node->alpha - total * params[s]) / divisor : 0;
		}
	}
}

/* The normalising constants of the Beta priors. */
static double
set_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	return -(double) node_cells(node) * log_beta(node->alpha, node->alpha);
}

/* Steps are in log odds. */
static double
set_laplace_step(double x, double step)
{
	return atan(tan(x) * exp(step / 2));
}

static double
set_laplace_slope(double x)
{
	return sin(x) * cos(x) / 2;
}

const NodeKind set_node = {
	.column = VAR_SET,
	.factor = FACTOR_LIKELIHOOD,
	.has_probabilities = true,
	.width = bag_width,
	.n_free = set_n_free,
	.check = table_check,
	.observe = node_count_row,
	.estimate = set_estimate,
	.log_likelihood = set_log_likelihood,
	.log_prior = set_log_prior,
	.scatter = set_scatter,
	.log_evidence = set_log_evidence,
	.variational = set_variational,
	.prepare = set_prepare,
	.log_density = bag_log_density,
	.draw = set_draw,
	.log_odds_terms = set_log_odds_terms,
	.to_coordinates = set_to_coordinates,
	.from_coordinates = set_from_coordinates,
	.gradient = set_gradient,
	.rest_of_prior = set_rest_of_prior,
	.laplace_step = set_laplace_step,
	.laplace_slope = set_laplace_slope,
};
