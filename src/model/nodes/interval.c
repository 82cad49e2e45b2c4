/*
 * Credible intervals. Unequal sampling weights tell less than as many equal rows would, so counts
 * are first shrunk to the effective sample size.
 */
#include "model/nodes/interval.h"

#include "math/special.h"

const OptionSpec level_option[] = {
	{"level", OPTION_NUMBER, "0.9", 1e-9, 1 - 1e-9, .otherwise = 0.95}, {NULL}};

/* An unsmoothed table has no proper prior, so its intervals use Jeffreys's. */
#define JEFFREYS_ALPHA 0.5

static double
effective_share(const Model *model)
{
	double size = totals_size(&model->totals);

	return size > 0 ? totals_effective_size(&model->totals) / size : 1;
}

/* One cell of a Dirichlet posterior is Beta. */
Bounds
probability_interval(const Model *model, const ModelNode *node, int config, int state, double count,
					 double trials, double level)
{
	int states = node_possible_outcomes(node, config);
	double alpha = node->alpha > 0 ? node->alpha : JEFFREYS_ALPHA;
	double a = effective_share(model) * count + alpha;
	double b = effective_share(model) * fmax(trials - count, 0) + (states - 1) * alpha;

	if (isnan(count))
		return (Bounds){NAN, NAN};
	if (node_holds_zero(node, config, state))
		return (Bounds){0, 0};
	if (states == 1)
		return (Bounds){1, 1};
	return (Bounds){beta_quantile((1 - level) / 2, a, b), beta_quantile((1 + level) / 2, a, b)};
}

Bounds
mean_interval(const Model *model, const ModelNode *node, int config, double level)
{
	if (node->family->counts == NULL || node->kind->mean_interval == NULL)
		return (Bounds){NAN, NAN};
	return node->kind->mean_interval(node, config, effective_share(model), level);
}

/* What the counts of one block are shares of: the rows, or for words all the words in them. */
double
node_trials(const ModelNode *node, int config)
{
	return node->kind->sums_to_one ? sum_of(node_state_counts(node, config), node_width(node))
								   : family_weight(node->family, config);
}
