/*
 * The table node: a block holds a probability for each state, and has a symmetric Dirichlet prior.
 */
#include "model/nodes/table.h"

#include "math/special.h"
#include "model/nodes/conjugate.h"

#define SUM_TOLERANCE 1e-6

int
table_width(const Family *family)
{
	return family->width;
}

double
table_n_free(const ModelNode *node)
{
	double n = 0;

	for (int config = 0; config < node->family->n_configs; config++)
		n += Max(node_possible_outcomes(node, config) - 1, 0);
	return n;
}

void
table_check(const ModelNode *node, const double *params, const char *owner)
{
	int n = node_width(node);

	for (int s = 0; s < n; s++)
		if (!is_within(params[s], 0, 1))
			bad_value("\"%s\" has the probability %s", owner, number_text(params[s]));
	if (node->kind->sums_to_one && n > 0 && fabs(sum_of(params, n) - 1) > SUM_TOLERANCE)
		bad_value("a row of the table of \"%s\" sums to %s, not 1", owner,
				  number_text(sum_of(params, n)));
}

void
table_estimate(ModelNode *node, const Schema *schema)
{
	int n = node_width(node);
	double alpha = node->alpha;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < n; s++)
			params[s] = counts[s] + alpha;
		normalize_sum(params, n);
	}
	node_restore_zeros(node);
}

double
table_log_likelihood(const ModelNode *node, int config, const double *params)
{
	const double *counts = node_state_counts(node, config);
	double sum = 0;

	for (int s = 0; s < node_width(node); s++)
		sum += x_log_y(counts[s], params[s]);
	return sum;
}

double
table_log_prior(const ModelNode *node)
{
	double sum = 0;

	/* A tiny alpha can round a probability to 0. */
	for (int64 i = 0; i < node_cells(node); i++)
		if (node->zeros == NULL || !node->zeros[i])
			sum += log(fmax(node->params[i], 1e-300));
	return node->alpha * sum;
}

void
table_scatter(const ModelNode *node, double *params, double spread, Random *random)
{
	for (int s = 0; s < node_width(node); s++)
		params[s] *= exp(spread * random_normal(random));
	normalize_sum(params, node_width(node));
}

double
table_log_evidence(const ModelNode *node, const Schema *schema, double alpha)
{
	double sum = 0;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		int n = node_width(node);

		CHECK_FOR_INTERRUPTS();
		sum += dirichlet_evidence(counts, n, alpha);

		/* A cell that is held at zero has no count, so only the prior's total changes. */
		if (node->zeros != NULL)
			sum += log_rising(n * alpha, sum_of(counts, n)) -
				   log_rising(node_possible_outcomes(node, config) * alpha, sum_of(counts, n));
	}
	return sum;
}

void
table_variational(ModelNode *node, const Schema *schema)
{
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *counts = node_state_counts(node, config);
		double *params = node_block(node, config);
		double total =
			digamma(sum_of(counts, n) + node_possible_outcomes(node, config) * node->alpha);

		CHECK_FOR_INTERRUPTS();
		node->offsets[config] = 0;
		for (int s = 0; s < n; s++)
			params[s] = node_holds_zero(node, config, s)
							? 0
							: fmax(exp(digamma(counts[s] + node->alpha) - total), 1e-300);
	}
}

void
table_prepare(Density *density)
{
	const ModelNode *node = density->node;
	int n = node_width(node);

	if (density->logs == NULL)
		density->logs = new_array(double, node_cells(node));
	for (int config = 0; config < node->family->n_configs; config++)
	{
		const double *params = node_block(node, config);
		double *logs = density->logs + (size_t) config * n;

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < n; s++)
			logs[s] = log(params[s]);
	}
}

double
table_log_density(const Density *density, int config, const Value *row)
{
	const ModelNode *node = density->node;

	return density->logs[(size_t) config * node_width(node) + row[node->family->var].code];
}

Value
table_draw(const ModelNode *node, int config, const Value *row, Random *random)
{
	return (Value){.code = random_choice(random, node_block(node, config), node_width(node))};
}

void
table_log_odds_terms(const ModelNode *node, const Variable *var, TermSink put, void *argument)
{
	for (int s = 0; s < var->n_states; s++)
		put(argument, "has", var->states[s],
			log(node_block(node, 1)[s]) - log(node_block(node, 0)[s]));
}

/*
 * A probability is the square of its coordinate, so that zero is an ordinary point, and the
 * likelihood curves about equally in every direction.
 */
void
table_to_coordinates(const ModelNode *node, const Schema *schema, double *x)
{
	for (int64 i = 0; i < node_cells(node); i++)
		x[i] = sqrt(node->params[i]);
}

void
table_from_coordinates(ModelNode *node, const Schema *schema, const double *x)
{
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++, x += n)
	{
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < n; s++)
			params[s] = pow(fmin(fabs(x[s]), 1e100), 2);
		normalize_sum(params, n);
	}
}

void
table_gradient(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++, x += n, gradient += n)
	{
		const double *counts = node_state_counts(node, config);
		const double *params = node_block(node, config);
		double total = sum_of(counts, n) + node_possible_outcomes(node, config) * node->alpha;

		for (int s = 0; s < n; s++)
			gradient[s] = x[s] != 0 ? 2 * (counts[s] + node->alpha - total * params[s]) / x[s] : 0;
	}
}

/* The Dirichlet's normalising constant. */
double
table_rest_of_prior(const ModelNode *node, const Schema *schema, const double *x, double *gradient)
{
	double sum = 0;

	for (int config = 0; config < node->family->n_configs; config++)
	{
		double n = node_possible_outcomes(node, config);

		CHECK_FOR_INTERRUPTS();
		sum += lgamma(n * node->alpha) - n * lgamma(node->alpha);
	}
	return sum;
}

/* Steps are in the softmax basis, where a Dirichlet is nearest to a Gaussian (MacKay 1998). */
double
table_laplace_step(double x, double step)
{
	return x * exp(step / 2);
}

double
table_laplace_slope(double x)
{
	return x / 2;
}

const NodeKind table_node = {
	.column = VAR_CATEGORICAL,
	.factor = FACTOR_TABLE,
	.has_probabilities = true,
	.sums_to_one = true,
	.width = table_width,
	.n_free = table_n_free,
	.check = table_check,
	.observe = node_count_row,
	.estimate = table_estimate,
	.log_likelihood = table_log_likelihood,
	.log_prior = table_log_prior,
	.scatter = table_scatter,
	.log_evidence = table_log_evidence,
	.variational = table_variational,
	.prepare = table_prepare,
	.log_density = table_log_density,
	.draw = table_draw,
	.log_odds_terms = table_log_odds_terms,
	.to_coordinates = table_to_coordinates,
	.from_coordinates = table_from_coordinates,
	.gradient = table_gradient,
	.rest_of_prior = table_rest_of_prior,
	.laplace_step = table_laplace_step,
	.laplace_slope = table_laplace_slope,
};
