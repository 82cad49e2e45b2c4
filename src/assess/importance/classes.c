/*
 * The game of a logistic regression: each input plays with all its columns, and the outcomes are
 * the classes, or their ranks if they are ordinal. With one outcome a set's worth is then its score
 * statistic, which is close to the likelihood ratio of a refit. The fitted log-odds would not
 * serve, since a rare state that separates the classes has an effect as large as the prior allows.
 */
#include "assess/importance/importance.h"

#include "assess/importance/screening.h"
#include "assess/importance/trend.h"
#include "math/special.h"
#include "math/vector.h"
#include "model/kinds/logistic.h"

/* Of a column, which is an indicator or a standardized number. */
#define LEAST_VARIANCE 1e-12

/* The constant, if there is one, comes before the inputs' columns. */
static int
first_column(const Predictors *predictors)
{
	return predictors->columns[0] + 1;
}

bool
logistic_has_spare_rows(const Model *model)
{
	const Logistic *logistic = model->own;
	int n = logistic->predictors->n_columns;
	int varying = 0;

	for (int c = first_column(logistic->predictors); c < n; c++)
		varying += logistic->design[(size_t) c * (n + 1)] > 0;
	return logistic->freedom >= 1 && varying + 1 < totals_effective_size(&model->totals);
}

static const double *
class_covariances(const Logistic *logistic, int column)
{
	return logistic->class_covariances + (size_t) column * logistic->logit.slots->n_classes;
}

/* The outcomes' own block: the covariance of the classes' indicators. */
static void
set_indicators(Game *game, const double *rates)
{
	int m = game->n_outcomes;
	double squares = 0;

	for (int k = 0; k < m; k++)
		for (int l = 0; l < m; l++)
		{
			double covariance = rates[k] * ((k == l) - rates[l]);

			game->covariance[(size_t) (game->n - m + k) * game->n + game->n - m + l] = covariance;
			squares += covariance * covariance;
		}
	if (squares > 0)
		game->dimensions = pow(game_variance(game), 2) / squares;
}

static Game *
columns_game(const Logistic *logistic, const ClassOrder *order, const double *rates)
{
	const Predictors *predictors = logistic->predictors;
	const Slots *slots = predictors->slots;
	int *sizes = new_array(int, slots->n_inputs);
	int first = first_column(predictors);
	int p = predictors->n_columns - first;
	bool by_rank = predictors->n_scores == 1 && order != NULL;
	Game *game;

	for (int i = 0; i < slots->n_inputs; i++)
		for (int place = 0; place < slots->inputs[i].size; place++)
			sizes[i] += predictors->columns[slots->inputs[i].first + place] >= 0;
	game = game_create(slots->n_inputs, sizes, by_rank ? 1 : slots->n_classes);
	for (int c = 0; c < p; c++)
	{
		double *line = game->covariance + (size_t) c * game->n;

		set_equal(line, logistic->design + (size_t) (first + c) * (first + p) + first, p);
		if (by_rank)
			line[p] = dot(class_covariances(logistic, first + c), order->ranks, slots->n_classes);
		else
			set_equal(line + p, class_covariances(logistic, first + c), slots->n_classes);

		/* Sums of products leave a constant column with a variance that is only rounding error. */
		if (line[c] < LEAST_VARIANCE)
			line[c] = 0;
	}
	if (by_rank)
		game->covariance[(size_t) p * (p + 2)] = order->variance;
	else
		set_indicators(game, rates);
	game_standardize(game);
	return game;
}

/* Adds to the weights of a slot's parameters, so that they measure a move towards later classes. */
static void
weigh_slot(double *weights, const Predictors *predictors, int slot, double weight,
		   const double *by_class)
{
	if (predictors->columns[slot] >= 0)
		add_scaled(weights + slot_parameter(predictors, slot), by_class, weight,
				   predictors->n_scores);
}

static double
direction_of(const Model *model, const Input *input, const ClassOrder *order,
			 const double *by_class, double test_effect, double reach)
{
	const Logistic *logistic = model->own;
	const Predictors *predictors = logistic->predictors;
	const Variable *var = model->schema->vars[input->var];
	double *weights = new_array(double, predictors->size);
	double size = totals_effective_size(&model->totals) / test_effect;
	Trend alone;
	Normal held;

	if (input->kind == INPUT_LINE)
	{
		int column = predictors->columns[input->first];
		double variance = logistic->design[(size_t) column * (predictors->n_columns + 1)];

		alone = (Trend){
			dot(class_covariances(logistic, column), order->ranks, predictors->slots->n_classes) *
				sqrt(size / (variance * order->variance)),
			false};
		weigh_slot(weights, predictors, input->first, 1, by_class);
	}
	else
	{
		Levels levels = levels_of_input(&logistic->logit, input, var);

		alone = class_trend(&logistic->logit, input, &levels, order,
							totals_size(&model->totals) / size);
		for (int i = 0; i < levels.n; i++)
			weigh_slot(weights, predictors, input->first + levels.states[i], levels.contrast[i],
					   by_class);
	}
	held = logistic_contrast(logistic, weights);
	pfree(weights);
	return trend_direction(alone, (Trend){held.mean / sqrt(held.variance), false}, reach);
}

/*
 * The contest's size already allows for uneven weights. No input counts as better known than that,
 * since the few rows of a rare state often happen to agree.
 */
static void
follow_design(Contest *contest, const Model *model)
{
	const Logistic *logistic = model->own;
	double weights_effect = totals_size(&model->totals) / contest->size;

	contest->freedom = logistic->freedom;
	for (int i = 0; i < contest->n_inputs; i++)
		contest->inputs[i].test_effect = contest->inputs[i].value_effect =
			fmax(logistic->design_effects[i + 1] / weights_effect, 1);
}

Contest
logistic_contest(const Model *model, double level)
{
	const Logistic *logistic = model->own;
	const Slots *slots = logistic->logit.slots;
	const Variable *target = model->schema->vars[model->target];
	double *rates = copy_array(double, target->margin, slots->n_classes);
	double *by_class = new_array(double, slots->n_classes);
	const ClassOrder *order = class_order(target, rates, logistic->predictors->n_scores == 1);
	Contest contest = {slots->n_inputs, new_array(Importance, slots->n_inputs),
					   .size = totals_effective_size(&model->totals)};
	Game *all;

	for (int i = 0; i < slots->n_inputs; i++)
		contest.inputs[i] = importance_of_input(model, slots->inputs[i].var);
	if (logistic->design_effects != NULL)
		follow_design(&contest, model);
	normalize_sum(rates, slots->n_classes);
	all = columns_game(logistic, order, rates);
	all->freedom = contest.size - 1;
	screen_players(&contest, all, NULL);
	if (order == NULL || (logistic->predictors->n_scores > 1 && order_is_refuted(model)))
		return contest;
	for (int k = 1; k < slots->n_classes; k++)
		by_class[k - 1] = logistic->predictors->n_scores == 1 ? 1 : rates[k] * order->ranks[k];
	for (int i = 0; i < slots->n_inputs; i++)
		contest.inputs[i].direction =
			direction_of(model, &slots->inputs[i], order, by_class, contest.inputs[i].test_effect,
						 logistic_reach(logistic, level));
	return contest;
}
