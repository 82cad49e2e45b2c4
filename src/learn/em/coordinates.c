/*
 * Unconstrained coordinates for the nodes of a directed model.
 *
 * A probability is a square, so that zero is an ordinary point, and the likelihood curves about
 * equally in every direction. An item of a set is a squared sine. A Gaussian is measured in its
 * columns' own units, about their means. Fixed nodes and known variances do not move.
 */
#include "learn/em/climb.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/conjugate.h"

static double
bounded_exp(double x, double low, double high)
{
	return fmax(fmin(exp(x), high), low);
}

/* How many of the variable's standard deviations one of an input's is worth. */
static double
slope_unit(const Schema *schema, const Family *family, int input)
{
	return sqrt(column_variance(schema->vars[family->var]) /
				column_variance(schema->vars[family->inputs[input]]));
}

static void
read_gaussian(const Schema *schema, const Family *family, const double *params, double *x)
{
	const Variable *var = schema->vars[family->var];
	double centre = params[0] - column_mean(var);

	for (int i = 0; i < family->n_inputs; i++)
	{
		centre += params[1 + i] * column_mean(schema->vars[family->inputs[i]]);
		x[1 + i] = params[1 + i] / slope_unit(schema, family, i);
	}
	x[0] = centre / sqrt(column_variance(var));
	x[family->dimension] = log(params[family->dimension]);
}

static void
write_gaussian(const Schema *schema, const ModelNode *node, const double *x, double *params)
{
	const Family *family = node->family;
	const Variable *var = schema->vars[family->var];

	params[0] = column_mean(var) + fmax(fmin(x[0], 1e15), -1e15) * sqrt(column_variance(var));
	for (int i = 0; i < family->n_inputs; i++)
	{
		params[1 + i] = fmax(fmin(x[1 + i], 1e15), -1e15) * slope_unit(schema, family, i);
		params[0] -= params[1 + i] * column_mean(schema->vars[family->inputs[i]]);
	}
	params[family->dimension] =
		node->variance > 0
			? node->variance
			: bounded_exp(x[family->dimension], variance_floor(var), 1e6 * column_variance(var));
}

static void
read_nodes(const EmTask *task, double *x)
{
	for (int i = 0; i < task->model->n_nodes; i++)
	{
		const ModelNode *node = task->model->nodes[i];
		VarKind kind = node->family->kind;

		for (int config = 0; config < node->family->n_configs; config++, x += node_width(node))
		{
			const double *params = node_block(node, config);

			if (kind == VAR_GAUSSIAN)
				read_gaussian(task->model->schema, node->family, params, x);
			for (int s = 0; kind != VAR_GAUSSIAN && s < node_width(node); s++)
				x[s] = kind == VAR_BETA
						   ? log(params[s])
						   : (kind == VAR_SET ? asin(sqrt(params[s])) : sqrt(params[s]));
		}
	}
}

static void
write_nodes(EmTask *task, const double *x)
{
	for (int i = 0; i < task->model->n_nodes; i++)
	{
		const ModelNode *node = task->model->nodes[i];
		VarKind kind = node->family->kind;

		for (int config = 0; config < node->family->n_configs; config++, x += node_width(node))
		{
			double *params = node_block(node, config);

			CHECK_FOR_INTERRUPTS();
			if (node->fixed || variable_is_empty(node_variable(task->model, node)))
				continue;
			if (kind == VAR_GAUSSIAN)
				write_gaussian(task->model->schema, node, x, params);
			for (int s = 0; kind != VAR_GAUSSIAN && s < node_width(node); s++)
				params[s] = kind == VAR_BETA
								? bounded_exp(x[s], 1e-6, 1e15)
								: pow(kind == VAR_SET ? sin(x[s]) : fmin(fabs(x[s]), 1e100), 2);
			if (kind == VAR_CATEGORICAL || kind == VAR_WORDS)
				normalize_sum(params, node_width(node));
		}
	}
	model_copy_ties(task->model);
}

static void
gaussian_gradient(const Schema *schema, const ModelNode *node, const double *counts,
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

static void
block_gradient(const Schema *schema, const ModelNode *node, int config, const double *x,
			   double *gradient)
{
	VarKind kind = node->family->kind;
	const double *counts = family_block(node->family, config);
	const double *own = counts + kind_is_bag(kind);
	const double *params = node_block(node, config);
	int n = node_width(node);
	double total = kind == VAR_SET ? counts[0] + 2 * node->alpha : sum_of(own, n) + n * node->alpha;

	if (kind == VAR_GAUSSIAN)
		gaussian_gradient(schema, node, counts, params, gradient);
	for (int s = 0; kind != VAR_GAUSSIAN && s < n; s++)
	{
		double divisor = kind == VAR_SET ? sin(x[s]) * cos(x[s]) : x[s];

		if (kind == VAR_BETA)
			gradient[s] = counts[0] * params[s] *
						  (counts[2 + s] - digamma(params[s]) + digamma(params[0] + params[1]));
		else
			gradient[s] =
				divisor != 0 ? 2 * (own[s] + node->alpha - total * params[s]) / divisor : 0;
	}
}

/* Slopes and variances that a pool shares get equal shares of their gradient, so they stay equal.
 */
static void
share_within_pools(const ModelNode *node, double *gradient)
{
	size_t size = pool_size(node->family, node->pooled);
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

/* A tied node follows its leader, which takes the gradient of them all. */
static void
nodes_gradient(const EmTask *task, const double *x, double *gradient)
{
	const Model *model = task->model;

	for (int i = 0; i < model->n_nodes; i++)
	{
		int64 cells = node_cells(model->nodes[i]);
		ModelNode view;

		memset(gradient, 0, cells * sizeof(double));
		if (free_node(model, i, &view))
		{
			for (int config = 0; config < view.family->n_configs; config++)
				block_gradient(model->schema, &view, config,
							   x + (size_t) config * node_width(&view),
							   gradient + (size_t) config * node_width(&view));
			share_within_pools(&view, gradient);
			release_view(model, i, &view);
		}
		x += cells;
		gradient += cells;
	}
}

const Coordinates node_coordinates = {read_nodes, write_nodes, nodes_gradient};
