/*
 * The game whose Shapley values are importances. Columns of a covariance matrix are grouped into
 * players, and a set of players is worth the variance of the outcomes that its columns explain.
 */
#ifndef BAYES_GAME_H
#define BAYES_GAME_H

#include "base/base.h"

/*
 * The players' columns come first, in order, and the outcomes last. A player's column has a
 * variance of about 1, or else 0. Only the upper triangle is read.
 */
typedef struct Game
{
	int n_players;
	int *first; /* each player's first column, and then the first outcome */
	int n_outcomes;
	int n;
	double *covariance;

	/* If not 0, the degrees of freedom of the sample: worth is then adjusted, as R squared is. */
	double freedom;

	/* How many independent outcomes of equal variance would vary as these do (Satterthwaite). */
	double dimensions;
} Game;

/* What some columns explain, and how many of them are not combinations of the others. */
typedef struct Explained
{
	double variance;
	double rank;
} Explained;

static inline int
player_size(const Game *game, int player)
{
	return game->first[player + 1] - game->first[player];
}

static inline Explained
explained_sum(Explained a, Explained b)
{
	return (Explained){a.variance + b.variance, a.rank + b.rank};
}

/* With a covariance of zeros. */
extern Game *game_create(int n_players, const int *sizes, int n_outcomes);

/* A copy with the listed players, in that order. */
extern Game *game_select(const Game *game, const int *players, int n_players);

extern void game_standardize(Game *game);
extern double game_variance(const Game *game); /* of the outcomes together */
extern double game_worth(const Game *game, double variance, Explained explained);

/*
 * The variance, from sample to sample, of what "rank" columns explain: that of a noncentral
 * chi-square. "unit" is what one column explains by chance.
 */
extern double gain_variance(const Game *game, double value, double rank, double unit);

/*
 * Regresses all later columns on those of the players from "from" up to "to". Their rows become
 * rows of the Cholesky factor, and the later rows hold what is left unexplained.
 */
extern Explained game_admit(Game *game, int from, int to);

/* The same, for the first "columns" of any n by n triangle whose rows are "stride" apart. */
extern Explained eliminate(double *a, int n, int stride, int columns, int n_outcomes);

/* What a player would add, without admitting it. "room" holds the square of game->n. */
extern Explained game_try(const Game *game, int player, double *room);

#endif
