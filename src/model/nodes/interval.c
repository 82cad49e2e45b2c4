/*
 * Credible intervals. Unequal sampling weights tell less than as many equal rows would, so counts
 * are first shrunk to the effective sample size.
 */
#include "model/nodes/interval.h"

#include "math/special.h"

const OptionSpec level_option[] = {{"level", OPTION_NUMBER, "0.9", 1e-9, 1 - 1e-9}, {NULL}};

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
probability_interval(const Model *model, const ModelNode *node, double count, double weight,
					 double level)
{
	int states = node->family->kind == VAR_SET ? 2 : node_width(node);
	double alpha = node->alpha > 0 ? node->alpha : JEFFREYS_ALPHA;
	double a = effective_share(model) * count + alpha;
	double b = effective_share(model) * fmax(weight - count, 0) + (states - 1) * alpha;

	if (isnan(count))
		return (Bounds){NAN, NAN};
	if (states == 1)
		return (Bounds){1, 1};
	return (Bounds){beta_quantile((1 - level) / 2, a, b), beta_quantile((1 + level) / 2, a, b)};
}

/* Student's t, as the reference prior gives. It is for a Gaussian with no Gaussian parents. */
Bounds
mean_interval(const Model *model, const ModelNode *node, int config, double level)
{
	const Family *family = node->family;
	const double *params = node_block(node, config);
	int pool = pool_size(family, node->pooled);
	double weight = 0;
	double freedom = 0;
	double half;

	if (family->counts == NULL || family->kind != VAR_GAUSSIAN || family->n_inputs > 0 ||
		family_weight(family, config) == 0)
		return (Bounds){NAN, NAN};
	for (int other = config - config % pool; other < config - config % pool + pool; other++)
	{
		weight += effective_share(model) * family_weight(family, other);
		freedom -= family_weight(family, other) > 0;
	}
	freedom += weight;
	if (freedom < 1)
		return (Bounds){NAN, NAN};
	half = student_upper_quantile((1 - level) / 2, freedom) *
		   sqrt(params[1] * weight / freedom /
				(effective_share(model) * family_weight(family, config)));
	return (Bounds){params[0] - half, params[0] + half};
}
