/*
 * The distribution of one node given its parents.
 */
#include "infer/exact/density.h"

#include "math/special.h"

void
density_init(Density *density, const ModelNode *node)
{
	const Family *family = node->family;

	if (node->density != NULL)
	{
		*density = *node->density;
		return;
	}
	*density = (Density){node};
	if (!kind_is_number(family->kind))
		density->logs = new_array(double, node_cells(node));
	if (family->kind != VAR_CATEGORICAL)
		density->constants = new_array(double, family->n_configs);
	if (family->kind == VAR_SET)
		density->certain = new_array(int, family->n_configs);
	density_refresh(density);
}

void
model_freeze(Model *model)
{
	for (int i = 0; i < model->n_members; i++)
		model_freeze(model->members[i]);
	for (int i = 0; model->kind->form == FORM_NETWORK && i < model->n_nodes; i++)
	{
		Density *density = new_object(Density);

		density_init(density, model->nodes[i]);
		model->nodes[i]->density = density;
	}
}

/* Scoring starts from "every item absent", so that it costs only the items present. */
static void
refresh_set(Density *density, int config)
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

void
density_refresh(Density *density)
{
	const ModelNode *node = density->node;
	VarKind kind = node->family->kind;
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		if (kind == VAR_GAUSSIAN)
			density->constants[config] = -0.5 * (LOG_TWO_PI + log(params[n - 1]));
		else if (kind == VAR_BETA)
			density->constants[config] = -log_beta(params[0], params[1]);
		else if (kind == VAR_SET)
			refresh_set(density, config);
		else
			for (int s = 0; s < n; s++)
				density->logs[(size_t) config * n + s] = log(params[s]);
		if (node->offsets != NULL && (kind == VAR_GAUSSIAN || kind == VAR_SET))
			density->constants[config] += node->offsets[config];
	}
}

static double
bag_log(const Density *density, int config, const Bag *bag)
{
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

double
density_log(const Density *density, int config, const Value *row)
{
	const ModelNode *node = density->node;
	const double *params = node_block(node, config);
	Value value = row[node->family->var];
	double x;

	switch (node->family->kind)
	{
		case VAR_CATEGORICAL:
			return density->logs[(size_t) config * node->family->width + value.code];
		case VAR_GAUSSIAN:
			x = value.number - node_mean(node, config, row);
			return density->constants[config] - 0.5 * x * x / params[1 + node->family->n_inputs];
		case VAR_BETA:
			x = beta_inside(value.number);
			return density->constants[config] + (params[0] - 1) * log(x) +
				   (params[1] - 1) * log1p(-x);
		default:
			return bag_log(density, config, value.bag);
	}
}

double
node_mean(const ModelNode *node, int config, const Value *row)
{
	const double *params = node_block(node, config);
	double mean = params[0];

	if (node->family->kind == VAR_BETA)
		return params[0] / (params[0] + params[1]);
	for (int i = 0; i < node->family->n_inputs; i++)
		mean += params[1 + i] * row[node->family->inputs[i]].number;
	return mean;
}

double
node_variance(const ModelNode *node, int config)
{
	const double *params = node_block(node, config);
	double size = params[0] + params[1];

	if (node->family->kind == VAR_BETA)
		return params[0] / size * (params[1] / size) / (size + 1);
	return params[1 + node->family->n_inputs];
}

static Bag *
draw_set(const ModelNode *node, int config, Random *random)
{
	const double *params = node_block(node, config);
	Bag *bag = bag_create(CurrentMemoryContext, node_width(node));

	for (int s = 0; s < node_width(node); s++)
		if (random_uniform(random) < params[s])
			bag->items[bag->n++] = (BagItem){s, 1};
	return bag;
}

/* The model leaves the number of words open, so a draw has as many as the average training row. */
static Bag *
draw_words(const ModelNode *node, int config, Random *random)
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
	return bag;
}

Value
node_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	const double *params = node_block(node, config);

	if (node->family->kind == VAR_CATEGORICAL)
		return (Value){.code = random_choice(random, params, node->family->width)};
	if (kind_is_bag(node->family->kind))
		return (Value){.bag = node->family->kind == VAR_SET ? draw_set(node, config, random)
															: draw_words(node, config, random)};
	if (node->family->kind == VAR_BETA)
		return (Value){.number = random_beta(random, params[0], params[1])};
	return (Value){.number = node_mean(node, config, row) +
							 sqrt(node_variance(node, config)) * random_normal(random)};
}
