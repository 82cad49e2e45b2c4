/*
 * A classifier holds no distribution of its inputs, so summing over the absent ones is approximate.
 * There are two estimates, each exact at one end.
 *
 * From few answers: add what each says alone to the base rates, discounted for what they share, as
 * linear discriminant analysis would. With no answer that is the base rate, and with one its own
 * rate.
 *
 * From most answers: take their credits, predict the absent credits from them by regression, and
 * shrink the total for the variance that is left (MacKay 1992). With all answers that is the model.
 *
 * The second counts for as much as the answers explain beyond the best one of them alone.
 */
#include "infer/logit/partial.h"

#include "math/triangle.h"
#include "math/vector.h"
#include "model/logit/alone.h"

/* Added to variances, as a share of them, so that answers that agree closely get like weights. */
#define RIDGE 0.05
#define LEAST_VARIANCE 1e-12
#define LARGEST_WEIGHT 10

struct Partial
{
	const Logit *logit;
	const Spread *spread;
	const Alone *alone;

	/* These hold for one pattern of absent inputs, which is often that of the next row too. */
	bool planned;
	bool *absent;
	double *discounts; /* of each input's scores alone, in the first estimate */
	double *slopes;	   /* of the absent credits on them, in the second */
	double blend;	   /* the weight of the second */
	double shrinkage;

	int n_known;
	int known[MAX_LEADERS]; /* the leaders that are given, and say something */
	double matrix[MAX_LEADERS * MAX_LEADERS];
	double *scores;
};

Partial *
partial_create(const Logit *logit)
{
	Partial *partial = new_object(Partial);
	int n = logit->slots->n_inputs;

	partial->logit = logit;
	partial->spread = logit->spread;
	partial->alone = alone_create(logit);
	partial->absent = new_array(bool, n);
	partial->discounts = new_array(double, n);
	partial->slopes = new_array(double, n);
	partial->scores = new_array(double, logit->slots->width);
	return partial;
}

/* Solves in place, with the known leaders' rows and columns of a covariance. */
static void
solve_known(Partial *partial, const double *covariance, int stride, double *x)
{
	int n = partial->n_known;

	for (int a = 0; a < n; a++)
	{
		for (int b = 0; b < n; b++)
			partial->matrix[a * n + b] = covariance[partial->known[a] * stride + partial->known[b]];
		partial->matrix[a * n + a] = partial->matrix[a * n + a] * (1 + RIDGE) + LEAST_VARIANCE;
	}
	if (!triangle_factor(partial->matrix, n, 1e-6))
	{
		set_zero(x, n);
		return;
	}
	triangle_solve_transposed(partial->matrix, n, n, x);
	triangle_solve(partial->matrix, n, n, x);
	for (int a = 0; a < n; a++)
		x[a] = fmax(fmin(x[a], LARGEST_WEIGHT), -LARGEST_WEIGHT);
}

/*
 * A calibrated log likelihood ratio that is normal has a variance, within a class, equal to the
 * distance between the classes' means. An input with no covariances gets a discount halfway, in
 * logs, between that of independent answers and that of equal ones.
 */
static void
plan_discounts(Partial *partial, int n_given)
{
	const Spread *spread = partial->spread;
	double x[MAX_LEADERS] = {0};

	for (int i = 0; i < partial->logit->slots->n_inputs; i++)
		partial->discounts[i] = 1 / sqrt(Max(n_given, 1));
	for (int a = 0; a < partial->n_known; a++)
		x[a] = spread->within[(size_t) partial->known[a] * (spread->n_leaders + 1)] * (1 + RIDGE) +
			   LEAST_VARIANCE;
	solve_known(partial, spread->within, spread->n_leaders, x);
	for (int a = 0; a < partial->n_known; a++)
		partial->discounts[spread->leaders[partial->known[a]]] = x[a];
}

/*
 * Writes the sum of the absent credits as a combination of the covariance's columns, and returns
 * the variance that this misses. It is the absent leaders' credits, or else the total less the
 * given leaders' credits, whichever neglects less.
 */
static double
combine_absent(const Partial *partial, double *combination)
{
	const Spread *spread = partial->spread;
	double neglected[2] = {0};
	bool by_total;

	for (int i = 0, leader = 0; i < partial->logit->slots->n_inputs; i++)
		if (leader < spread->n_leaders && spread->leaders[leader] == i)
			leader++;
		else
			neglected[partial->absent[i]] += spread->credit_variances[i];
	by_total = neglected[false] < neglected[true];
	combination[total_column(spread)] = by_total;
	for (int leader = 0; leader < spread->n_leaders; leader++)
		combination[credit_column(spread, leader)] =
			(double) partial->absent[spread->leaders[leader]] - by_total;
	return by_total ? 0 : neglected[true];
}

/* Returns the variance of the absent credits that the regression leaves. */
static double
plan_slopes(Partial *partial)
{
	const Spread *spread = partial->spread;
	int n = spread_size(spread);
	double combination[2 * MAX_LEADERS + 1] = {0};
	double variance = combine_absent(partial, combination);
	double products[MAX_LEADERS] = {0};
	double x[MAX_LEADERS] = {0};

	for (int a = 0; a < n; a++)
		variance += combination[a] * dot(spread->covariance + (size_t) a * n, combination, n);
	for (int a = 0; a < partial->n_known; a++)
		x[a] = products[a] =
			dot(spread->covariance + (size_t) partial->known[a] * n, combination, n);
	solve_known(partial, spread->covariance, n, x);
	set_zero(partial->slopes, partial->logit->slots->n_inputs);
	for (int a = 0; a < partial->n_known; a++)
		partial->slopes[spread->leaders[partial->known[a]]] = x[a];
	return fmax(variance - dot(x, products, partial->n_known), 0);
}

/* The variance of the total score that the best of the answers leaves by itself. */
static double
left_by_one(const Partial *partial)
{
	const Spread *spread = partial->spread;
	int total = total_column(spread);
	double best = 0;

	for (int a = 0; a < partial->n_known; a++)
	{
		int known = partial->known[a];
		double product = spread_covariance(spread, known, total);

		best = fmax(best, product * product / spread_covariance(spread, known, known));
	}
	return spread_covariance(spread, total, total) - best;
}

static void
plan(Partial *partial, const bool *absent)
{
	const Spread *spread = partial->spread;
	int n = partial->logit->slots->n_inputs;
	int n_given = 0;
	double left;

	partial->planned = false;
	for (int i = 0; i < n; i++)
		n_given += !(partial->absent[i] = absent[i]);
	partial->n_known = 0;
	for (int leader = 0; leader < spread->n_leaders; leader++)
		if (!absent[spread->leaders[leader]] &&
			spread_covariance(spread, leader, leader) > LEAST_VARIANCE)
			partial->known[partial->n_known++] = leader;
	plan_discounts(partial, n_given);
	left = plan_slopes(partial);
	partial->shrinkage = 1 / sqrt(1 + M_PI * left / 8);
	partial->blend =
		n_given <= 1 ? 0 : fmax(1 - left / fmax(left_by_one(partial), LEAST_VARIANCE), 0);
	partial->planned = true;
}

void
partial_adjust(Partial *partial, const Value *row, const bool *absent, double *constant,
			   double *parts)
{
	const Slots *slots = partial->logit->slots;
	const Spread *spread = partial->spread;
	int width = slots->width;
	double *alone = partial->scores;
	double first;
	double second;

	if (!partial->planned || memcmp(partial->absent, absent, slots->n_inputs * sizeof(bool)) != 0)
		plan(partial, absent);
	first = 1 - partial->blend;
	second = partial->blend * partial->shrinkage;
	scale_by(constant, second, width);
	add_scaled(constant, alone_base_scores(partial->alone), first, width);
	for (int i = 0; i < slots->n_inputs; i++)
	{
		double *part = parts + (size_t) i * width;
		const double *mean = spread->alone_means + (size_t) i * width;

		if (absent[i])
		{
			add_scaled(constant, spread->credit_means + (size_t) i * width, second, width);
			continue;
		}
		if (slots->inputs[i].kind == INPUT_ITEMS)
		{
			set_equal(alone, part, width);
			add_scaled(constant, mean, -first * partial->discounts[i], width);
		}
		else
			alone_scores(partial->alone, i, row[slots->inputs[i].var], (LeftOut){0}, alone);
		scale_by(part, second, width);
		add_scaled(part, alone, first * partial->discounts[i] + second * partial->slopes[i], width);
		add_scaled(constant, mean, -second * partial->slopes[i], width);
	}
}
