/*
 * The mean design effect of a pair's association (Rao and Scott 1981).
 *
 * A column is a number, or a 0 or 1 for each state. Two columns are unrelated if each product of
 * one from either side, both standardised, has a mean of zero. The effect is the sum of those
 * means' variances under the design, over the same for a simple random sample.
 */
#include "math/moments.h"
#include "math/special.h"
#include "model/design/pair_design.h"
#include "model/design/variance.h"

/*
 * When two even columns agree in every row, their products do not vary at all. The products are
 * therefore joined, with this small weight, by the parent's own states, which then decide.
 */
#define MARGIN_WEIGHT 1e-9

/* One class of a pair. Its layer -1 is the whole sample. */
typedef struct Table
{
	const Totals *totals;
	const Family *family;
	int first; /* configuration */
	int height;
	double *sums;	 /* for each layer, its blocks added up */
	double *weights; /* for each layer, the weight in each configuration, and then in all */
	double *scores;	 /* for each layer, the moments of a score */
} Table;

typedef struct Variances
{
	double design;
	double simple;
	double freedom;
	bool unknown;
} Variances;

static const double *
block_of(const Table *table, int layer, int state)
{
	return layer < 0 ? family_block(table->family, table->first + state)
					 : family_layer(table->family, table->first + state, layer);
}

static double *
sums_of(const Table *table, int layer)
{
	return table->sums + (size_t) (layer + 1) * table->family->width;
}

static double *
weights_of(const Table *table, int layer)
{
	return table->weights + (size_t) (layer + 1) * (table->height + 1);
}

static void
add_up(Table *table)
{
	const Family *family = table->family;
	int64 layers = family->n_layers + 1;

	table->sums = new_array(double, layers * family->width);
	table->weights = new_array(double, layers *(table->height + 1));
	table->scores = new_array(double, 3 * layers);
	for (int layer = -1; layer < family->n_layers; layer++)
		for (int i = 0; i < table->height; i++)
		{
			const double *block = block_of(table, layer, i);
			double *weights = weights_of(table, layer);

			CHECK_FOR_INTERRUPTS();
			family_merge_block(family, sums_of(table, layer), block, 1);
			weights[i] = family->dimension > 0 ? block[0] : sum_of(block, family->width);
			weights[table->height] += weights[i];
		}
}

static double
parent_share(const Table *table, int state)
{
	return weights_of(table, -1)[state] / weights_of(table, -1)[table->height];
}

static void
add_rows(double *score, double weight, double mean, double squares)
{
	moments_merge(score, (double[]){weight, mean, fmax(squares, 0)}, 1, 1);
}

/* Each of these finds, in one layer, the moments of the score for states i and j. */
typedef void (*Scorer)(const Table *table, int layer, int i, int j, double *score);

static void
score_margin(const Table *table, int layer, int i, int j, double *score)
{
	const double *weights = weights_of(table, layer);

	add_rows(score, weights[i], 1, 0);
	add_rows(score, weights[table->height] - weights[i], 0, 0);
}

static void
score_cell(const Table *table, int layer, int i, int j, double *score)
{
	const double *weights = weights_of(table, layer);
	double p = parent_share(table, i);
	double q = sums_of(table, -1)[j] / weights_of(table, -1)[table->height];
	double unit = sqrt(p) * sqrt(q);
	double both = block_of(table, layer, i)[j];
	double column = sums_of(table, layer)[j];

	if (!(unit > 0))
		return;
	add_rows(score, both, (1 - p) * (1 - q) / unit, 0);
	add_rows(score, weights[i] - both, -(1 - p) * q / unit, 0);
	add_rows(score, column - both, -p * (1 - q) / unit, 0);
	add_rows(score, weights[table->height] - weights[i] - (column - both), unit, 0);
}

static void
score_group(const Table *table, int layer, int i, int j, double *score)
{
	const double *whole = sums_of(table, -1);
	double p = parent_share(table, i);
	double unit = sqrt(p) * sqrt(whole[2] / whole[0]);

	for (int state = 0; unit > 0 && state < table->height; state++)
	{
		const double *block = block_of(table, layer, state);
		double factor = ((state == i) - p) / unit;

		add_rows(score, block[0], factor * (block[1] - whole[1]), factor * block[2] * factor);
	}
}

/* Fourth moments are not kept, so the products vary within a layer as those of normals would. */
static void
score_numbers(const Table *table, int layer, int i, int j, double *score)
{
	const double *whole = sums_of(table, -1);
	const double *own = sums_of(table, layer);
	double units[2];
	double means[2];
	double spreads[2];
	double shared;

	for (int k = 0; k < 2; k++)
	{
		units[k] = sqrt(whole[moments_product(2, k, k)] / whole[0]);
		if (!(units[k] > 0 && own[0] > 0))
			return;
		means[k] = (own[1 + k] - whole[1 + k]) / units[k];
		spreads[k] = own[moments_product(2, k, k)] / own[0] / units[k] / units[k];
	}
	shared = own[moments_product(2, 0, 1)] / own[0] / units[0] / units[1];
	add_rows(score, own[0], means[0] * means[1] + shared,
			 own[0] *
				 (means[0] * means[0] * spreads[1] + means[1] * means[1] * spreads[0] +
				  2 * means[0] * means[1] * shared + spreads[0] * spreads[1] + shared * shared));
}

/* Returns the degrees of freedom of the score's variance. */
static double
add_score(Variances *sums, const Table *table, Scorer scorer, int i, int j, double weight)
{
	double *scores = table->scores;
	double n = totals_size(table->totals);
	Precision precision;

	CHECK_FOR_INTERRUPTS();
	memset(scores, 0, 3 * (size_t) (table->family->n_layers + 1) * sizeof(double));
	for (int layer = -1; layer < table->family->n_layers; layer++)
		scorer(table, layer, i, j, scores + 3 * (size_t) (layer + 1));
	if (!(scores[0] > 0))
		return 0;
	precision = mean_precision(table->totals, scores, scores + 3);
	sums->unknown |= isnan(precision.variance);
	if (isnan(precision.variance))
		return 0;

	/* If the columns were unrelated, no product would have a variance above 1. The cap keeps a
	 * single rare cell from setting the effect of the whole table. */
	weight /= fmax(scores[2] / scores[0], 1);
	sums->design += weight * scores[0] * precision.variance;
	sums->simple += weight * scores[2] / scores[0] * (n > 1 ? n / (n - 1) : 1);
	return precision.freedom;
}

static int
positives(const double *values, int n)
{
	int count = 0;

	for (int i = 0; i < n; i++)
		count += values[i] > 0;
	return count;
}

static void
add_class(Variances *sums, const Table *table)
{
	const Family *family = table->family;
	bool is_table = family->kind == VAR_CATEGORICAL;
	Scorer scorer = is_table ? score_cell : family->n_inputs > 0 ? score_numbers : score_group;
	int contrasts = (family->n_inputs + positives(weights_of(table, -1), table->height) - 1) *
					(is_table ? positives(sums_of(table, -1), family->width) - 1 : 1);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	double freedom = 0;

	for (int i = 0; contrasts > 0 && i < table->height; i++)
	{
		add_score(sums, table, score_margin, i, 0, MARGIN_WEIGHT);
		for (int j = 0; j < (is_table ? family->width : 1); j++)
		{
			freedom = fmax(freedom, add_score(sums, table, scorer, i, j, 1));
			MemoryContextReset(scratch);
		}
	}
	sums->freedom += freedom * contrasts;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

PairEffect
pair_design_effect(const Counts *counts, const Family *family)
{
	const Totals *totals = &counts->totals;
	int height = family->n_configs / counts->pairs->n_classes;
	Variances sums = {0};

	for (int c = 0; family->layers != NULL && c < counts->pairs->n_classes; c++)
	{
		Table table = {totals, family, c * height, height};

		add_up(&table);
		if (weights_of(&table, -1)[height] > 0)
			add_class(&sums, &table);
	}
	if (sums.simple > 0)
		return (PairEffect){sums.design / sums.simple,
							totals->design->kind > DESIGN_STRATA && sums.freedom > 0 ? sums.freedom
																					 : INFINITY};
	if (sums.unknown && design_is_declared(totals->design))
		return (PairEffect){NAN, INFINITY};
	return (PairEffect){totals_size(totals) / totals_effective_size(totals), INFINITY};
}
