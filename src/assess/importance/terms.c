/*
 * The game of a regression: each input plays with all its terms.
 *
 * A set of inputs is worth the adjusted R squared of least squares on them, with an intercept,
 * which is the method of Lindeman, Merenda and Gold. So the shares do not depend on the prior, and
 * need more rows than coefficients.
 */
#include "assess/importance/importance.h"

#include "assess/importance/screening.h"
#include "assess/importance/term_effects.h"
#include "assess/importance/trend.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/kinds/regression_design.h"

/* Sets the inputs, and returns their game with a covariance of zeros. */
static Game *
group_terms(Contest *contest, const Model *model, const Regressor *terms, int p, int n_outcomes)
{
	int *sizes = new_array(int, p);

	contest->inputs = new_array(Importance, p);
	contest->size = totals_effective_size(&model->totals);
	for (int t = 0; t < p; t++)
	{
		if (t == 0 || terms[t].var != terms[t - 1].var)
			contest->inputs[contest->n_inputs++] = importance_of_input(model, terms[t].var);
		sizes[contest->n_inputs - 1]++;
	}
	return game_create(contest->n_inputs, sizes, n_outcomes);
}

/* The correlations of the terms and the target, from their factor about the means. */
static void
set_correlations(Game *game, const LeastSquares *squares)
{
	int n = game->n;
	const double *factor = squares->factor + squares->n + 1;
	double *lengths = new_array(double, n);
	double *row = new_array(double, n);

	for (int c = 0; c < n; c++)
	{
		lengths[c] = triangle_column_length(factor, squares->n, c);
		if (lengths[c] <= COLLINEAR * fabs(squares->factor[c + 1]))
			lengths[c] = 0;
	}
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int c = i; c < n; c++)
			row[c] = lengths[c] > 0 ? factor[(size_t) i * squares->n + c] / lengths[c] : 0;
		for (int c = i; c < n; c++)
			add_scaled(game->covariance + (size_t) c * (n + 1), row + c, row[c], n - c);
	}
}

/*
 * How the first outcome moves with one input alone. "contrast" gets the weights of the terms'
 * coefficients that measure the same slope, and stays zero if the states have no order.
 */
static Trend
trend_alone(const Game *game, int player, const Variable *var, double *contrast)
{
	int first = game->first[player];
	int size = player_size(game, player);
	const double *column = game->covariance + (size_t) first * game->n + game->n - game->n_outcomes;
	double variance = game_variance(game);
	double total = 0;
	double *means = new_array(double, size);
	Levels levels;

	if (var->kind != VAR_CATEGORICAL)
	{
		double left = fmax(variance - column[0] * column[0], 0);

		contrast[first] = 1;
		return (Trend){column[0] * sqrt((game->freedom - 1) / left), false};
	}
	for (int s = 0; s < size; s++)
		total += var->margin[s];
	for (int s = 0; s < size; s++)
		if (var->margin[s] > 0)
			means[s] = column[(size_t) s * game->n] * sqrt(total / var->margin[s] - 1);
	levels = levels_of_states(var, var->margin);
	for (int i = 0; i < levels.n; i++)
		contrast[first + levels.states[i]] = levels.contrast[i] / total;
	return levels_trend(&levels, means, variance * total / game->freedom);
}

bool
linear_has_spare_rows(const Model *model)
{
	const LeastSquares *squares = regression_of(model)->squares;
	int rank = 0;

	for (int t = 0; t < squares->n - 1; t++)
		rank += squares->factor[(size_t) t * (squares->n + 1)] > 0;
	return rank < totals_effective_size(&model->totals);
}

Contest
linear_contest(const Model *model, double level)
{
	const Regression *regression = regression_under_design(regression_of(model));
	double reach = regression_reach(regression, level);
	const LeastSquares *squares = regression->squares;
	Contest contest = {0};
	Game *all = group_terms(&contest, model, squares->terms + 1, regression->p, 1);
	double *contrast = new_array(double, regression->p);

	all->freedom = contest.size - 1;
	set_correlations(all, squares);
	set_term_effects(&contest, all, regression);
	screen_players(&contest, all, NULL);
	for (int j = 0; j < contest.n_inputs; j++)
	{
		Importance *input = &contest.inputs[j];
		Trend alone;
		Normal slope;

		CHECK_FOR_INTERRUPTS();
		set_zero(contrast, regression->p);
		alone = trend_alone(all, j, model->schema->vars[input->var], contrast);
		slope = regression_contrast(regression, contrast);
		alone.z /= sqrt(input->test_effect);
		input->direction =
			trend_direction(alone, (Trend){slope.mean / sqrt(slope.variance), false}, reach);
	}
	return contest;
}
