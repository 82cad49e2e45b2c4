/*
 * The sizes come from the margins alone, so a fit that cannot work is refused before it starts.
 */
#include "learn/classifier/sample_size.h"

#include "learn/classifier/thinning.h"
#include "math/lbfgs.h"
#include "model/logit/forest.h"

/* The time of a round of boosting grows with the sample's cells, and with its scores. */
#define MAX_CELLS 4e6
#define MAX_SCORES 2e6

/* Many columns leave the sample this many rows; nothing leaves it fewer than the second figure. */
#define ROWS_OF_WIDE_TABLE 10000
#define FEWEST_ROWS 1000

/* Rows of much weight come on top of a sample's size, and the distinct rows are only estimated. */
#define OVERSHOOT 1.5

/* The vectors of a number for each effect: those that L-BFGS remembers, and those of a pass. */
#define VECTORS (2 * LBFGS_MEMORY + 18)

/* The shapes of a number's term; see term.h. */
#define SHAPES 16

typedef struct Shape
{
	double width;
	double slots;
	double cells;	/* in a row, at most */
	double numbers; /* the inputs that are binned */
	double bins;	/* of each, at most */
	double places;	/* of the largest input that trees may split */
	const Variable *largest;
} Shape;

/* The mean number of items in a bag, or for a bag of words a bound on it. */
static double
mean_items(const Counts *counts, int var)
{
	const Family *family = counts->families[var];
	double items = 0;

	for (int item = 0; item < counts->schema->vars[var]->n_states; item++)
		items += fmin(family->counts[item + 1] / totals_size(&counts->totals), 1);
	return items;
}

static Shape
shape_of(const Counts *counts)
{
	const Variable *target = counts->schema->vars[counts->target];
	Shape shape = {.width = target->n_states == 2 ? 1 : target->n_states,
				   .slots = 1,
				   .bins = fmin(MAX_BINS, counts->totals.rows + 1),
				   .largest = target};

	for (int v = 0; v < counts->schema->n; v++)
	{
		const Variable *var = counts->schema->vars[v];
		double slots = kind_is_number(var->kind) ? shape.bins : var->n_states + 1;

		if (v == counts->target)
			continue;
		shape.slots += slots;
		shape.cells += kind_is_bag(var->kind) ? fmax(rint(mean_items(counts, v)), 1) : 1;
		shape.numbers += kind_is_number(var->kind);
		if (!kind_is_bag(var->kind) && slots <= MAX_BINS)
			shape.places = fmax(shape.places, slots);
		if (var->n_states > shape.largest->n_states)
			shape.largest = var;
	}
	return shape;
}

/* The additive model, its terms' shapes and blocks, and the histograms of a tree. */
static double
fixed_bytes(const Shape *shape, int inputs)
{
	double features = fmin(inputs, 8 + 2.5 * sqrt(inputs));

	return sizeof(double) * (shape->slots * (VECTORS * shape->width + 8) +
							 shape->numbers * SHAPES * (shape->bins + SHAPES * shape->width) +
							 MAX_TREE_DEPTH * features * shape->places * 2 * shape->width);
}

/* Its slots and places, its derivatives, and in each of up to five folds its weights and scores. */
static double
bytes_of_rows(const Shape *shape, double rows)
{
	double in_folds = fmin(5 * rows, fmax(rows, 40000));

	return rows * (5 * shape->cells + 16 * shape->width + 48) + in_folds * (12 * shape->width + 32);
}

int
sample_size_wanted(const Counts *counts)
{
	Shape shape = shape_of(counts);
	double rows = fmax(MAX_CELLS / fmax(shape.cells, 1), ROWS_OF_WIDE_TABLE);

	return (int) fmax(fmin(fmin(rows, MAX_SAMPLE), MAX_SCORES / shape.width), FEWEST_ROWS);
}

static double
fit_bytes(const Counts *counts, const Shape *shape, double rows)
{
	return fixed_bytes(shape, counts->schema->n - 1) +
		   bytes_of_rows(shape, fmin(rows, counts->totals.rows));
}

void
sample_require_memory(const Counts *counts, double rows)
{
	Shape shape = shape_of(counts);
	double bytes = fit_bytes(counts, &shape, rows);

	if (bytes <= memory_limit())
		return;
	memory_require(
		bytes,
		psprintf("a classifier of %d classes", counts->schema->vars[counts->target]->n_states),
		psprintf("use fewer columns, states or classes (\"%s\" has the most states, %d), "
				 "or bayes.naive_bayes",
				 shape.largest->name, shape.largest->n_states));
}

int
sample_size(const Counts *counts)
{
	Shape shape = shape_of(counts);
	int size = sample_size_wanted(counts);

	while (size > FEWEST_ROWS && fit_bytes(counts, &shape, OVERSHOOT * size) > memory_limit())
		size = Max(size * 3 / 4, FEWEST_ROWS);
	sample_require_memory(counts, 0);
	return size;
}
