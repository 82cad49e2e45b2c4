/*
 * The squared weights of a pair that was counted without them.
 *
 * If the n rows of a cell shared its weight W equally, their squares would sum to W * W / n. That
 * is then scaled to agree with the squares of each column's own states, which are known.
 */
#include "model/design/pair_design.h"

/* The squared weights over the weights, in one class of a column's own family, and in one state. */
static double
own_ratio(const Family *own, int class, int state)
{
	double weight = family_block(own, class)[state];

	return weight > 0 ? family_layer(own, class, 0)[state] / weight : 0;
}

/* Scales each line of a table of squares, whose cells are "step" apart, to its state's ratio. */
static void
match_states(double *squares, const double *weights, const Family *own, int class, int apart, int n,
			 int step)
{
	for (int64 state = 0; state < own->width; state++)
	{
		double weight = 0;
		double sum = 0;

		CHECK_FOR_INTERRUPTS();
		for (int64 i = 0; i < n; i++)
		{
			weight += weights[state * apart + i * step];
			sum += squares[state * apart + i * step];
		}
		for (int64 i = 0; sum > 0 && i < n; i++)
			squares[state * apart + i * step] *= weight * own_ratio(own, class, (int) state) / sum;
	}
}

static void
estimate_table(const Counts *counts, Family *family, int parent)
{
	Pairs unweighted = *counts->pairs;
	int height = counts->schema->vars[parent]->n_states;
	const double *rows;

	unweighted.counts = unweighted.base;
	rows = pairs_family(&unweighted, parent, family->var)->counts;
	for (int64 i = 0; i < family_cells(family); i++)
		family->layers[i] = rows[i] > 0 ? family->counts[i] * family->counts[i] / rows[i] : 0;
	for (int c = 0; c < unweighted.n_classes; c++)
	{
		double *squares = family_layer(family, c * height, 0);
		const double *weights = family_block(family, c * height);

		match_states(squares, weights, counts->families[family->var], c, 1, height, family->width);
		match_states(squares, weights, counts->families[parent], c, family->width, family->width,
					 1);
	}
}

/* A number's squared weights are taken to be spread over its values as the weights are. */
static void
estimate_moments(const Counts *counts, Family *family, int parent)
{
	int height = family->n_configs / counts->pairs->n_classes;

	for (int config = 0; config < family->n_configs; config++)
		family_merge_block(family, family_layer(family, config, 0), family_block(family, config),
						   own_ratio(counts->families[parent], config / height, config % height));
}

Family *
pair_family(const Counts *counts, int parent, int child)
{
	Family *family = pairs_layered_family(counts->pairs, parent, child);

	if (family->layers != NULL || counts->totals.design == NULL || counts->pairs->base == NULL ||
		design_is_declared(counts->totals.design) || family_cells(family) == 0 ||
		counts->families[parent]->layers == NULL || counts->families[child]->layers == NULL)
		return family;
	family_reserve_layers(family, counts->schema, 1);
	if (family->kind == VAR_CATEGORICAL)
		estimate_table(counts, family, parent);
	else
		estimate_moments(counts, family, parent);
	return family;
}
