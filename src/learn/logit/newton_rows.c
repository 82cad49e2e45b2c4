/*
 * A row's likelihood depends on the parameters only through its scores and the thresholds. Its
 * derivatives by those few are found first, and then spread over the columns that the row fills.
 */
#include "learn/logit/newton_rows.h"

#include "math/vector.h"

/* One row of a page at a time. */
typedef struct Cursor
{
	const Predictors *predictors;
	const SlotRows *page;
	const double *thresholds;
	double *scores; /* of every row */

	/* The columns that it fills, in order. */
	int n;
	int *columns;
	double *values;

	/* By its scores and then the thresholds. */
	int n_local;
	double *gradient;
	double *curvature;
} Cursor;

SlotRows *
page_create(const Predictors *predictors, int rows)
{
	int64 cells = (int64) rows * predictors->slots->n_inputs;
	SlotRows *page = slot_rows_create(predictors->slots, predictors->references, rows, cells);

	page->values = new_array(double, cells + 1);
	return page;
}

void
page_fill(const Predictors *predictors, SlotRows *page, const Batch *batch)
{
	page->n = 0;
	slot_rows_append(page, batch, predictors->target);
}

DatasetPages *
dataset_pages(const Predictors *predictors, Dataset *dataset)
{
	DatasetPages pages = {predictors, dataset, page_create(predictors, DATASET_BATCH_ROWS)};

	return copy_array(DatasetPages, &pages, 1);
}

const SlotRows *
dataset_page(void *source, int page)
{
	DatasetPages *pages = source;
	const Batch *batch = dataset_batch(pages->dataset, page);

	if (batch == NULL)
		return NULL;
	page_fill(pages->predictors, pages->rows, batch);
	return pages->rows;
}

static Cursor
cursor_open(const Predictors *predictors, const SlotRows *page)
{
	Cursor cursor = {predictors, page};

	cursor.n_local = predictors->n_scores + predictors->n_thresholds;
	cursor.columns = new_array(int, predictors->n_columns);
	cursor.values = new_array(double, predictors->n_columns);
	cursor.gradient = new_array(double, (int64) cursor.n_local *(cursor.n_local + 1));
	cursor.curvature = cursor.gradient + cursor.n_local;
	return cursor;
}

/* A cursor that can give derivatives. */
static Cursor
cursor_open_at(const Predictors *predictors, const SlotRows *page, const double *parameters)
{
	const Slots *slots = predictors->slots;
	Cursor cursor = cursor_open(predictors, page);
	double *effects = new_array(double, (int64) slots->n * slots->width);

	cursor.thresholds = parameters + first_threshold(predictors);
	cursor.scores = new_array(double, (int64) page->n * slots->width);
	predictors_effects(predictors, parameters, effects);
	slot_rows_scores(page, effects, cursor.scores);
	pfree(effects);
	return cursor;
}

static void
cursor_close(Cursor *cursor)
{
	memory_free(cursor->scores);
	pfree(cursor->columns);
	pfree(cursor->values);
	pfree(cursor->gradient);
}

static void
cursor_move(Cursor *cursor, int r)
{
	const SlotRows *page = cursor->page;

	CHECK_FOR_INTERRUPTS();
	cursor->n = 0;
	if (cursor->predictors->columns[0] >= 0)
	{
		cursor->columns[0] = 0;
		cursor->values[cursor->n++] = 1;
	}
	for (int32 i = page->starts[r]; i < page->starts[r + 1]; i++)
	{
		Assert(cursor->predictors->columns[page->filled[i]] >= 0);
		cursor->columns[cursor->n] = cursor->predictors->columns[page->filled[i]];
		cursor->values[cursor->n++] = page->values[i];
	}
}

static inline double
share_of(const SlotRows *page, int r, int class)
{
	return page->shares != NULL ? page->shares[(size_t) r * page->slots->n_classes + class]
								: page->classes[r] == class;
}

static double
nominal_derivatives(Cursor *cursor, int r)
{
	int width = cursor->page->slots->width;
	int n = cursor->n_local;
	double *scores = cursor->scores + (size_t) r * width;
	double *later = scores + width - n;
	double log_likelihood = 0;

	/* The first class has the score 0, so another's log probability is its score plus the first's.
	 */
	for (int k = 0; k < n; k++)
		log_likelihood += share_of(cursor->page, r, k + 1) * later[k];
	log_likelihood += scores_to_probabilities(scores, width, 0);
	for (int k = 0; k < n; k++)
	{
		cursor->gradient[k] = share_of(cursor->page, r, k + 1) - later[k];
		for (int l = 0; l < n; l++)
			cursor->curvature[k * n + l] = later[k] * ((k == l) - later[l]);
	}
	return log_likelihood;
}

/* Adds the derivatives of a function of one local value less another, the first being the earlier.
 */
static void
add_difference(Cursor *cursor, int plus, int minus, double slope, double curvature)
{
	int n = cursor->n_local;

	cursor->gradient[plus] += slope;
	cursor->gradient[minus] -= slope;
	cursor->curvature[plus * n + plus] += curvature;
	cursor->curvature[minus * n + minus] += curvature;
	cursor->curvature[plus * n + minus] -= curvature;
}

/* Differentiates each of the factors in ordinal_log_probability. */
static double
ordinal_derivatives(Cursor *cursor, int r)
{
	const double *thresholds = cursor->thresholds;
	int last = cursor->predictors->n_thresholds;
	double log_likelihood = 0;

	set_zero(cursor->gradient, (int64) cursor->n_local * (cursor->n_local + 1));
	for (int class = 0; class <= last; class ++)
	{
		double share = share_of(cursor->page, r, class);

		if (share == 0)
			continue;
		log_likelihood +=
			share * ordinal_log_probability(thresholds, last, cursor->scores[r], class);
		for (int t = Max(class - 1, 0); t <= Min(class, last - 1); t++)
		{
			double above = cursor->scores[r] - thresholds[t];

			scores_to_probabilities(&above, 1, 0);
			add_difference(cursor, 0, 1 + t, share * ((t < class) - above),
						   share * above * (1 - above));
		}
		if (class > 0 && class < last)
		{
			double slope = 1 / expm1(thresholds[class] - thresholds[class - 1]);

			add_difference(cursor, class, class + 1, -share * slope, share * slope * (1 + slope));
		}
	}
	return log_likelihood;
}

/* Moves to a row, adds its gradient times "weight", and returns its log likelihood. */
static double
add_gradient(Cursor *cursor, int r, double weight, double *gradient)
{
	const Predictors *predictors = cursor->predictors;
	size_t m = predictors->n_scores;
	double log_likelihood = predictors->n_thresholds > 0 ? ordinal_derivatives(cursor, r)
														 : nominal_derivatives(cursor, r);

	cursor_move(cursor, r);
	for (int i = 0; i < cursor->n; i++)
		add_scaled(gradient + cursor->columns[i] * m, cursor->gradient, weight * cursor->values[i],
				   predictors->n_scores);
	add_scaled(gradient + first_threshold(predictors), cursor->gradient + m, weight,
			   predictors->n_thresholds);
	return log_likelihood;
}

/* Adds an m by m block for every two columns that the row fills. */
static pg_attribute_always_inline void
add_blocks(const Cursor *cursor, const double *block, double weight, double *matrix, size_t size,
		   int m)
{
	for (int i = 0; i < cursor->n; i++)
		for (int k = 0; k < m; k++)
		{
			double *restrict line = matrix + ((size_t) cursor->columns[i] * m + k) * size;
			const double *restrict part = block + (size_t) k * m;
			double scale = weight * cursor->values[i];

			for (int j = i; j < cursor->n; j++)
				for (int l = 0; l < m; l++)
					line[cursor->columns[j] * m + l] += scale * part[l] * cursor->values[j];
		}
}

static void
add_curvature(const Cursor *cursor, double weight, double *curvature)
{
	const Predictors *predictors = cursor->predictors;
	size_t size = predictors->size;
	size_t first = first_threshold(predictors);
	int n = predictors->n_thresholds;

	WITH_CONSTANT_WIDTH(predictors->n_scores, add_blocks, cursor, cursor->curvature, weight,
						curvature, size);
	for (int i = 0; n > 0 && i < cursor->n; i++)
		add_scaled(curvature + cursor->columns[i] * size + first, cursor->curvature + 1,
				   weight * cursor->values[i], n);
	for (size_t t = 0; t < (size_t) n; t++)
		add_scaled(curvature + (first + t) * size + first,
				   cursor->curvature + (t + 1) * (n + 1) + 1, weight, n);
}

void
page_add_sums(const Predictors *predictors, const SlotRows *page, const double *parameters,
			  NewtonSums *sums)
{
	Cursor cursor = cursor_open_at(predictors, page, parameters);
	double log_likelihood = 0;

	for (int r = 0; r < page->n; r++)
	{
		double weight = page->weights[r];

		if (weight == 0)
			continue;
		log_likelihood += weight * add_gradient(&cursor, r, weight, sums->gradient);
		add_curvature(&cursor, weight, sums->curvature);
		for (int i = 0; i < cursor.n; i++)
			sums->reaches[cursor.columns[i]] =
				Max(sums->reaches[cursor.columns[i]], fabs(cursor.values[i]));
		sums->rows++;
	}
	sums->log_likelihood += log_likelihood;
	cursor_close(&cursor);
}

void
page_gradients(const Predictors *predictors, const SlotRows *page, const double *parameters,
			   double *gradients)
{
	Cursor cursor = cursor_open_at(predictors, page, parameters);

	set_zero(gradients, (int64) page->n * predictors->size);
	for (int r = 0; r < page->n; r++)
		add_gradient(&cursor, r, 1, gradients + (size_t) r * predictors->size);
	cursor_close(&cursor);
}

void
page_add_products(const Predictors *predictors, const SlotRows *page, double *products)
{
	Cursor cursor = cursor_open(predictors, page);

	for (int r = 0; r < page->n; r++)
	{
		cursor_move(&cursor, r);
		add_blocks(&cursor, &(double){1}, page->weights[r], products, predictors->n_columns, 1);
	}
	cursor_close(&cursor);
}
