/*
 * From counts to parameters. The counting learners do this once, and EM at every M step.
 */
#include "model/model.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/conjugate.h"

/* No variance falls below this share of its column's. */
#define VARIANCE_FLOOR 1e-9
#define MIN_VARIANCE 1e-250

const OptionSpec prior_options[] = {
	{"alpha", OPTION_NUMBER | OPTION_TEXT, "0.5", 0, 1e15, OPTION_CHOICES("auto")},
	{"ess", OPTION_NUMBER | OPTION_TEXT, "10", 0, 1e15, OPTION_CHOICES("auto")},
	{NULL}};

/* Reads options, or a model's meta, which also records what "auto" chose. */
Prior
prior_of(const Json *options, Prior otherwise)
{
	const char *key = json_get(options, "ess") != NULL ? "ess" : "alpha";

	options_exclusive(options, "alpha", "ess");
	if (json_get(options, key) == NULL)
		return otherwise;
	return (Prior){key[0] == 'e', option_number(options, key, option_number(options, "chosen", 1)),
				   option_is(options, key, "auto")};
}

double
prior_alpha(const Model *model, Prior prior, const ModelNode *node)
{
	const Family *family = node->family;
	double configs = family->n_configs;

	if (kind_is_number(family->kind) || node_cells(node) == 0)
		return 0;
	if (!prior.spread)
		return prior.count;
	if (node->when >= 0)
		configs *= model->schema->vars[model->target]->n_states;
	/* Each item of a set is a table of its own, with two states. */
	return prior.count / configs / (family->kind == VAR_SET ? 2 : node_width(node));
}

/* The target's table is not smoothed: every class in it was seen, or was declared to be empty. */
void
model_set_prior(Model *model, Prior prior)
{
	json_set(model->meta, prior.spread ? "ess" : "alpha",
			 prior.automatic ? json_string("auto") : json_number(prior.count));
	if (prior.automatic)
		json_set(model->meta, "chosen", json_number(prior.count));
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		node->alpha = node->family->var == model->target ? 0 : prior_alpha(model, prior, node);
	}
}

/* A constant column gets unit variance, the same in every class, so that it tells nothing. */
double
variance_floor(const Variable *var)
{
	double squares = var->margin[moments_product(var->kind == VAR_BETA ? 3 : 1, 0, 0)];

	return squares > 0 ? fmax(VARIANCE_FLOOR * squares / var->margin[0], MIN_VARIANCE) : 1;
}

static void
estimate_table(const double *counts, int n, double alpha, double *params)
{
	for (int s = 0; s < n; s++)
		params[s] = counts[s] + alpha;
	normalize_sum(params, n);
}

static void
estimate_set(const double *counts, int n, double alpha, double *params)
{
	double total = counts[0] + 2 * alpha;

	for (int s = 0; s < n; s++)
		params[s] = total > 0 ? fmin((counts[1 + s] + alpha) / total, 1) : 0.5;
}

/* Newton's method on the likelihood, from the method of moments. */
static void
estimate_beta(const double *moments, const Variable *var, double *params)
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

void
node_estimate(ModelNode *node, const Schema *schema)
{
	const Family *family = node->family;
	const Variable *var = schema->vars[family->var];
	int step = pool_size(family, node->pooled);

	if (node->params == NULL)
		node->params = new_array(double, node_cells(node));
	for (int config = 0; config < family->n_configs; config += step)
	{
		const double *counts = family_block(family, config);
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		if (family->kind == VAR_GAUSSIAN)
			estimate_pool(node, var, config, step);
		else if (family->kind == VAR_BETA)
			estimate_beta(counts[0] > 0 ? counts : var->margin, var, params);
		else if (family->kind == VAR_SET)
			estimate_set(counts, var->n_states, node->alpha, params);
		else
			estimate_table(counts + (family->kind == VAR_WORDS), var->n_states, node->alpha,
						   params);
	}
}

/* Finishes a model whose nodes have their counts. */
void
model_estimate(Model *model, Prior prior)
{
	double log_likelihood = 0;

	model_require_states(model);
	model_require_tables(model, 2, "the model's counts and probabilities");
	if (prior.automatic)
		prior.count = best_prior_count(model, prior);
	model_set_prior(model, prior);
	for (int i = 0; i < model->n_nodes; i++)
	{
		node_estimate(model->nodes[i], model->schema);
		log_likelihood += node_log_likelihood(model->nodes[i]);
	}
	json_set(model->meta, "log_likelihood", json_number(log_likelihood));
}
