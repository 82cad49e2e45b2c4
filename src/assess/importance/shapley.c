/*
 * Shapley values, from every set of players or from a sample of orders.
 *
 * A player's value is the mean, over the sizes of a set, of what it adds to a set of that size.
 * Each step along a sampled order tries every player that is still outside, not only the next. So
 * the small sets, which matter most among correlated columns, are sampled most. The orders are the
 * rows of random Latin squares, each followed by its reverse. A whole square puts every player once
 * in every place, and then identical players get identical values.
 */
#include "assess/importance/shapley.h"

#include "math/random.h"
#include "math/special.h"
#include "math/vector.h"

#include "port/pg_bitutils.h"

#define MOST_EXACT_PLAYERS 20
#define LEAST_ORDERS 4
#define MOST_ORDERS 4000

/* What a step costs beyond its arithmetic, in multiplications. */
#define STEP_COST 60

/* A player with more columns is tried only on sets whose size is a power of two. */
#define MOST_ALWAYS_TRIED 24

typedef struct Enumeration
{
	const Game *game;
	double variance;
	double **rooms; /* for each player, the covariance that is left once it has joined */
	double *worths; /* by set */
} Enumeration;

static int
compare_sizes(const void *a, const void *b, void *game)
{
	int i = *(const int *) a;
	int j = *(const int *) b;
	int difference = player_size(game, j) - player_size(game, i);

	return difference != 0 ? difference : i - j;
}

/* The first player joins only once in an enumeration and the last most often. */
static int *
widest_first(const Game *game)
{
	int *order = new_array(int, game->n_players);

	for (int j = 0; j < game->n_players; j++)
		order[j] = j;
	qsort_arg(order, game->n_players, sizeof(int), compare_sizes, (void *) game);
	return order;
}

static double
exact_cost(const Game *game)
{
	const int *order = widest_first(game);
	double left = game->n;
	double cost = 0;

	if (game->n_players > MOST_EXACT_PLAYERS)
		return INFINITY;
	for (int j = 0; j < game->n_players; j++)
	{
		double after = left - player_size(game, order[j]);

		cost += ldexp((pow(left + 3, 3) - pow(after + 3, 3)) / 6 + 2 * STEP_COST, j);
		left = after;
	}
	return cost;
}

/* "left" is the covariance from this player's columns on, given the players in "set". */
static void
enumerate(const Enumeration *all, int player, const double *left, int stride, uint32 set,
		  Explained explained)
{
	const Game *game = all->game;
	double *room;
	int size;
	int n;

	if (player == game->n_players)
	{
		all->worths[set] = game_worth(game, all->variance, explained);
		return;
	}
	room = all->rooms[player];
	size = player_size(game, player);
	n = game->n - game->first[player];
	enumerate(all, player + 1, left + (size_t) size * (stride + 1), stride, set, explained);
	for (int i = 0; i < n; i++)
		set_equal(room + (size_t) i * (n + 1), left + (size_t) i * (stride + 1), n - i);
	explained = explained_sum(explained, eliminate(room, n, n, size, game->n_outcomes));
	enumerate(all, player + 1, room + (size_t) size * (n + 1), n, set | 1U << player, explained);
}

static void
exact_values(const Game *given, double *values)
{
	int k = given->n_players;
	const int *order = widest_first(given);
	const Game *game = game_select(given, order, k);
	Enumeration all = {game, game_variance(game), new_array(double *, k),
					   new_array(double, 1 << k)};
	double weights[MOST_EXACT_PLAYERS] = {1.0 / k};

	for (int j = 0; j < k; j++)
	{
		int64 n = game->n - game->first[j];

		all.rooms[j] = new_array(double, n *n);
		if (j > 0)
			weights[j] = weights[j - 1] * j / (k - j);
	}
	enumerate(&all, 0, game->covariance, game->n, 0, (Explained){0, 0});
	for (uint32 set = 0; set < (1U << k) - 1; set++)
	{
		double weight = weights[pg_popcount32(set)];

		CHECK_FOR_INTERRUPTS();
		for (int j = 0; j < k; j++)
			values[order[j]] += weight * (all.worths[set | 1U << j] - all.worths[set]);
	}
}

/* What a player added to the sampled sets of one size. */
typedef struct Gains
{
	double sum;
	double count;
} Gains;

static double
order_cost(const Game *game)
{
	int k = game->n_players;
	double cost = pow(game->n + 6, 3) / 6;

	for (int j = 0; j < k; j++)
	{
		int size = player_size(game, j);

		cost += (pow(size + game->n_outcomes + 3, 3) / 6 + STEP_COST) *
				(size > MOST_ALWAYS_TRIED ? log2(k) + 1 : k / 2.0);
	}
	return cost;
}

static void
follow_order(const Game *given, const int *order, Gains *gains, double *room)
{
	int k = given->n_players;
	Game *game = game_select(given, order, k);
	double variance = game_variance(game);
	Explained inside = {0, 0};

	for (int size = 0; size < k; size++)
	{
		double before = game_worth(game, variance, inside);

		for (int j = size; j < k; j++)
		{
			Gains *cell = &gains[(size_t) order[j] * k + size];

			if (player_size(game, j) > MOST_ALWAYS_TRIED && (size & (size - 1)) != 0 && j > size)
				continue;
			cell->sum +=
				game_worth(game, variance, explained_sum(inside, game_try(game, j, room))) - before;
			cell->count++;
		}
		inside = explained_sum(inside, game_admit(game, size, size + 1));
	}
}

/* Sizes at which the player was never tried are interpolated. It is always tried alone. */
static double
mean_gain(const Gains *gains, int k)
{
	double gain = gains[0].sum / gains[0].count;
	double sum = gain;
	int last = 0;

	for (int size = 1; size < k; size++)
		if (gains[size].count > 0)
		{
			double next = gains[size].sum / gains[size].count;

			sum += next + (size - last - 1) * (gain + next) / 2;
			gain = next;
			last = size;
		}
	return (sum + (k - 1 - last) * gain) / k;
}

static void
shuffle(Random *random, int *items, int n)
{
	for (int i = 0; i < n; i++)
	{
		int other = (int) pg_prng_uint64_range(random, 0, i);

		items[i] = items[other];
		items[other] = i;
	}
}

/* Copies explain the same alone, and no more together. */
static bool
are_copies(const Game *game, const Gains *gains, int a, int b)
{
	const Gains *x = &gains[(size_t) a * game->n_players];
	const Gains *y = &gains[(size_t) b * game->n_players];
	double added;
	Game *pair;

	if (!(fabs(x->sum - y->sum) < 1e-9 * fabs(x->sum)))
		return false;
	pair = game_select(game, (int[]){a, b}, 2);
	game_admit(pair, 0, 1);
	added = game_admit(pair, 1, 2).rank;
	pfree(pair->covariance);
	return added == 0;
}

/* Part of a Latin square favours one copy over another. */
static void
equalize_copies(const Game *game, const Gains *gains, double *values)
{
	int k = game->n_players;
	int *originals = new_array(int, k);
	Mixture *means = new_array(Mixture, k);

	for (int j = 0; j < k; j++)
	{
		int *original = &originals[j];

		while (*original < j && !are_copies(game, gains, *original, j))
			++*original;
		mixture_add(&means[*original], 1, values[j], 0);
	}
	for (int j = 0; j < k; j++)
		values[j] = means[originals[j]].mean;
}

static void
sampled_values(const Game *game, int n_orders, double *values)
{
	int k = game->n_players;
	Random random = random_stream(0, 0);
	Gains *gains = new_array(Gains, (int64) k * k);
	double *room = new_array(double, (int64) game->n * game->n);
	int *players = new_array(int, k);
	int *offsets = new_array(int, k);
	int *order = new_array(int, k);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	n_orders -= n_orders % (n_orders >= 2 * k ? 2 * k : 2);
	for (int i = 0; i < n_orders; i++)
	{
		if (i % (2 * k) == 0)
		{
			shuffle(&random, players, k);
			shuffle(&random, offsets, k);
		}
		for (int place = 0; place < k; place++)
			order[i % 2 == 0 ? place : k - 1 - place] = players[(offsets[place] + i / 2) % k];
		follow_order(game, order, gains, room);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	for (int j = 0; j < k; j++)
		values[j] = mean_gain(gains + (size_t) j * k, k);
	equalize_copies(game, gains, values);
}

double
shapley_least_cost(const Game *game)
{
	return fmin(exact_cost(game), LEAST_ORDERS * order_cost(game));
}

double *
shapley_values(const Game *game, double budget)
{
	double *values = new_array(double, game->n_players);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	Assert(game->n_players > 0);
	if (exact_cost(game) <= fmax(budget, shapley_least_cost(game)))
		exact_values(game, values);
	else
		sampled_values(game, (int) fmin(fmax(budget / order_cost(game), LEAST_ORDERS), MOST_ORDERS),
					   values);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return values;
}
