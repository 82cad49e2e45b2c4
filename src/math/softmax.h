/*
 * Turning the scores of a group of rows into the shares of their classes. The classes lie side by
 * side in blocks of lanes, and the rows of one block follow each other.
 */
#ifndef BAYES_SOFTMAX_H
#define BAYES_SOFTMAX_H

#include "math/lanes_exp.h"

#define GROUP 8 /* rows taken together, whose sums stay in registers */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare */
#define FOR_GROUP(r) _Pragma("GCC unroll 8") for (int r = 0; r < GROUP; r++)

/* A class this far behind in log probability gets nothing, which keeps denormals away. */
#define NEGLIGIBLE_SCORE (-230.0)

StaticAssertDecl(LANES == 4 && GROUP == 2 * LANES, "a group's block is two squares of four");

static pg_attribute_always_inline void
transpose_square(Lanes *lines)
{
	Lanes a = lines[0], b = lines[1], c = lines[2], d = lines[3];
	Lanes even_ab = {a[0], b[0], a[2], b[2]};
	Lanes odd_ab = {a[1], b[1], a[3], b[3]};
	Lanes even_cd = {c[0], d[0], c[2], d[2]};
	Lanes odd_cd = {c[1], d[1], c[3], d[3]};

	lines[0] = (Lanes){even_ab[0], even_ab[1], even_cd[0], even_cd[1]};
	lines[1] = (Lanes){odd_ab[0], odd_ab[1], odd_cd[0], odd_cd[1]};
	lines[2] = (Lanes){even_ab[2], even_ab[3], even_cd[2], even_cd[3]};
	lines[3] = (Lanes){odd_ab[2], odd_ab[3], odd_cd[2], odd_cd[3]};
}

static pg_attribute_always_inline void
raise_to(Lanes *largest, const Lanes *values)
{
	LaneBits stays = (LaneBits) (*largest > *values);

	*largest = (Lanes) (((LaneBits) *largest & stays) | ((LaneBits) *values & ~stays));
}

/* After transposing: a class's scores in one half of the rows. */
static inline Lanes *
class_line(Lanes *scores, size_t class, size_t half)
{
	return scores + class / LANES * GROUP + half * LANES + class % LANES;
}

/*
 * Replaces each score by the exponential of its distance from its row's largest, and sets each
 * row's largest score and total. Lanes past class k become 0. Meanwhile the rows lie in the lanes,
 * so that none is idle. The scores must be followed by as much room again.
 */
static pg_attribute_always_inline void
group_exponentiate(Lanes *scores, size_t k, double *largest, double *totals)
{
	size_t blocks = (k + LANES - 1) / LANES;
	Lanes *powers = scores + blocks * GROUP;
	Lanes tops[2] = {(Lanes){0} - INFINITY, (Lanes){0} - INFINITY};
	Lanes sums[2] = {{0}};

	for (size_t square = 0; square < 2 * blocks; square++)
		transpose_square(scores + square * LANES);
	for (size_t c = 0; c < k; c++)
	{
		raise_to(&tops[0], class_line(scores, c, 0));
		raise_to(&tops[1], class_line(scores, c, 1));
	}
	/* The exponential is taken in two loops, whose shorter chains overlap better. */
	for (size_t c = 0; c < k; c++)
#pragma GCC unroll 2
		for (size_t half = 0; half < 2; half++)
		{
			Lanes line = *class_line(scores, c, half) - tops[half];

			lanes_reduce(&line, powers + 2 * c + half, NEGLIGIBLE_SCORE);
			*class_line(scores, c, half) = line;
		}
	for (size_t c = 0; c < k; c++)
#pragma GCC unroll 2
		for (size_t half = 0; half < 2; half++)
		{
			Lanes line = *class_line(scores, c, half);

			lanes_series(&line);
			sums[half] += *class_line(scores, c, half) = line * powers[2 * c + half];
		}
	for (size_t c = k; c < blocks * LANES; c++)
		*class_line(scores, c, 0) = *class_line(scores, c, 1) = (Lanes){0};
	for (size_t square = 0; square < 2 * blocks; square++)
		transpose_square(scores + square * LANES);
	for (size_t half = 0; half < 2; half++)
	{
		((Lanes *) largest)[half] = tops[half];
		((Lanes *) totals)[half] = sums[half];
	}
}

#endif
