/*
 * Each row's scores are added to its layers, and variance.c turns those sums into a covariance.
 */
#include "model/design/sandwich.h"

#include "math/vector.h"

typedef struct Scoring
{
	int n;
	RowScorer scorer;
	void *argument;
	double *scores;
	double *totals;
	double weight;	 /* of the scored rows */
	double *weights; /* and of those in each layer */
	DesignSums *sums;
} Scoring;

static bool
score_row(const Scoring *scoring, Value *row)
{
	CHECK_FOR_INTERRUPTS();
	set_zero(scoring->scores, scoring->n);
	return scoring->scorer(scoring->argument, row, scoring->scores);
}

static void
add_to_layer(void *argument, int layer, Value *row, double weight)
{
	const Scoring *scoring = argument;

	if (!score_row(scoring, row))
		return;
	scoring->weights[layer] += weight;
	design_sums_add(scoring->sums, layer, weight, scoring->scores);
}

static void
add_to_totals(void *argument, Value *row, double weight, double repeats)
{
	Scoring *scoring = argument;

	if (!score_row(scoring, row))
		return;
	scoring->weight += weight;
	add_scaled(scoring->totals, scoring->scores, weight, scoring->n);
}

ScoreCovariance
score_covariance(const Counts *counts, int n, RowScorer scorer, void *argument)
{
	const Design *design = counts->totals.design;
	Scoring scoring = {.n = n,
					   .scorer = scorer,
					   .argument = argument,
					   .sums = design_sums_create(design, n),
					   .scores = new_array(double, n),
					   .totals = new_array(double, n),
					   .weights = new_array(double, design_layers(design))};

	layer_rows_visit(counts->layer_rows, add_to_layer, &scoring);

	/* The layers of strata and clusters add up to the totals, and are centred without them. */
	if (design->kind == DESIGN_WEIGHTS || design->kind == DESIGN_REPLICATES)
		rows_visit(counts->rows, add_to_totals, &scoring);

	/* A replicate's estimate does not depend on the scale of its weights, so nor may its scores. */
	for (int r = 0; design->kind == DESIGN_REPLICATES && r < design->n_replicates; r++)
	{
		if (scoring.weights[r] > 0)
			design_sums_scale(scoring.sums, r, scoring.weight / scoring.weights[r]);
	}
	return (ScoreCovariance){
		n, design_covariance(scoring.sums, totals_size(&counts->totals), scoring.totals),
		estimate_freedom(&counts->totals, scoring.weights, 1)};
}

double *
sandwich(const double *bread, const double *meat, int n)
{
	size_t size = n;
	double *product = new_array(double, (int64) n *n);
	double *line = new_array(double, n);

	for (size_t a = 0; a < size; a++)
	{
		CHECK_FOR_INTERRUPTS();
		for (size_t b = 0; b < size; b++)
			line[b] = dot(bread + a * size, meat + b * size, n);
		for (size_t b = 0; b <= a; b++)
			product[a * size + b] = product[b * size + a] = dot(line, bread + b * size, n);

		/* Rounding can take a variance of zero below it. */
		if (product[a * size + a] < 0)
			product[a * size + a] = 0;
	}
	pfree(line);
	return product;
}
