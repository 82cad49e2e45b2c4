/*
 * The engine gives a pair's distribution in each class, and the classes are then mixed as they are
 * among those who answer the pair. That is not their mix in the sample if a question was routed, or
 * if one class skips it more than another.
 */
#include "assess/residuals/implied.h"

#include "math/vector.h"

struct Implied
{
	const Model *model;
	Inference *inference;
	Value *row; /* unknown but for the class */
	int k;
	const double *shares;
	double *rates; /* for each variable, the share of each class that answered it */
};

bool
implied_covers(const Model *model, int var)
{
	const Variable *variable = model->schema->vars[var];
	const Family *family = model->nodes[var]->family;

	return is_feature(model->schema, var, model->target) && !variable->hidden &&
		   !variable_is_empty(variable) && family->n_given > 0 && family->given[0] == model->target;
}

static void
fill_rates(const Implied *implied, const Family *item, const double *sizes)
{
	double *rates = implied->rates + (size_t) item->var * implied->k;
	int each = item->n_configs / implied->k;

	for (int config = 0; item->counts != NULL && config < item->n_configs; config++)
		rates[config / each] += family_weight(item, config);
	for (int c = 0; c < implied->k; c++)
		rates[c] = item->counts != NULL && sizes != NULL && sizes[c] > 0
					   ? fmin(rates[c] / sizes[c], 1)
					   : 1;
}

Implied *
implied_create(const Model *model)
{
	Implied *implied = new_object(Implied);
	const ModelNode *classes = model->nodes[model->target];
	int k = model->schema->vars[model->target]->n_states;

	*implied =
		(Implied){model, inference_create(model), unknown_row(model->schema),
				  k,	 classes->params,		  new_array(double, (int64) model->schema->n *k)};
	for (int v = 0; v < model->schema->n; v++)
		if (implied_covers(model, v))
			fill_rates(implied, model->nodes[v]->family, classes->family->counts);
	return implied;
}

/*
 * The model knows how many of each class answered each item, but not how many answered both. That
 * lies between what unrelated gaps and what nested gaps would give, and the pair's base says where.
 */
static double *
class_mix(const Implied *implied, ItemPair pair)
{
	const double *a = implied->rates + (size_t) pair.a * implied->k;
	const double *b = implied->rates + (size_t) pair.b * implied->k;
	double *mix = new_array(double, implied->k);
	double unrelated = 0;
	double nested = 0;
	double nesting;

	for (int c = 0; c < implied->k; c++)
	{
		unrelated += implied->shares[c] * a[c] * b[c];
		nested += implied->shares[c] * fmin(a[c], b[c]);
	}
	nesting = nested > unrelated
				  ? fmax(fmin((pair.answered - unrelated) / (nested - unrelated), 1), 0)
				  : 0;
	for (int c = 0; c < implied->k; c++)
		mix[c] = implied->shares[c] *
				 (nested > 0 ? (1 - nesting) * a[c] * b[c] + nesting * fmin(a[c], b[c]) : 1);
	normalize_sum(mix, implied->k);
	return mix;
}

/* False if the class is impossible. */
static bool
ask(Implied *implied, int class, ItemPair pair, bool jointly)
{
	Question question = {.row = implied->row,
						 .n_wanted = 2,
						 .wanted = (int[]){pair.a, pair.b},
						 .jointly = jointly,
						 .remedy = "link fewer items"};

	CHECK_FOR_INTERRUPTS();
	implied->row[implied->model->target].code = class;
	return infer(implied->inference, &question) > -INFINITY;
}

double *
implied_table(Implied *implied, ItemPair pair)
{
	Variable *const *vars = implied->model->schema->vars;
	int64 cells = (int64) vars[pair.a]->n_states * vars[pair.b]->n_states;
	const double *mix = class_mix(implied, pair);
	double *table;
	double *joint;

	memory_require(2.0 * (double) cells * sizeof(double), "the table of a pair",
				   "join rare states");
	table = new_array(double, cells);
	joint = new_array(double, cells);
	for (int c = 0; c < implied->k; c++)
		if (mix[c] > 0 && ask(implied, c, pair, true))
		{
			memset(joint, 0, cells * sizeof(double));
			inferred_joint(implied->inference, joint);
			add_scaled(table, joint, mix[c], cells);
		}
	return table;
}

/* A float is never linked to a categorical item. */
Mixture *
implied_means(Implied *implied, ItemPair pair)
{
	int n = implied->model->schema->vars[pair.a]->n_states;
	const double *mix = class_mix(implied, pair);
	Mixture *groups = new_array(Mixture, n);

	for (int c = 0; c < implied->k; c++)
	{
		const double *states;
		double mean;
		double variance;

		if (!(mix[c] > 0 && ask(implied, c, pair, false)))
			continue;
		inferred_moments(implied->inference, pair.b, &mean, &variance);
		states = inferred_marginal(implied->inference, pair.a);
		for (int s = 0; s < n; s++)
			if (mix[c] * states[s] > 0)
				mixture_add(&groups[s], mix[c] * states[s], mean, variance);
	}
	return groups;
}

/* Two Gaussians in one class. */
typedef struct Binormal
{
	double means[2];
	double variances[2];
	double covariance;
} Binormal;

/* The covariance is read from how far b moves when a is one deviation above its mean. */
static bool
find_binormal(Implied *implied, int class, ItemPair pair, Binormal *own)
{
	double moved;
	double variance;

	if (!ask(implied, class, pair, false))
		return false;
	inferred_moments(implied->inference, pair.a, &own->means[0], &own->variances[0]);
	inferred_moments(implied->inference, pair.b, &own->means[1], &own->variances[1]);
	implied->row[pair.a].number = own->means[0] + sqrt(own->variances[0]);
	if (ask(implied, class, pair, false))
	{
		inferred_moments(implied->inference, pair.b, &moved, &variance);
		own->covariance = (moved - own->means[1]) * sqrt(own->variances[0]);
	}
	implied->row[pair.a].number = NAN;
	return true;
}

static void
standardise(Binormal *own, const Mixture *wholes)
{
	for (int i = 0; i < 2; i++)
	{
		own->means[i] = (own->means[i] - wholes[i].mean) / sqrt(wholes[i].variance);
		own->variances[i] /= wholes[i].variance;
		own->covariance /= sqrt(wholes[i].variance);
	}
}

/*
 * A row's influence on a correlation r is xy - r (xx + yy) / 2, in standard units. This adds the
 * mean and variance of that quadratic form in one class.
 */
static void
add_influence(Mixture *influence, double weight, const Binormal *own, double r)
{
	double x = own->means[0];
	double y = own->means[1];
	double xx = own->variances[0];
	double yy = own->variances[1];
	double xy = own->covariance;
	double slopes[] = {y - r * x, x - r * y};

	mixture_add(influence, weight, xy + x * y - r * (xx + x * x + yy + y * y) / 2,
				(pow(xy - r * xx, 2) + pow(xy - r * yy, 2)) / 2 + (yy - r * xy) * (xx - r * xy) +
					slopes[0] * slopes[0] * xx + 2 * slopes[0] * slopes[1] * xy +
					slopes[1] * slopes[1] * yy);
}

Correlation
implied_correlation(Implied *implied, ItemPair pair)
{
	double *mix = class_mix(implied, pair);
	Binormal *classes = new_array(Binormal, implied->k);
	Mixture wholes[2] = {0};
	Mixture influence = {0};
	double r = 0;

	for (int c = 0; c < implied->k; c++)
		if (mix[c] > 0 && find_binormal(implied, c, pair, &classes[c]))
			for (int i = 0; i < 2; i++)
				mixture_add(&wholes[i], mix[c], classes[c].means[i], classes[c].variances[i]);
		else
			mix[c] = 0;
	for (int c = 0; c < implied->k; c++)
	{
		standardise(&classes[c], wholes);
		r += mix[c] * (classes[c].covariance + classes[c].means[0] * classes[c].means[1]);
	}
	for (int c = 0; c < implied->k; c++)
		if (mix[c] > 0)
			add_influence(&influence, mix[c], &classes[c], r);
	return (Correlation){r, influence.variance};
}
