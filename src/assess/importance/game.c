/*
 * Regression on groups of columns, by Cholesky steps on their covariance.
 */
#include "assess/importance/game.h"

#include "math/vector.h"

/* A column that keeps no more than this variance is a combination of those before it. */
#define LEAST_PIVOT 1e-9

Game *
game_create(int n_players, const int *sizes, int n_outcomes)
{
	Game *game = new_object(Game);

	game->n_players = n_players;
	game->first = new_array(int, n_players + 1);
	for (int j = 0; j < n_players; j++)
		game->first[j + 1] = game->first[j] + sizes[j];
	game->n_outcomes = n_outcomes;
	game->dimensions = 1;
	game->n = game->first[n_players] + n_outcomes;
	memory_require(8.0 * sizeof(double) * game->n * game->n, "the shares of importance",
				   "use fewer columns or states");
	game->covariance = new_array(double, (int64) game->n * game->n);
	return game;
}

Game *
game_select(const Game *game, const int *players, int n_players)
{
	int *sizes = new_array(int, n_players);
	int *columns = new_array(int, game->n);
	int n = 0;
	Game *part;

	for (int j = 0; j < n_players; j++)
	{
		sizes[j] = player_size(game, players[j]);
		for (int c = 0; c < sizes[j]; c++)
			columns[n++] = game->first[players[j]] + c;
	}
	for (int c = game->n - game->n_outcomes; c < game->n; c++)
		columns[n++] = c;
	part = game_create(n_players, sizes, game->n_outcomes);
	part->freedom = game->freedom;
	part->dimensions = game->dimensions;
	for (int a = 0; a < n; a++)
		for (int b = a; b < n; b++)
			part->covariance[(size_t) a * n + b] =
				game->covariance[(size_t) Min(columns[a], columns[b]) * game->n +
								 Max(columns[a], columns[b])];
	return part;
}

/* Gives each player's column a variance of 1, which changes no worth. */
void
game_standardize(Game *game)
{
	int n = game->n;

	for (int c = 0; c < n - game->n_outcomes; c++)
	{
		double variance = game->covariance[(size_t) c * n + c];
		double scale = variance > 1e-280 ? 1 / sqrt(variance) : 0;

		for (int above = 0; above <= c; above++)
			game->covariance[(size_t) above * n + c] *= scale;
		scale_by(game->covariance + (size_t) c * n + c, scale, n - c);
	}
}

double
game_variance(const Game *game)
{
	double variance = 0;

	for (int c = game->n - game->n_outcomes; c < game->n; c++)
		variance += game->covariance[(size_t) c * game->n + c];
	return variance;
}

/* "variance" is from game_variance, before any player was admitted. */
double
game_worth(const Game *game, double variance, Explained explained)
{
	if (game->freedom == 0)
		return explained.variance;
	return explained.variance - (variance - explained.variance) * explained.rank /
									fmax(game->freedom - explained.rank, 1);
}

double
gain_variance(const Game *game, double value, double rank, double unit)
{
	return (2 * rank * unit + 4 * value) * unit / game->dimensions;
}

Explained
eliminate(double *a, int n, int stride, int columns, int n_outcomes)
{
	Explained explained = {0, 0};

	for (int i = 0; i < columns; i++)
	{
		double *line = a + (size_t) i * stride;

		CHECK_FOR_INTERRUPTS();
		if (!(line[i] > LEAST_PIVOT))
		{
			set_zero(line + i, n - i);
			continue;
		}
		scale_by(line + i, 1 / sqrt(line[i]), n - i);
		for (int j = i + 1; j < n; j++)
			add_scaled(a + (size_t) j * stride + j, line + j, -line[j], n - j);
		explained.variance += dot(line + n - n_outcomes, line + n - n_outcomes, n_outcomes);
		explained.rank++;
	}
	return explained;
}

Explained
game_admit(Game *game, int from, int to)
{
	int start = game->first[from];

	return eliminate(game->covariance + (size_t) start * (game->n + 1), game->n - start, game->n,
					 game->first[to] - start, game->n_outcomes);
}

Explained
game_try(const Game *game, int player, double *room)
{
	int start = game->first[player];
	int size = player_size(game, player);
	int m = game->n_outcomes;
	int n = size + m;

	for (int i = 0; i < size; i++)
	{
		const double *line = game->covariance + (size_t) (start + i) * game->n;

		set_equal(room + (size_t) i * n + i, line + start + i, size - i);
		set_equal(room + (size_t) i * n + size, line + game->n - m, m);
	}
	set_zero(room + (size_t) size * n, (int64) m * n);
	return eliminate(room, n, n, size, m);
}
