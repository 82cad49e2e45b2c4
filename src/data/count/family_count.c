/*
 * Counting rows into a family. A row counts if it knows the variable and all its parents.
 */
#include "data/count/family.h"

#include "math/moments.h"

/* Tables up to this size are counted in several copies; see add_weights. */
#define SMALL_TABLE 128
#define COPIES 4

/* Adds the row to a block; the variable's value is at "cells", and its inputs' at the stride. */
static inline void
count_value(const Family *family, double *block, const Value *cells, size_t stride, double weight)
{
	Value value = cells[family->var * stride];
	double x[MAX_MOMENTS];

	switch (family->kind)
	{
		case VAR_CATEGORICAL:
			block[value.code] += weight;
			break;
		case VAR_GAUSSIAN:
			x[0] = value.number;
			for (int i = 0; i < family->n_inputs; i++)
				x[1 + i] = cells[family->inputs[i] * stride].number;
			if (family->n_inputs == 0)
				moments_add(block, 1, x, weight);
			else
				moments_add(block, family->dimension, x, weight);
			break;
		case VAR_BETA:
			x[0] = beta_inside(value.number);
			x[1] = log(x[0]);
			x[2] = log1p(-x[0]);
			moments_add(block, 3, x, weight);
			break;
		case VAR_SEQUENCE:
		case VAR_SERIES:
			block[0] += weight;
			break;
		case VAR_WORDS:
		case VAR_SET:
			block[0] += weight;
			for (int i = 0; i < value.bag->n; i++)
				block[1 + value.bag->items[i].code] += weight * value.bag->items[i].amount;
			break;
		case N_VAR_KINDS:
			pg_unreachable();
	}
}

/* The variable and its Gaussian parents must be known. */
void
family_count_row(Family *family, int config, const Value *row, double weight)
{
	if (weight > 0)
		count_value(family, family_block(family, config), row, 1, weight);
}

static bool
copies_pay(int64 size, int n)
{
	return size <= SMALL_TABLE && n >= COPIES * size;
}

/*
 * Adds each weight at its place, where -1 is nowhere. Answers repeat, and an addition must wait
 * for the last one to the same cell, so consecutive rows go to different copies of a small table.
 */
static void
add_weights(double *table, int64 size, const int *places, const double *weights, int n)
{
	double copies[1 + SMALL_TABLE][COPIES];

	if (!copies_pay(size, n))
	{
		for (int r = 0; r < n; r++)
			if (places[r] >= 0)
				table[places[r]] += weights[r];
		return;
	}
	memset(copies, 0, (1 + size) * sizeof(copies[0]));
	for (unsigned r = 0; r < (unsigned) n; r++)
		copies[1 + places[r]][r % COPIES] += weights[r];
	for (int i = 0; i < size; i++)
		for (int copy = 0; copy < COPIES; copy++)
			table[i] += copies[1 + i][copy];
}

/* Adds weights and unweighted rows in one pass, for a categorical variable with a small table. */
static void
add_weights_and_rows(Family *family, const int *places, const Batch *batch)
{
	typedef double Both __attribute__((vector_size(2 * sizeof(double))));
	Both copies[1 + SMALL_TABLE][COPIES];
	int place = 0;

	memset(copies, 0, (1 + family_cells(family)) * sizeof(copies[0]));
	for (unsigned r = 0; r < (unsigned) batch->n_rows; r++)
		copies[1 + places[r]][r % COPIES] += (Both){batch->weights[r], batch->repeats[r]};
	for (int config = 0; config < family->n_configs; config++)
		for (int s = 0; s < family->width; s++, place++)
			for (int copy = 0; copy < COPIES; copy++)
			{
				family->counts[place] += copies[1 + place][copy][0];
				family->base[config] += copies[1 + place][copy][1];
			}
}

/* Appends a variable to each row's place, which stays or becomes -1 if anything is unknown. */
static void
extend_places(int *restrict places, const Value *restrict column, int size, int n)
{
	for (int r = 0; r < n; r++)
	{
		int code = column[r].code;

		places[r] = (places[r] | code) < 0 ? -1 : places[r] * size + code;
	}
}

static void
drop_unknown(int *places, const Value *column, VarKind kind, int n)
{
	for (int r = 0; r < n; r++)
		places[r] = value_is_known(column[r], kind) ? places[r] : -1;
}

static void
find_configs(const Family *family, const Batch *batch, int *places)
{
	CHECK_FOR_INTERRUPTS();
	memset(places, 0, batch->n_rows * sizeof(int));
	for (int i = 0; i < family->n_given; i++)
		extend_places(places, batch_column(batch, family->given[i]), family->sizes[i],
					  batch->n_rows);
	for (int i = 0; i < family->n_inputs; i++)
		drop_unknown(places, batch_column(batch, family->inputs[i]), VAR_GAUSSIAN, batch->n_rows);
}

/* Adds each row to its block of a table. A row's place is -1 if it is not counted. */
static void
count_values(const Family *family, double *table, const Batch *batch, const int *places,
			 const double *weights)
{
	for (int r = 0; r < batch->n_rows; r++)
		if (places[r] >= 0 && weights[r] > 0)
			count_value(family, table + (size_t) places[r] * family->width, batch->values + r,
						batch->stride, weights[r]);
}

/* Counts each row in one layer, with its weight there. */
void
family_count_layers(Family *family, const Batch *batch, const int *layers, const double *weights)
{
	const Value *own = batch_column(batch, family->var);
	int n = batch->n_rows;
	int places[MAX_BATCH_ROWS];

	find_configs(family, batch, places);
	for (int r = 0; r < n; r++)
		places[r] = places[r] < 0 ? -1 : places[r] * family->n_layers + layers[r];
	if (family->kind == VAR_CATEGORICAL)
	{
		extend_places(places, own, family->width, n);
		add_weights(family->layers, family_cells(family) * family->n_layers, places, weights, n);
		return;
	}
	drop_unknown(places, own, family->kind, n);
	count_values(family, family->layers, batch, places, weights);
}

void
family_count(Family *family, const Batch *batch)
{
	const Value *own = batch_column(batch, family->var);
	int n = batch->n_rows;
	int places[MAX_BATCH_ROWS];

	find_configs(family, batch, places);
	if (family->kind == VAR_CATEGORICAL && family->base != NULL &&
		copies_pay(family_cells(family), n))
	{
		extend_places(places, own, family->width, n);
		add_weights_and_rows(family, places, batch);
		return;
	}
	if (family->base != NULL || family->kind != VAR_CATEGORICAL)
		drop_unknown(places, own, family->kind, n);
	if (family->base != NULL)
		add_weights(family->base, family->n_configs, places, batch->repeats, n);

	if (family->kind == VAR_CATEGORICAL)
	{
		extend_places(places, own, family->width, n);
		add_weights(family->counts, family_cells(family), places, batch->weights, n);
		return;
	}
	count_values(family, family->counts, batch, places, batch->weights);
}
