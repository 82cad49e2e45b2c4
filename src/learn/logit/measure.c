/*
 * Covariances settle long before effects do, so a large table is thinned to a sample. Each row's
 * scores are placed in a space where the dot product is that of spread.h.
 */
#include "learn/logit/measure.h"

#include "math/random.h"
#include "math/vector.h"
#include "model/logit/alone.h"

/* The sample is as large as this much arithmetic allows, within these bounds. */
#define WORK 3e8
#define FEWEST_ROWS 5000
#define MOST_ROWS 50000
#define ROWS_FOR_LEADERS 1500

/* The leaders' coordinates are gathered, so that their products are long dot products. */
#define GATHERED 512

typedef struct Measure
{
	const Logit *logit;
	const Alone *alone;
	Spread *spread;
	double *stretch; /* of each score's coordinate */

	/* Of the present row: each input's scores alone, then its credits, then their total. */
	double *scores;
	uint8 *places;

	/* Weighted sums over rows, in the same order. */
	double weight;
	double weight_squares;
	double *sums;
	double *squares;
	double *class_weights;
	double *class_sums; /* for each class, of the leaders' coordinates alone */

	int n_gathered;
	double *gathered; /* a column of GATHERED for each of the covariance's */
} Measure;

static int
n_series(const Slots *slots)
{
	return 2 * slots->n_inputs + 1;
}

/* Where a column of the covariance is among the row's scores. */
static size_t
series_of(const Measure *measure, int column)
{
	const Spread *spread = measure->spread;
	int n = measure->logit->slots->n_inputs;

	if (column == total_column(spread))
		return 2 * (size_t) n;
	return (size_t) column / spread->n_leaders * n + spread->leaders[column % spread->n_leaders];
}

/* Softmax ignores a constant in all the scores, so it is taken out. */
static void
centre_scores(const Measure *measure, double *scores)
{
	int width = measure->logit->slots->width;
	double mean = width > 1 ? dot(scores, alone_base_rates(measure->alone), width) : 0;

	for (int k = 0; k < width; k++)
		scores[k] -= mean;
}

static double
inner_product(const Measure *measure, const double *a, const double *b)
{
	double sum = 0;

	for (int k = 0; k < measure->logit->slots->width; k++)
		sum += a[k] * b[k] * measure->stretch[k] * measure->stretch[k];
	return sum;
}

static void
score_row(Measure *measure, const Value *row, LeftOut left_out)
{
	const Slots *slots = measure->logit->slots;
	size_t width = slots->width;
	double *credits = measure->scores + slots->n_inputs * width;
	double *total = credits + slots->n_inputs * width;

	logit_credits(measure->logit, row, NULL, measure->places, credits);
	set_zero(total, slots->width);
	for (int i = 0; i < slots->n_inputs; i++)
	{
		double *alone = measure->scores + i * width;

		if (slots->inputs[i].kind == INPUT_ITEMS)
			set_equal(alone, credits + i * width, slots->width);
		else
			alone_scores(measure->alone, i, row[slots->inputs[i].var], left_out, alone);
		centre_scores(measure, alone);
		centre_scores(measure, credits + i * width);
		add_scaled(total, credits + i * width, 1, slots->width);
	}
}

static void
multiply_gathered(Measure *measure)
{
	int n = spread_size(measure->spread);

	for (int a = 0; a < n; a++)
		for (int b = 0; b <= a; b++)
			measure->spread->covariance[a * n + b] +=
				dot(measure->gathered + (size_t) a * GATHERED,
					measure->gathered + (size_t) b * GATHERED, measure->n_gathered);
	measure->n_gathered = 0;
}

static void
add_row(Measure *measure, int class, double weight)
{
	const Spread *spread = measure->spread;
	size_t width = measure->logit->slots->width;
	double root = sqrt(weight);

	measure->weight += weight;
	measure->class_weights[class] += weight;
	add_scaled(measure->sums, measure->scores, weight,
			   (int64) (n_series(measure->logit->slots) * width));
	for (int s = 0; s < n_series(measure->logit->slots); s++)
		measure->squares[s] += weight * inner_product(measure, measure->scores + s * width,
													  measure->scores + s * width);
	for (int i = 0; i < spread->n_leaders; i++)
		add_scaled(measure->class_sums + ((size_t) class * spread->n_leaders + i) * width,
				   measure->scores + spread->leaders[i] * width, weight, (int64) width);
	for (size_t k = 0; k < width; k++)
	{
		for (int a = 0; a < spread_size(spread); a++)
			measure->gathered[(size_t) a * GATHERED + measure->n_gathered] =
				root * measure->stretch[k] * measure->scores[series_of(measure, a) * width + k];
		if (++measure->n_gathered == GATHERED)
			multiply_gathered(measure);
	}
}

/* Rows are drawn in proportion to their weights. A row that is sure to be drawn keeps its own. */
static void
add_rows(Measure *measure, Dataset *dataset, int target, Weighting weighting, double wanted)
{
	Random random = random_stream(0, 0);
	Value *row = unknown_row(dataset->schema);
	double least = (double) dataset->n_rows > wanted ? dataset->weight / wanted : 0;
	const Batch *batch;

	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double weight = batch->weights[r];
			double each =
				weighting == WEIGHTING_FREQUENCY ? fmin(weight, 1) : weight / batch->repeats[r];

			CHECK_FOR_INTERRUPTS();
			if (weight <= random_uniform(&random) * least)
				continue;
			batch_row(batch, r, row);
			score_row(measure, row, (LeftOut){row[target].code, each});
			add_row(measure, row[target].code, fmax(weight, least));
			measure->weight_squares += weight < least ? least * least : weight * each;
		}
	multiply_gathered(measure);
}

static void
finish_covariances(const Measure *measure)
{
	const Slots *slots = measure->logit->slots;
	Spread *spread = measure->spread;
	size_t width = slots->width;
	int n = spread_size(spread);
	int leaders = spread->n_leaders;

	for (int a = 0; a < n; a++)
		for (int b = 0; b <= a; b++)
		{
			double product = spread->covariance[a * n + b] / measure->weight;
			double within = product;
			double least = a == b ? 0 : -INFINITY;

			CHECK_FOR_INTERRUPTS();
			product -= inner_product(measure, measure->sums + series_of(measure, a) * width,
									 measure->sums + series_of(measure, b) * width);
			spread->covariance[a * n + b] = spread->covariance[b * n + a] = fmax(product, least);
			if (a >= leaders)
				continue;
			for (size_t k = 0; k < (size_t) slots->n_classes; k++)
				if (measure->class_weights[k] > 0)
					within -=
						inner_product(measure, measure->class_sums + (k * leaders + a) * width,
									  measure->class_sums + (k * leaders + b) * width) /
						measure->class_weights[k] / measure->weight;
			spread->within[a * leaders + b] = spread->within[b * leaders + a] = fmax(within, least);
		}
}

static void
finish(Measure *measure)
{
	const Slots *slots = measure->logit->slots;
	Spread *spread = measure->spread;
	size_t width = slots->width;

	scale_by(measure->sums, 1 / measure->weight, (int64) (n_series(slots) * width));
	for (int s = 0; s < n_series(slots); s++)
		measure->squares[s] =
			fmax(measure->squares[s] / measure->weight -
					 inner_product(measure, measure->sums + s * width, measure->sums + s * width),
				 0);
	spread->rows = measure->weight * measure->weight / measure->weight_squares;
	spread->alone_means = measure->sums;
	spread->credit_means = measure->sums + slots->n_inputs * width;
	spread->alone_variances = measure->squares;
	spread->credit_variances = measure->squares + slots->n_inputs;
	finish_covariances(measure);
}

static Measure
measure_begin(const Logit *logit, const Alone *alone, int *leaders, int n_leaders)
{
	const Slots *slots = logit->slots;
	const double *rates = alone_base_rates(alone);
	int64 n = (int64) n_series(slots) * slots->width;
	Spread *spread = new_object(Spread);
	double *stretch = new_array(double, slots->width);

	spread->leaders = leaders;
	spread->n_leaders = n_leaders;
	spread->covariance = new_array(double, spread_size(spread) * spread_size(spread));
	spread->within = new_array(double, n_leaders *n_leaders);
	for (int k = 0; k < slots->width; k++)
		stretch[k] =
			slots->width == 1 ? 1 : sqrt(2 * rates[k] / (1 - dot(rates, rates, slots->width)));
	memory_require((double) slots->n_classes * n_leaders * slots->width * sizeof(double),
				   "a classifier's covariances", "merge rare classes");
	return (Measure){logit,
					 alone,
					 spread,
					 stretch,
					 .scores = new_array(double, n),
					 .places = new_array(uint8, slots->n_inputs),
					 .sums = new_array(double, n),
					 .squares = new_array(double, n_series(slots)),
					 .class_weights = new_array(double, slots->n_classes),
					 .class_sums =
						 new_array(double, (int64) slots->n_classes *n_leaders * slots->width),
					 .gathered = new_array(double, (int64) spread_size(spread) * GATHERED)};
}

static int *
choose_leaders(const Logit *logit, const Alone *alone, Dataset *dataset, int target,
			   Weighting weighting)
{
	int n = logit->slots->n_inputs;
	int *leaders = new_array(int, n);
	double *sizes = new_array(double, n);
	const int *ranks;
	int n_leaders = 0;

	if (n > MAX_LEADERS)
	{
		Measure first = measure_begin(logit, alone, NULL, 0);

		add_rows(&first, dataset, target, weighting, ROWS_FOR_LEADERS);
		finish(&first);
		for (int i = 0; i < n; i++)
			sizes[i] = first.spread->alone_variances[i] + 4 * first.spread->credit_variances[i];
	}
	ranks = places_by_size(sizes, n);
	for (int i = 0; i < n; i++)
		if (ranks[i] < MAX_LEADERS)
			leaders[n_leaders++] = i;
	return leaders;
}

Spread *
spread_measure(const Logit *logit, Dataset *dataset, int target, Weighting weighting)
{
	const Slots *slots = logit->slots;
	const Alone *alone = alone_create(logit);
	int n_leaders = Min(slots->n_inputs, MAX_LEADERS);
	Measure measure = measure_begin(
		logit, alone, choose_leaders(logit, alone, dataset, target, weighting), n_leaders);
	double work = slots->width * (2.0 * n_leaders * n_leaders + 100.0 * slots->n_inputs +
								  50.0 * logit->forest->n_trees + 1);

	add_rows(&measure, dataset, target, weighting, fmin(fmax(WORK / work, FEWEST_ROWS), MOST_ROWS));
	finish(&measure);
	return measure.spread;
}
