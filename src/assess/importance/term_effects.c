/*
 * An input's test and its value both move with a covariance of two sums of terms. Each effect is
 * the design's variance of that, over what normal rows of the effective number would give.
 */
#include "assess/importance/term_effects.h"

#include "math/vector.h"
#include "model/design/variance.h"

/* A sum of the terms and the target about their means. Its weights have the ones first. */
typedef struct Combination
{
	double *weights;
	int n_used;
	int *used;		/* those that are not zero */
	double *spread; /* the factor of the rows times the weights */
} Combination;

static Combination
combine(const LeastSquares *squares, double *weights)
{
	int n = squares->n;
	Combination sum = {weights, 1, new_array(int, n), new_array(double, n)};

	weights[0] = 0;
	for (int j = 1; j < n; j++)
	{
		if (weights[j] == 0)
			continue;
		sum.used[sum.n_used++] = j;
		weights[0] -= weights[j] * (squares->shifts[j] - squares->layers->shifts[j] +
									squares->factor[j] / squares->factor[0]);
		for (int i = 1; i <= j; i++)
			sum.spread[i] += weights[j] * squares->factor[(size_t) i * n + j] / squares->factor[0];
	}
	return sum;
}

static double
second_sum(const double *seconds, const Combination *a, const Combination *b)
{
	double sum = 0;

	CHECK_FOR_INTERRUPTS();
	for (const int *i = a->used; i < a->used + a->n_used; i++)
		for (const int *j = b->used; j < b->used + b->n_used; j++)
			sum += a->weights[*i] * b->weights[*j] * seconds[product_place((int[]){*i, *j}, 2)];
	return sum;
}

/* The weight, mean and sum of squares of a times b, from the products of four. */
static void
moments_of_fourths(const double *fourths, const Combination *a, const Combination *b,
				   double *moments)
{
	double sum = 0;
	double squares = 0;

	CHECK_FOR_INTERRUPTS();
	for (const int *i = a->used; i < a->used + a->n_used; i++)
		for (const int *j = b->used; j < b->used + b->n_used; j++)
		{
			double weight = a->weights[*i] * b->weights[*j];

			sum += weight * fourths[product_place((int[]){0, 0, *i, *j}, 4)];
			for (const int *k = a->used; k < a->used + a->n_used; k++)
				for (const int *l = b->used; l < b->used + b->n_used; l++)
					squares += weight * a->weights[*k] * b->weights[*l] *
							   fourths[product_place((int[]){*i, *j, *k, *l}, 4)];
		}
	moments[0] = fourths[0];
	moments[1] = sum / fourths[0];
	moments[2] = squares - sum * moments[1];
}

static double
product_effect(const Regression *regression, const Combination *a, const Combination *b)
{
	const Totals *totals = &regression->model->totals;
	const LayerMoments *sums = regression->squares->layers;
	double *layers = new_array(double, 3 * (int64) sums->n_layers);
	double moments[3] = {pow(regression->squares->factor[0], 2),
						 dot(a->spread, b->spread, sums->n)};
	double normal = dot(a->spread, a->spread, sums->n) * dot(b->spread, b->spread, sums->n) +
					moments[1] * moments[1];
	double effect;

	for (int layer = 0; layer < sums->n_layers; layer++)
	{
		const double *seconds = layer_seconds(sums, layer);
		double *own = layers + 3 * (size_t) layer;

		if (!(seconds[0] > 0))
			continue;
		own[0] = seconds[0];
		own[1] = second_sum(seconds, a, b) / own[0];
		if (layer_is_squared(totals->design, layer) && sums->order == 4)
			moments_of_fourths(layer_fourths(sums, layer), a, b, own);
		else if (layer_is_squared(totals->design, layer))
			own[2] = second_sum(seconds, a, a) * second_sum(seconds, b, b) / own[0] +
					 own[0] * own[1] * own[1];
	}
	effect =
		mean_precision(totals, moments, layers).variance * totals_effective_size(totals) / normal;
	pfree(layers);
	return isfinite(effect) ? effect : 1;
}

/* The mean effect on the input's coefficients, with the other inputs held fixed. */
static double
held_effect(const Regression *regression, int first, int size)
{
	const Totals *totals = &regression->model->totals;
	Regression independent = *regression;
	double *x = new_array(double, regression->p);
	double sum = 0;

	independent.posterior_spread = NULL;
	for (int j = first + (size > 1); j < first + size; j++)
	{
		double variances[2];

		for (int i = 0; i < 2; i++)
		{
			set_zero(x, regression->p);
			x[first] = -1;
			x[j] = 1;
			variances[i] = regression_contrast(i == 0 ? regression : &independent, x).variance;
		}
		sum += variances[0] / variances[1] / Max(size - 1, 1);
	}
	return sum * totals_effective_size(totals) / totals_size(totals);
}

/* The same for each of its terms alone, weighted by their variances. */
static double
alone_effect(const Regression *regression, int first, int size, const Combination *target)
{
	int n = regression->squares->n;
	double total = 0;
	double sum = 0;

	for (int j = first; j < first + size; j++)
	{
		double *weights = new_array(double, n);
		Combination term;
		double variance;

		weights[j + 1] = 1;
		term = combine(regression->squares, weights);
		variance = dot(term.spread, term.spread, n);
		total += variance;
		sum += variance * product_effect(regression, &term, target);
	}
	return total > 0 ? sum / total : 1;
}

/*
 * Among unrelated inputs, a row moves an input's Shapley value by its part of the fit, times the
 * target plus the residual.
 */
void
set_term_effects(Contest *contest, const Game *all, const Regression *regression)
{
	const LeastSquares *squares = regression->squares;
	int p = regression->p;
	double *weights = new_array(double, p + 2);
	Combination target;
	Combination with_residual;

	if (regression->posterior_spread == NULL || squares->layers->order == 0)
		return;
	contest->freedom = regression->design_freedom;

	/* A noise column enters these sums once, where its square is needed. */
	if (squares->noise >= 0 && squares->layers->order == 2 &&
		regression->model->totals.design->kind <= DESIGN_STRATA)
		return;
	weights[p + 1] = 1;
	target = combine(squares, copy_array(double, weights, p + 2));
	add_scaled(weights + 1, regression->coefficients, -0.5, p);
	with_residual = combine(squares, weights);
	for (int j = 0; j < contest->n_inputs; j++)
	{
		int first = all->first[j];
		int size = player_size(all, j);
		double *own = new_array(double, p + 2);
		Combination part;

		set_equal(own + first + 1, regression->coefficients + first, size);
		part = combine(squares, own);
		contest->inputs[j].value_effect = product_effect(regression, &part, &with_residual);
		contest->inputs[j].test_effect = fmax(alone_effect(regression, first, size, &target),
											  held_effect(regression, first, size));
	}
}
