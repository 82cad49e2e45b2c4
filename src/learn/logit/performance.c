/*
 * Each held-out row gives one forecast: of the second of two classes, or else of its likeliest
 * class. Calibration takes the forecasts in groups of equal weight, which suits a rare class too.
 */
#include "learn/logit/performance.h"

#include "math/ranking.h"
#include "math/special.h"

#define GROUPS 10

typedef struct Tally
{
	double rows;
	double weight;
	double predicted; /* these two are weighted */
	double observed;
} Tally;

typedef struct Forecasts
{
	int n;
	double *chances;
	Tally *tallies;
	Tally all;
	double right;	 /* the weight of the rows whose likeliest class was theirs */
	double *classes; /* the weight of each */
} Forecasts;

static void
tally_add(Tally *sum, const Tally *part)
{
	sum->rows += part->rows;
	sum->weight += part->weight;
	sum->predicted += part->predicted;
	sum->observed += part->observed;
}

/* Turns the scores into probabilities. */
static void
add_forecast(Forecasts *forecasts, double *scores, int width, int class, double rows, double weight)
{
	int best;
	double chance;
	bool came_true;

	scores_to_probabilities(scores, width, class);
	best = width == 1 ? scores[0] > 0.5 : first_largest(scores, width);
	chance = forecasts->chances[forecasts->n] = scores[width == 1 ? 0 : best];
	came_true = class == (width == 1 ? 1 : best);
	forecasts->tallies[forecasts->n] = (Tally){rows, weight, weight * chance, weight * came_true};
	tally_add(&forecasts->all, &forecasts->tallies[forecasts->n++]);
	forecasts->right += weight * (class == best);
	forecasts->classes[class] += weight;
}

static Forecasts
forecasts_of(const Folds *folds, const double *copies, const double *base, Blend blend)
{
	size_t width = folds->width;
	double *scores = new_array(double, width);
	Forecasts forecasts = {.classes = new_array(double, width + 1)};
	int64 n = 0;

	for (int f = 0; f < folds->n; f++)
		n += folds->folds[f].n_held;
	forecasts.chances = new_array(double, n);
	forecasts.tallies = new_array(Tally, n);
	for (const Fold *fold = folds->folds; fold < folds->folds + folds->n; fold++)
		for (int i = 0; i < fold->n_held; i++)
		{
			const double *additive = fold->additive + i * width;
			const double *boosted = fold->boosted + i * width;
			int row = fold->held[i];

			CHECK_FOR_INTERRUPTS();
			for (size_t k = 0; k < width; k++)
				scores[k] = base[k] + blend.additive * (additive[k] - base[k]) +
							blend.boosted * (boosted[k] - additive[k]);
			add_forecast(&forecasts, scores, folds->width, fold->classes[i],
						 copies[row] - fold->copies[row], fold->held_weights[i]);
		}
	return forecasts;
}

/* Fills the groups, highest chances first, and returns the AUC. Equal chances stay together. */
static double
rank_forecasts(const Forecasts *forecasts, Tally *groups)
{
	const int *order = largest_first(forecasts->chances, forecasts->n);
	const Tally *all = &forecasts->all;
	Tally above = {0};
	double area = 0;

	for (int i = 0; i < forecasts->n;)
	{
		Tally tied = {0};
		double middle;

		CHECK_FOR_INTERRUPTS();
		do
			tally_add(&tied, &forecasts->tallies[order[i++]]);
		while (i < forecasts->n &&
			   forecasts->chances[order[i]] == forecasts->chances[order[i - 1]]);
		middle = (above.weight + tied.weight / 2) / all->weight;
		tally_add(&groups[(int) fmin(middle * GROUPS + 1e-9, GROUPS - 1)], &tied);
		area += (tied.weight - tied.observed) * (above.observed + tied.observed / 2);
		tally_add(&above, &tied);
	}
	return area / all->observed / (all->weight - all->observed);
}

Json *
folds_performance(const Folds *folds, const double *copies, const double *base, Blend blend)
{
	Forecasts forecasts = forecasts_of(folds, copies, base, blend);
	double weight = forecasts.all.weight;
	Json *performance = json_new_object();
	Json *calibration = json_new_array();
	Tally groups[GROUPS] = {0};
	double auc;

	if (!(weight > 0))
		return NULL;
	auc = rank_forecasts(&forecasts, groups);
	for (int g = GROUPS - 1; g >= 0; g--)
		if (groups[g].weight > 0)
			json_append(calibration, json_numbers((double[]){groups[g].predicted / groups[g].weight,
															 groups[g].observed / groups[g].weight,
															 rint(groups[g].rows)},
												  3));
	json_add(performance, "rows", json_number(rint(forecasts.all.rows)));
	json_add(performance, "accuracy", json_number(forecasts.right / weight));
	json_add(performance, "base_accuracy",
			 json_number(largest_of(forecasts.classes, folds->width + 1) / weight));
	if (folds->width == 1 && isfinite(auc))
		json_add(performance, "auc", json_number(auc));
	json_add(performance, "calibration", calibration);
	pfree(forecasts.chances);
	pfree(forecasts.tallies);
	return performance;
}
