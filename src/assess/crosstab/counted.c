/*
 * The source of a crosstab for observed counts. Each cell is a weighted mean over its column, of a
 * number or of whether a row gave one of some answers.
 */
#include "assess/crosstab/crosstab.h"

#include "math/moments.h"
#include "math/special.h"
#include "math/vector.h"

#define FULL_WEIGHTS (-1)

typedef struct Counted
{
	const Family *family; /* it has layers, unless the sample is a simple one */
	double *total;		  /* the blocks of the total column: FULL_WEIGHTS, then each layer */
	double *weights;	  /* the weight of each block, in that order, column by column */
} Counted;

static const double *
block_of(const Crosstab *table, int column, int layer)
{
	const Counted *counted = table->source;
	const Family *family = counted->family;

	if (column == table->n_columns)
		return counted->total + (size_t) (layer + 1) * family->width;
	return layer == FULL_WEIGHTS ? family_block(family, column)
								 : family_layer(family, column, layer);
}

static double *
weight_of(const Crosstab *table, int column, int layer)
{
	const Counted *counted = table->source;

	return counted->weights + (size_t) column * (counted->family->n_layers + 1) + layer + 1;
}

/* The weight, mean and sum of squares of one cell, in one layer. */
static void
cell_moments(const Crosstab *table, int row, int column, int layer, double *moments)
{
	const CrosstabRow *own = &table->rows[row];
	const double *block = block_of(table, column, layer);
	double count = 0;

	moments[0] = *weight_of(table, column, layer);
	if (kind_is_number(table->var->kind))
	{
		moments[1] = block[1];
		moments[2] = fmax(block[moments_product(table->family->dimension, 0, 0)], 0);
		return;
	}
	for (int i = 0; i < own->n_states; i++)
		count += block[kind_is_bag(table->var->kind) + own->states[i]];

	/* Sums in different orders must not leave a share just short of 1. */
	moments[1] = count <= 0 ? 0 : count < moments[0] * (1 - 1e-13) ? count / moments[0] : 1;
	moments[2] = moments[0] * moments[1] * (1 - moments[1]);
}

/* A replicate has an estimate of its own, unless it has none of the rows. */
static double
layer_divisor(const Design *design, double in_layer, double in_all)
{
	return design->kind == DESIGN_REPLICATES && in_layer > 0 ? in_layer : in_all;
}

static double *
row_covariance(const Crosstab *table, int row)
{
	const Totals *totals = &table->model->totals;
	DesignSums *sums = design_sums_create(totals->design, table->n_columns);
	double *scores = new_array(double, table->n_columns);

	for (int layer = 0; layer < design_layers(totals->design); layer++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int c = 0; c < table->n_columns; c++)
		{
			double own[3];
			double divisor;
			double shift;

			if (table->columns[c].weight == 0)
				continue;
			cell_moments(table, row, c, layer, own);
			divisor = layer_divisor(totals->design, own[0], table->columns[c].weight);
			shift = (own[1] - crosstab_cell(table, row, c)->estimate) / divisor;
			scores[c] = own[0] * shift;

			/* No row is in two columns, so squared weights add only to the diagonal. */
			design_sums_add_spread(sums, layer, c, c,
								   scores[c] * shift + own[2] / divisor / divisor);
		}
		if (!layer_is_squared(totals->design, layer))
			design_sums_add(sums, layer, 1, scores);
	}
	return design_covariance(sums, totals_size(totals), NULL);
}

/* Fills the weights of the joint table's cells in one layer, and returns their sum. */
static double
joint_weights(const Crosstab *table, int item, int layer, double *weights)
{
	int outcomes = crosstab_outcomes(table, item);

	for (int c = 0; c < table->n_columns; c++, weights += outcomes)
	{
		const double *block = block_of(table, c, layer);

		if (item < 0)
			set_equal(weights, block, outcomes);
		else
		{
			weights[0] = block[1 + item];
			weights[1] = fmax(block[0] - weights[0], 0);
		}
	}
	return *weight_of(table, table->n_columns, layer);
}

/* A row's influence on a cell's share is whether it is in the cell, less that share. */
static double *
joint_covariance(const Crosstab *table, int item)
{
	const Totals *totals = &table->model->totals;
	int n = crosstab_outcomes(table, item) * table->n_columns;
	DesignSums *sums = design_sums_create(totals->design, n);
	double *shares = new_array(double, n);
	double *own = new_array(double, n);
	double whole = joint_weights(table, item, FULL_WEIGHTS, shares);

	scale_by(shares, 1 / whole, n);
	for (int layer = 0; layer < design_layers(totals->design); layer++)
	{
		double weight = joint_weights(table, item, layer, own);

		CHECK_FOR_INTERRUPTS();
		if (!layer_is_squared(totals->design, layer))
		{
			add_scaled(own, shares, -weight, n);
			scale_by(own, 1 / layer_divisor(totals->design, weight, whole), n);
			design_sums_add(sums, layer, 1, own);
			continue;
		}
		for (int a = 0; a < n && weight > 0; a++)
			for (int b = 0; b <= a; b++)
				design_sums_add_spread(
					sums, layer, a, b,
					(own[a] * ((a == b) - shares[b]) + shares[a] * (weight * shares[b] - own[b])) /
						whole / whole);
	}
	return design_covariance(sums, totals_size(totals), NULL);
}

/* The textbook's standard errors: a mean has one degree of freedom fewer than its rows. */
static CrosstabCell
simple_cell(const Crosstab *table, const double *moments)
{
	double n = moments[0];

	if (!kind_is_number(table->var->kind))
		return (CrosstabCell){moments[1], {moments[2] / n / n, INFINITY}, n};
	return (CrosstabCell){moments[1], {n > 1 ? moments[2] / n / (n - 1) : NAN, n - 1}, n};
}

/* Rows that all agree show no design effect, so only their weights count against them (Kish). */
static double
kish_base(const Crosstab *table, int column)
{
	const Totals *totals = &table->model->totals;
	const CrosstabColumn *own = &table->columns[column];
	double squares = 0;

	for (int layer = 0; layer < design_layers(totals->design); layer++)
		if (layer_is_squared(totals->design, layer))
			squares += *weight_of(table, column, layer);
	return squares > 0 ? own->weight * own->weight / squares
					   : own->base * totals_effective_size(totals) / totals_size(totals);
}

static CrosstabCell
designed_cell(const Crosstab *table, int row, int column, const double *moments)
{
	const Totals *totals = &table->model->totals;
	double *layers = new_array(double, 3 * (int64) design_layers(totals->design));
	CrosstabCell cell = {moments[1]};
	double base = table->columns[column].base;

	for (int layer = 0; layer < design_layers(totals->design); layer++)
		cell_moments(table, row, column, layer, layers + 3 * (size_t) layer);
	cell.precision = mean_precision(totals, moments, layers);
	cell.effective_base = mean_effective_size(totals, moments, cell.precision);
	if (isnan(cell.effective_base) && !isnan(cell.precision.variance))
		cell.effective_base = kish_base(table, column);
	if (kind_is_number(table->var->kind))
	{
		cell.precision.freedom = fmin(cell.precision.freedom, base - 1);
		if (base <= 1)
			cell.precision.variance = NAN;
	}
	return cell;
}

static void
add_up_columns(Crosstab *table, Counted *counted)
{
	const Family *family = counted->family;
	bool has_base = table->model->totals.weighting == WEIGHTING_SAMPLING && family->base != NULL;
	int64 blocks = family->n_layers + 1;

	counted->total = new_array(double, blocks * family->width);
	counted->weights = new_array(double, blocks *(table->n_columns + 1));
	for (int config = 0; config < family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		family_merge_block(family, counted->total, family_block(family, config), 1);
		for (int layer = 0; layer < family->n_layers; layer++)
			family_merge_block(family, counted->total + (size_t) (layer + 1) * family->width,
							   family_layer(family, config, layer), 1);
	}
	for (int c = 0; c <= table->n_columns; c++)
	{
		CrosstabColumn *column = &table->columns[c];

		for (int layer = FULL_WEIGHTS; layer < family->n_layers; layer++)
			*weight_of(table, c, layer) = sum_of(
				block_of(table, c, layer), family->kind == VAR_CATEGORICAL ? family->width : 1);
		column->base = column->weight = *weight_of(table, c, FULL_WEIGHTS);
		if (has_base)
			column->base =
				c < table->n_columns ? family->base[c] : sum_of(family->base, family->n_configs);
	}
}

void
crosstab_count(Crosstab *table)
{
	const Totals *totals = &table->model->totals;
	Counted *counted = new_object(Counted);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;

	counted->family = table->family;
	if (totals->design != NULL)
		counted->family = family_as_layered(table->family, &(Family){.layers = &(double){0}},
											totals, table->model->schema);
	if (counted->family->layers != NULL)
	{
		table->row_covariance = row_covariance;
		table->joint_covariance = joint_covariance;
	}
	table->source = counted;
	add_up_columns(table, counted);

	caller = MemoryContextSwitchTo(scratch);
	for (int row = 0; row < table->n_rows; row++)
		for (int c = 0; c <= table->n_columns; c++)
		{
			double moments[3];

			CHECK_FOR_INTERRUPTS();
			cell_moments(table, row, c, FULL_WEIGHTS, moments);
			if (moments[0] > 0)
				*crosstab_cell(table, row, c) = counted->family->layers != NULL
													? designed_cell(table, row, c, moments)
													: simple_cell(table, moments);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
