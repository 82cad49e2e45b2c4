/*
 * The best split of one input, from its histogram.
 */
#include "learn/logit/grow.h"

#include "learn/logit/slot_rows.h"
#include "math/special.h"
#include "math/vector.h"

/* Of the prior on a leaf's value. */
#define LEAF_PRECISION 0.3

/*
 * What a split must gain, in units of the dispersion: for itself, for each further score, for the
 * log of the number of thresholds, and for each free state. These are lenient for a test, since
 * steps are small and held-out rows decide when to stop.
 */
#define CHANCE_OF_SPLIT 1.5
#define CHANCE_OF_SCORE 0.5
#define CHANCE_OF_THRESHOLDS 0.5
#define CHANCE_OF_STATE 0.7

double
leaf_value(const double *sums, int width, int k)
{
	return sums[k] / (sums[width + k] + LEAF_PRECISION);
}

double
sums_gain(const double *sums, int width)
{
	double gain = 0;

	for (int k = 0; k < width; k++)
		gain += sums[k] * leaf_value(sums, width, k);
	return gain;
}

typedef struct Cut
{
	double gain;
	int before; /* how many of the ordered places */
	bool first_is_larger;
} Cut;

static pg_attribute_always_inline Cut
scan(const double *histogram, const uint8 *order, int n, const double *total, double *room,
	 int width)
{
	double small[2 * SMALL_WIDTH];
	double *first = width <= SMALL_WIDTH ? small : room;
	double precision = LEAF_PRECISION;
	Cut best = {0};

	set_zero(first, 2 * width);
	for (int i = 0; i + 1 < n; i++)
	{
		double gain = 0;

		add_scaled(first, histogram + (size_t) order[i] * 2 * width, 1, 2 * width);
		for (int k = 0; k < width; k++)
		{
			double pull = total[k] - first[k];
			double one = first[width + k] + precision;
			double other = total[width + k] - first[width + k] + precision;

			gain += (first[k] * first[k] * other + pull * pull * one) / (one * other);
		}
		/* Of equal gains the first wins, whatever the rounding. */
		if (gain > best.gain * (1 + 1e-9))
			best =
				(Cut){gain, i + 1, 2 * sum_of(first + width, width) > sum_of(total + width, width)};
	}
	return best;
}

/* Sorts the places by their leaf values, in the score on which they differ most. */
static void
order_states(const double *histogram, uint8 *order, int n, int width)
{
	double keys[MAX_BINS];
	double most = -1;
	int score = 0;

	for (int k = 0; width > 1 && k < width; k++)
	{
		double gain = 0;

		for (int i = 0; i < n; i++)
		{
			const double *bin = histogram + (size_t) order[i] * 2 * width;

			gain += bin[k] * leaf_value(bin, width, k);
		}
		if (gain > most * (1 + 1e-9))
		{
			most = gain;
			score = k;
		}
	}
	for (int i = 0; i < n; i++)
	{
		uint8 place = order[i];
		double key = leaf_value(histogram + (size_t) place * 2 * width, width, score);
		int j = i;

		for (; j > 0 && keys[j - 1] > key + 1e-12; j--)
		{
			keys[j] = keys[j - 1];
			order[j] = order[j - 1];
		}
		keys[j] = key;
		order[j] = place;
	}
}

/* A place that no row here has goes with its neighbours if it has an order, or else with the most
 * rows. */
static Split
split_at(const Feature *feature, const uint8 *order, int n, Cut cut)
{
	Split split = {feature->input};
	int gap = feature->size - 1;
	int8 sides[MAX_BINS];
	int last = order[cut.before - 1];
	int next = order[cut.before];

	for (int place = 0; place <= gap; place++)
		if (!feature->ordered || place == gap)
			sides[place] = (int8) !cut.first_is_larger;
		else
			sides[place] = (int8) (last == gap || (next != gap && 2 * place > last + next));
	for (int i = 0; i < n; i++)
		sides[order[i]] = (int8) (i >= cut.before);
	for (int place = 0; place <= gap; place++)
		if (sides[place])
			split_send(&split, place);
	return split;
}

static void
consider_order(const Grower *grower, const Feature *feature, const double *histogram,
			   const uint8 *order, int n, const double *total, double chance, Candidate *best)
{
	Cut cut = WITH_CONSTANT_WIDTH(grower->width, scan, histogram, order, n, total, grower->room);
	double gain = cut.gain - sums_gain(total, grower->width) - chance;

	if (cut.before > 0 && gain > best->gain * (1 + 1e-9) + 1e-9)
		*best = (Candidate){feature, split_at(feature, order, n, cut), gain};
}

/*
 * Replaces "best" by any better split. By chance a split gains "dispersion" times a chi-square, and
 * more if it is the best of many: with the log of their number for thresholds, and by about 2 / pi
 * for each state that is free to take its side.
 */
void
consider_splits(const Grower *grower, const Feature *feature, const double *histogram,
				const double *total, double dispersion, Candidate *best)
{
	int width = grower->width;
	double least = 1e-9 * sum_of(total + width, width);
	double freedom = Max(width - 1, 1);
	double chance = CHANCE_OF_SCORE * (freedom - 1) + CHANCE_OF_SPLIT * pow(freedom, 0.25);
	uint8 order[MAX_BINS + 1] = {0};
	int n = 0;

	for (int place = 0; place < feature->size; place++)
	{
		order[1 + n] = (uint8) place;
		n += sum_of(histogram + ((size_t) place * 2 + 1) * width, width) > least;
	}
	if (n < 2)
		return;
	if (!feature->ordered)
	{
		order_states(histogram, order + 1, n, width);
		consider_order(grower, feature, histogram, order + 1, n, total,
					   dispersion * (chance + CHANCE_OF_STATE * (n - 2)), best);
		return;
	}
	chance = dispersion * (chance + CHANCE_OF_THRESHOLDS * log(n - 1));
	consider_order(grower, feature, histogram, order + 1, n, total, chance, best);
	if (order[n] == feature->size - 1)
	{
		order[0] = order[n];
		consider_order(grower, feature, histogram, order, n, total, chance, best);
	}
}
