/*
 * How shares vary from sample to sample. The game is played again on covariances that other samples
 * might have given, which are drawn from Wishart's distribution at the effective number of rows.
 */
#include "assess/importance/importance.h"

#include "assess/importance/shapley.h"
#include "math/random.h"
#include "math/special.h"
#include "math/vector.h"

/* In multiplications, for all the draws together. */
#define DRAWS_BUDGET 1.5e9
#define LEAST_DRAWS 30
#define MOST_DRAWS 200

/* Beyond this cost for the fewest draws, none are made. */
#define MOST_COST 1e10

/* The rows of the Cholesky factor of the whole covariance. */
static const double *
factor_of(const Game *game)
{
	double *factor = copy_array(double, game->covariance, (int64) game->n * game->n);

	eliminate(factor, game->n, game->n, game->n, 0);
	return factor;
}

/* By Bartlett's decomposition, over the rows of the factor that are not empty. */
static Game
redraw(const Game *game, const double *factor, double freedom, Random *random)
{
	int n = game->n;
	double *row = new_array(double, n);
	Game drawn = *game;
	int rank = 0;

	drawn.covariance = new_array(double, (int64) n *n);
	for (int i = 0; i < n && rank < freedom; i++)
	{
		if (factor[(size_t) i * (n + 1)] == 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		set_zero(row, n);
		for (int j = i; j < n; j++)
		{
			const double *line = factor + (size_t) j * (n + 1);

			if (j == i)
				add_scaled(row + j, line, sqrt(2 * random_gamma(random, (freedom - rank) / 2)),
						   n - j);
			else if (line[0] != 0)
				add_scaled(row + j, line, random_normal(random), n - j);
		}
		for (int j = i; j < n; j++)
			add_scaled(drawn.covariance + (size_t) j * (n + 1), row + j, row[j] / freedom, n - j);
		rank++;
	}
	return drawn;
}

/* To the first order, a share moves by its value's change, less its share of the total's. */
static void
add_draw(Mixture *moves, const double *values, const double *drawn, int k)
{
	double total = sum_of(values, k);
	double drawn_total = sum_of(drawn, k);

	for (int j = 0; j < k; j++)
		mixture_add(&moves[j], 1, (drawn[j] - values[j] / total * drawn_total) / total, 0);
}

static double
value_effect(const Contest *contest, int player)
{
	return contest->inputs[contest->players[player]].value_effect;
}

/* As if the players were independent. That overstates the errors of those that are alike. */
static double *
independent_errors(const Contest *contest, const double *values)
{
	const Game *game = contest->game;
	int k = game->n_players;
	double *errors = new_array(double, k);
	double total = sum_of(values, k);
	double all;

	for (int j = 0; j < k; j++)
		errors[j] = value_effect(contest, j) * gain_variance(game, values[j], player_size(game, j),
															 game_variance(game) / contest->size);
	all = sum_of(errors, k);
	for (int j = 0; j < k; j++)
	{
		double share = values[j] / total;

		errors[j] = sqrt(fmax(errors[j] * (1 - 2 * share) + all * share * share, 0)) / total;
	}
	return errors;
}

static double *
drawn_errors(const Contest *contest, const double *values, int n_draws)
{
	const Game *game = contest->game;
	int k = game->n_players;
	const double *factor = factor_of(game);
	Mixture *moves = new_array(Mixture, k);
	double *errors = new_array(double, k);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int d = 0; d < n_draws; d++)
	{
		Random random = random_stream(1, d);
		Game drawn = redraw(game, factor, fmax(contest->size - 1, 1), &random);
		double *drawn_values = shapley_values(&drawn, DRAWS_BUDGET / MOST_DRAWS / 2);

		for (int j = 0; j < k; j++)
			drawn_values[j] =
				values[j] + (drawn_values[j] - values[j]) * sqrt(value_effect(contest, j));
		add_draw(moves, values, drawn_values, k);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	for (int j = 0; j < k; j++)
		errors[j] = sqrt(moves[j].variance * n_draws / (n_draws - 1));
	return errors;
}

double *
share_errors(const Contest *contest, const double *values, double *freedom)
{
	double cost = shapley_least_cost(contest->game) + pow(contest->game->n, 3) / 3;
	int n_draws = (int) fmin(fmax(DRAWS_BUDGET / cost, LEAST_DRAWS), MOST_DRAWS);

	*freedom = n_draws - 1;
	return cost * LEAST_DRAWS > MOST_COST ? independent_errors(contest, values)
										  : drawn_errors(contest, values, n_draws);
}
