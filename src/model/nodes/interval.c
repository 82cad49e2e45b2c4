/*
 * Credible intervals. A weighted or clustered sample tells less than as many independent rows
 * would, so counts are first shrunk to the effective sample size of the very share or mean (Korn
 * and Graubard 1998).
 */
#include "model/nodes/interval.h"

#include "math/special.h"
#include "model/design/variance.h"
#include "model/nodes/estimates.h"

const OptionSpec level_option[] = {
	{"level", OPTION_NUMBER, "0.9", 1e-9, 1 - 1e-9, .otherwise = 0.95}, {NULL}};

/* An unsmoothed table has no proper prior, so its intervals use Jeffreys's. */
#define JEFFREYS_ALPHA 0.5

/* Kish's factor for the whole sample, which serves where the design gives none. */
static double
overall_share(const Model *model)
{
	double size = totals_size(&model->totals);

	return size > 0 ? totals_effective_size(&model->totals) / size : 1;
}

/* What the design says of a state's share or, if "state" is -1, of a number's mean. */
typedef struct Sampled
{
	Precision precision;
	double share; /* the effective size over the weight */
} Sampled;

static Sampled
sampled_mean(const Model *model, const Family *family, int config, int state)
{
	double *layers = new_array(double, 3 * (int64) family->n_layers);
	double moments[3];
	Sampled sampled;

	family_mean_moments(family, config, state, moments, layers);
	sampled.precision = mean_precision(&model->totals, moments, layers);
	sampled.share = mean_effective_size(&model->totals, moments, sampled.precision) / moments[0];

	/* Rows that all agree show no design effect, so only their weights can count against them. */
	if (isnan(sampled.share) && model->totals.design->kind == DESIGN_WEIGHTS && layers[0] > 0)
		sampled.share = moments[0] / layers[0];
	else if (isnan(sampled.share))
		sampled.share =
			overall_share(model) *
			(family->base != NULL && model->totals.weighting == WEIGHTING_SAMPLING && moments[0] > 0
				 ? family->base[config] / family_weight(family, config)
				 : 1);
	pfree(layers);
	return sampled;
}

/*
 * A cell with less than a row, or at the boundary, shows no design effect, and is known no better
 * than if its rows had been observed.
 */
double
share_effective_size(const Model *model, double share, double variance, double weight)
{
	double size = share * (1 - share) / variance;

	if (isnan(variance))
		return NAN;
	if (!(size > 0) || fmin(share, 1 - share) * weight < 1)
	{
		/* A share that EM has driven next to 0 would be worth no rows, however small its error. */
		double inside = fmin(sqrt(variance), 0.5);

		size = size > 0 ? fmax(size, inside * (1 - inside) / variance) : INFINITY;
		return fmin(size, weight * overall_share(model));
	}
	return fmin(size, 1e9 * weight);
}

/* The Beta distribution with the estimate's variance, smoothed no less than by Jeffreys's prior. */
static Bounds
fitted_probability_interval(const Model *model, const ModelNode *node, int config, int state,
							double level)
{
	double p = node_block(node, config)[state];
	Precision precision = {estimate_variance(node, (int64) config * node_width(node) + state),
						   errors_freedom(model)};
	double weight = node_trials(node, config) + node_possible_outcomes(node, config) * node->alpha;
	double size = share_effective_size(model, p, precision.variance, weight);
	double extra = fmax(JEFFREYS_ALPHA - node->alpha, 0);
	double a;
	double b;

	if (isnan(size) || !(precision.freedom > 0))
		return (Bounds){NAN, NAN};
	if (model->totals.design != NULL && isfinite(precision.freedom))
		size *= freedom_discount(model->totals.design, precision, level);
	a = fmax(size * p + extra, JEFFREYS_ALPHA);
	b = fmax(size * (1 - p) + extra, JEFFREYS_ALPHA);
	return (Bounds){fmin(beta_quantile((1 - level) / 2, a, b), p),
					fmax(beta_quantile((1 + level) / 2, a, b), p)};
}

static Bounds
student_interval(double mean, Precision precision, double level)
{
	double half;

	if (!(precision.variance > 0 && precision.freedom > 0))
		return (Bounds){NAN, NAN};
	half = student_upper_quantile((1 - level) / 2, precision.freedom) * sqrt(precision.variance);
	return (Bounds){mean - half, mean + half};
}

static Bounds
fitted_mean_interval(const Model *model, const ModelNode *node, int config, double level)
{
	Precision precision = {estimate_variance(node, config), errors_freedom(model)};
	double weight = family_weight(node->family, config);

	if (node->family->n_inputs > 0 || !(precision.variance > 0 && weight > 0))
		return (Bounds){NAN, NAN};
	if (design_is_declared(model->totals.design) && isfinite(precision.freedom))
		return student_interval(node_mean(node, config, NULL), precision, level);
	return node->kind->mean_interval(
		node, config, fmin(node_variance(node, config) / weight / precision.variance, 1e9), level);
}

/* One cell of a Dirichlet posterior is Beta. */
Bounds
probability_interval(const Model *model, const ModelNode *node, int config, int state, double level)
{
	int states = node_possible_outcomes(node, config);
	double alpha = node->alpha > 0 ? node->alpha : JEFFREYS_ALPHA;
	double share = overall_share(model);
	double count;
	double a;
	double b;

	if (node->family->counts == NULL)
		return (Bounds){NAN, NAN};
	if (node_holds_zero(node, config, state))
		return (Bounds){0, 0};
	if (states == 1)
		return (Bounds){1, 1};
	if (counts_are_expected(model, node))
		return fitted_probability_interval(model, node, config, state, level);
	if (node->family->layers != NULL && node_trials(node, config) > 0)
	{
		Sampled sampled = sampled_mean(model, node->family, config, state);

		if (isnan(sampled.precision.variance) && design_is_declared(model->totals.design))
			return (Bounds){NAN, NAN};
		share = fmin(sampled.share, 1e9) *
				freedom_discount(model->totals.design, sampled.precision, level);
	}
	count = node_state_counts(node, config)[state];
	a = share * count + alpha;
	b = share * fmax(node_trials(node, config) - count, 0) + (states - 1) * alpha;
	return (Bounds){beta_quantile((1 - level) / 2, a, b), beta_quantile((1 + level) / 2, a, b)};
}

Bounds
mean_interval(const Model *model, const ModelNode *node, int config, double level)
{
	const Family *family = node->family;
	Sampled sampled;

	if (family->counts == NULL || node->kind->mean_interval == NULL)
		return (Bounds){NAN, NAN};
	if (counts_are_expected(model, node))
		return fitted_mean_interval(model, node, config, level);
	if (family->layers == NULL || family->n_inputs > 0 || family_weight(family, config) == 0)
		return node->kind->mean_interval(node, config, overall_share(model), level);
	sampled = sampled_mean(model, family, config, -1);
	if (!design_is_declared(model->totals.design))
		return node->kind->mean_interval(node, config, sampled.share, level);
	return student_interval(node_mean(node, config, NULL), sampled.precision, level);
}

/* What the counts of one block are shares of: the rows, or for words all the words in them. */
double
node_trials(const ModelNode *node, int config)
{
	return node->kind->sums_to_one ? sum_of(node_state_counts(node, config), node_width(node))
								   : family_weight(node->family, config);
}
