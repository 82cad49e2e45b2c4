/*
 * Screening by F tests. A player passes if it explains something alone or, in a later round, beside
 * those that have passed. Twins therefore pass together. The level is that of Benjamini and
 * Hochberg, so that few columns of noise pass however many there are.
 */
#include "assess/importance/screening.h"

#include "math/special.h"

/* The share of those that pass which may be noise. */
#define FALSE_DISCOVERIES 0.05

/* The level at which all the players that are left pass together, though none does by itself. */
#define JOINT_LEVEL 0.001

/* A smaller share of the variance is rounding error. */
#define LEAST_GAIN 1e-10

typedef struct Screening
{
	const Game *all;
	int n_inputs;
	Importance **inputs; /* of each player */
	bool *passed;
	int *order; /* those that have passed, and then the others */
	int n_passed;
	double *room;
	double freedom; /* as in Contest */
} Screening;

double
passing_level(const double *chances, int n, int n_passed, int n_inputs)
{
	double level = FALSE_DISCOVERIES;

	for (;;)
	{
		int passing = n_passed;
		double next;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < n; i++)
			passing += chances[i] <= level;
		next = FALSE_DISCOVERIES * passing / n_inputs;
		if (!(next < level))
			return level;
		level = next;
	}
}

/* The probability that chance would add as much. A design effect divides F (Rao and Scott 1981). */
static double
chance_of(const Screening *screening, Explained before, Explained gain, double design_effect)
{
	const Game *all = screening->all;
	double variance = game_variance(all);
	double left = variance - before.variance;
	double freedom = all->freedom - before.rank - gain.rank;
	double fewer = screening->freedom > 0 ? fmin(screening->freedom, freedom) : freedom;
	double unexplained = fmax(left - gain.variance, 0) * design_effect * fewer / freedom;

	if (!(gain.variance > LEAST_GAIN * variance && left > 0 && freedom > 0))
		return 1;
	return beta_cdf(unexplained / (unexplained + gain.variance), all->dimensions * fewer / 2,
					all->dimensions * gain.rank / 2);
}

/* A player that is left out is valued by the mean of what it adds first and what it adds last. */
static void
note_gain(Importance *input, const Game *all, Explained before, Explained gain, double weight)
{
	double variance = game_variance(all);
	double unit = fmax(variance - before.variance, 0) / fmax(all->freedom - before.rank, 1);
	double value = fmax(gain.variance - unit * gain.rank * input->test_effect, 0);

	input->value += weight * value;
	input->variance += weight * gain_variance(all, value, gain.rank, unit * input->test_effect);
}

static void
put_passed_first(Screening *screening)
{
	int n = 0;

	for (int j = 0; j < screening->all->n_players; j++)
		if (screening->passed[j])
			screening->order[n++] = j;
	screening->n_passed = n;
	for (int j = 0; j < screening->all->n_players; j++)
		if (!screening->passed[j])
			screening->order[n++] = j;
}

/* Returns whether any player passed. */
static bool
screen_round(Screening *screening)
{
	const Game *all = screening->all;
	int k = all->n_players;
	int from = screening->n_passed;
	Game *game = game_select(all, screening->order, k);
	Explained before = game_admit(game, 0, from);
	Explained *gains = new_array(Explained, k);
	double *chances = new_array(double, k);
	double least = 1;
	double most_effect = 0;
	double joint;
	double level;

	for (int j = from; j < k; j++)
	{
		double effect = screening->inputs[screening->order[j]]->test_effect;

		most_effect = fmax(most_effect, effect);
		gains[j] = game_try(game, j, screening->room);
		chances[j] = chance_of(screening, before, gains[j], effect);
		least = fmin(least, chances[j]);
	}
	joint = chance_of(screening, before, game_admit(game, from, k), most_effect);
	pfree(game->covariance);

	level = passing_level(chances + from, k - from, from, screening->n_inputs);

	/* Players that were picked from more inputs would seem to explain something together. */
	if (from > 0 && k < screening->n_inputs)
		joint = 1;
	for (int j = from; j < k; j++)
		screening->passed[screening->order[j]] =
			least <= level ? chances[j] <= level : joint < JOINT_LEVEL;
	put_passed_first(screening);
	if (screening->n_passed > from)
		return true;
	for (int j = from; j < k; j++)
		note_gain(screening->inputs[screening->order[j]], all, before, gains[j], 0.5);
	return false;
}

void
screen_players(Contest *contest, const Game *all, const int *inputs)
{
	int k = all->n_players;
	Screening screening = {all,
						   contest->n_inputs,
						   new_array(Importance *, k),
						   new_array(bool, k),
						   new_array(int, k),
						   .room = new_array(double, (int64) all->n * all->n),
						   .freedom = contest->freedom};

	for (int j = 0; j < k; j++)
		screening.inputs[j] = &contest->inputs[inputs != NULL ? inputs[j] : j];
	put_passed_first(&screening);
	while (screen_round(&screening))
		CHECK_FOR_INTERRUPTS();
	for (int j = 0; j < k; j++)
		if (!screening.passed[j])
			note_gain(screening.inputs[j], all, (Explained){0, 0}, game_try(all, j, screening.room),
					  0.5);
	contest->game = game_select(all, screening.order, screening.n_passed);
	for (int j = 0; j < k; j++)
		screening.order[j] = (int) (screening.inputs[screening.order[j]] - contest->inputs);
	contest->players = screening.order;
}
