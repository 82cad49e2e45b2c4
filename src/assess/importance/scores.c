/*
 * The game of a classifier: each input plays with its two scores of spread.h, and the outcome is
 * the total score. The outcome also gets the noise with which a row's class shows its log-odds, as
 * the working response of a logistic regression has. Tests and intervals are then those of a
 * regression.
 *
 * Covariances are kept only for the leading inputs. Any other is worth the variance of its own
 * part, which understates one that is like other inputs, so it gets no upper bound.
 */
#include "assess/importance/importance.h"

#include "assess/importance/screening.h"
#include "assess/importance/trend.h"
#include "math/special.h"
#include "math/vector.h"
#include "model/logit/alone.h"
#include "model/logit/spread.h"
#include "model/stored/stored.h"

/* A model explains something if it adds this much to the held-out log likelihood. */
#define LEAST_HELD_OUT_GAIN 3

/* The base rates' log loss over the model's is taken to be no more than this. */
#define MOST_SURENESS 100

/* A variance is clearly more than chance at this multiple: four standard deviations. */
#define CLEAR_OF_CHANCE 16

/* Inputs are copies of each other if their scores alone have this correlation. */
#define COPIES (1 - 1e-9)

/* A census has no sampling variance, but tests divide by it. */
#define LEAST_DESIGN_EFFECT 1e-6

typedef struct Scores
{
	const Logit *logit;
	const Spread *spread;
	const Alone *alone;
	double chance; /* the variance of the total that one column would seem to explain by chance */
} Scores;

/* The variance of a row's log-odds, as spread.h measures it, for each unit of that between classes.
 */
static double
stretch_of(const Scores *scores)
{
	const double *rates = alone_base_rates(scores->alone);

	return 2 / (1 - dot(rates, rates, scores->logit->slots->n_classes));
}

static Value
value_in_place(const Input *input, int place)
{
	if (input->kind == INPUT_STATES)
		return (Value){.code = place == input_gap(input) ? UNKNOWN : place};
	if (place == input_gap(input))
		return (Value){.number = NAN};
	return (Value){.number = place > 0 ? input->cuts[place - 1] : -INFINITY};
}

/* The variance of the change in an input's scores alone that comes from leaving out the row. */
static double
left_out_variance(const Scores *scores, int index)
{
	const Logit *logit = scores->logit;
	const Input *input = &logit->slots->inputs[index];
	const double *rates = alone_base_rates(scores->alone);
	int width = logit->slots->width;
	double *with = new_array(double, width);
	double *without = new_array(double, width);
	double sum = 0;

	for (int place = 0; input->kind != INPUT_ITEMS && place < input->size; place++)
	{
		const double *counts = slot_counts(logit, input->first + place);

		CHECK_FOR_INTERRUPTS();
		alone_scores(scores->alone, index, value_in_place(input, place), (LeftOut){0}, with);
		for (int class = 0; class < logit->slots->n_classes; class ++)
		{
			Mixture change = {width == 1 ? rates[0] : 0};

			if (counts[class] == 0)
				continue;
			alone_scores(scores->alone, index, value_in_place(input, place),
						 (LeftOut){class, fmin(counts[class], 1)}, without);
			for (int k = 0; k < width; k++)
				mixture_add(&change, rates[k + (width == 1)], without[k] - with[k], 0);
			sum += counts[class] * change.variance;
		}
	}
	return stretch_of(scores) * sum / slot_weight(logit, 0);
}

/* Trees may take either of two copies, so each copy plays with the credit of them all. */
static void
set_credit_weights(const Spread *spread, int leader, double *weights)
{
	for (int other = 0; other < spread->n_leaders; other++)
		weights[credit_column(spread, other)] =
			other == leader || spread_covariance(spread, leader, other) >
								   COPIES * sqrt(spread_covariance(spread, leader, leader) *
												 spread_covariance(spread, other, other));
}

static Game *
leaders_game(const Scores *scores)
{
	const Spread *spread = scores->spread;
	int n = spread_size(spread);
	int *sizes = new_array(int, spread->n_leaders);
	double *weights = new_array(double, n *n); /* of the spread's columns, in each of the game's */
	double *row = new_array(double, n);
	double total = spread_covariance(spread, n - 1, n - 1);
	Game *game;

	for (int j = 0; j < spread->n_leaders; j++)
	{
		sizes[j] = 2;
		set_credit_weights(spread, j, weights + (size_t) (2 * j) * n);
		weights[(2 * j + 1) * n + j] = 1;
	}
	weights[n * n - 1] = 1;
	game = game_create(spread->n_leaders, sizes, 1);
	game->freedom = spread->rows - 1;
	for (int a = 0; a < n; a++)
	{
		for (int c = 0; c < n; c++)
			row[c] = dot(spread->covariance + (size_t) c * n, weights + (size_t) a * n, n);
		for (int b = a; b < n; b++)
			game->covariance[a * n + b] = dot(row, weights + (size_t) b * n, n);
	}

	/*
	 * Leaving a row out moves its score alone against its class, and a regression would magnify
	 * that trace of the class however faint it is. This ridge lets it explain no more than chance
	 * does.
	 */
	for (int j = 0; j < spread->n_leaders; j++)
		game->covariance[(size_t) (2 * j + 1) * (n + 1)] +=
			left_out_variance(scores, spread->leaders[j]) * total / scores->chance;
	game->covariance[n * n - 1] += scores->chance * spread->rows;
	game_standardize(game);
	return game;
}

/* Covariances are not kept for the other inputs, so each is worth only the variance of its credit.
 */
static void
value_followers(Contest *contest, const Scores *scores)
{
	const Spread *spread = scores->spread;
	int n = contest->n_inputs;
	double *chances = new_array(double, n);
	double level;

	for (int i = 0; i < n; i++)
		chances[i] =
			exp(-spread->credit_variances[i] / scores->chance / contest->inputs[i].test_effect / 2);
	for (int j = 0; j < spread->n_leaders; j++)
		chances[spread->leaders[j]] = NAN;
	level = passing_level(chances, n, contest->game->n_players, n);
	for (int i = 0; i < n; i++)
		if (!isnan(chances[i]))
		{
			Importance *input = &contest->inputs[i];
			double chance = scores->chance * input->test_effect;

			input->value = fmax(spread->credit_variances[i] - chance, 0);
			input->variance = gain_variance(contest->game, input->value, 1, chance);
			input->stands_apart = chances[i] <= level;
			input->understated = spread->alone_variances[i] - 2 * spread->credit_variances[i] >
								 CLEAR_OF_CHANCE * chance;
		}
}

static double
unshared_part(const Contest *contest, const Spread *spread)
{
	Game game = *contest->game;
	double total = spread_covariance(spread, total_column(spread), total_column(spread));
	double shared;

	game.covariance = copy_array(double, game.covariance, (int64) game.n *game.n);
	shared = game_admit(&game, 0, game.n_players).variance;
	for (int i = 0; i < contest->n_inputs; i++)
		shared += contest->inputs[i].stands_apart ? spread->credit_variances[i] : 0;
	return total > shared ? 1 - shared / total : 0;
}

/* Whether a leader's credit clearly runs against what it says alone. */
static bool
is_reversed(const Scores *scores, int leader, double reach)
{
	const Spread *spread = scores->spread;

	return spread_covariance(spread, leader, credit_column(spread, leader)) <
		   -reach * sqrt(scores->chance * spread_covariance(spread, leader, leader));
}

static void
set_directions(Contest *contest, const Model *model, const Scores *scores, double reach)
{
	const Logit *logit = scores->logit;
	const ClassOrder *order = class_order(model->schema->vars[model->target], slot_counts(logit, 0),
										  logit->slots->n_classes == 2);

	if (order == NULL || order_is_refuted(model))
		return;
	for (int i = 0; i < contest->n_inputs; i++)
	{
		const Input *input = &logit->slots->inputs[i];
		Levels levels;

		CHECK_FOR_INTERRUPTS();
		if (input->kind == INPUT_ITEMS)
			continue;
		levels = levels_of_input(logit, input, model->schema->vars[input->var]);
		contest->inputs[i].direction = trend_direction(
			class_trend(logit, input, &levels, order, contest->inputs[i].test_effect),
			(Trend){0, false}, reach);
	}
	for (int j = 0; j < scores->spread->n_leaders; j++)
		if (is_reversed(scores, j,
						reach * sqrt(contest->inputs[scores->spread->leaders[j]].test_effect)))
			contest->inputs[scores->spread->leaders[j]].direction = NAN;
}

static void
follow_design(Contest *contest, InputDesign design)
{
	if (design.tests == NULL)
		return;
	if (design.freedom == 0)
		bad_data(errmsg("the model has too few clusters to tell its inputs from chance"),
				 errhint("Learn it from rows that lie in at least two clusters."));
	contest->freedom = design.freedom;
	for (int i = 0; i < contest->n_inputs; i++)
	{
		contest->inputs[i].test_effect = fmax(design.tests[i], LEAST_DESIGN_EFFECT);
		contest->inputs[i].value_effect = design.values[i];
	}
}

Contest
classifier_contest(const Model *model, double level)
{
	const Logit *logit = model->own;
	const Slots *slots = logit->slots;
	Scores scores = {logit, logit->spread};
	InputDesign design = input_design_load(model, slots);
	double rows = slot_weight(logit, 0);
	double loss = meta_number(model->meta, "held_out_log_loss", 0, 1e100, 0, "model");
	double base_loss = meta_number(model->meta, "base_log_loss", 0, 1e100, 0, "model");
	Contest contest = {slots->n_inputs, new_array(Importance, slots->n_inputs),
					   game_create(0, NULL, 1), .size = scores.spread->rows};

	for (int i = 0; i < slots->n_inputs; i++)
		contest.inputs[i] = importance_of_input(model, slots->inputs[i].var);
	if (!(rows * (base_loss - loss) > LEAST_HELD_OUT_GAIN))
		return contest;

	follow_design(&contest, design);

	/* The surer the model is of its rows, the less each tells about the log-odds. */
	scores.alone = alone_create(logit);
	scores.chance = stretch_of(&scores) * fmin(base_loss / loss, MOST_SURENESS) / rows;
	screen_players(&contest, leaders_game(&scores), scores.spread->leaders);
	value_followers(&contest, &scores);
	contest.unshared = unshared_part(&contest, scores.spread);
	set_directions(&contest, model, &scores,
				   student_upper_quantile((1 - level) / 2, design.freedom));
	return contest;
}
