/*
 * Least squares for a number, and linear discriminants for levels. Each takes one pass to fit.
 * Neither need be calibrated, since the scores serve only to find similar rows.
 */
#include "learn/imputation/equation.h"

#include "math/triangle.h"
#include "math/vector.h"

#define BLOCK 128

/* These keep a predictor harmless if it is constant, repeats others, or decides the target. */
#define RIDGE 0.05
#define RELATIVE_RIDGE 1e-8

/* Sums over the donors. A number has one class. */
typedef struct Sums
{
	int p;
	int n_classes;
	double *weights;  /* of each class */
	double *totals;	  /* of each predictor in each class */
	double *products; /* of every two predictors */
	double *crossed;  /* of each predictor with a number */
	double total;	  /* of that number */
} Sums;

/* Lays out the predictors of up to BLOCK rows, predictor by predictor. */
static void
gather(const Equation *equation, const int32 *rows, int n, double *block)
{
	CHECK_FOR_INTERRUPTS();
	for (int j = 0; j < equation->target->n_predictors; j++, block += BLOCK)
	{
		Predictor predictor = equation->target->predictors[j];
		const SurveyItem *item = &equation->survey->items[predictor.item];
		const int32 *source = equation->sources[predictor.item];

		if (predictor.level == PREDICTOR_NUMBER)
			for (int r = 0; r < n; r++)
				block[r] = item->numbers[source[rows[r]]];
		else if (predictor.level == PREDICTOR_ANSWERED)
			for (int r = 0; r < n; r++)
				block[r] = item->answered[rows[r]];
		else
			for (int r = 0; r < n; r++)
				block[r] = item->levels[source[rows[r]]] == predictor.level;
		set_zero(block + n, BLOCK - n);
	}
}

static void
add_block(Sums *sums, const Equation *equation, const int32 *rows, int n, const double *block)
{
	const SurveyItem *target = equation->target;
	double weights[BLOCK] = {0};
	double numbers[BLOCK] = {0};
	double weighted[BLOCK];
	int classes[BLOCK];
	int p = sums->p;

	for (int r = 0; r < n; r++)
	{
		weights[r] = equation->weights[rows[r]];
		classes[r] = target->is_nominal ? target->levels[rows[r]] : 0;
		numbers[r] = target->is_nominal ? 0 : target->numbers[rows[r]];
		sums->weights[classes[r]] += weights[r];
	}
	sums->total += dot(weights, numbers, n);
	for (int j = 0; j < p; j++)
	{
		const double *x = block + (size_t) j * BLOCK;

		for (int r = 0; r < BLOCK; r++)
			weighted[r] = weights[r] * x[r];
		for (int k = j; k < p; k++)
			sums->products[j * p + k] += dot(weighted, block + (size_t) k * BLOCK, n);
		if (target->is_nominal)
			for (int r = 0; r < n; r++)
				sums->totals[classes[r] * p + j] += weighted[r];
		else
		{
			sums->totals[j] += dot(weights, x, n);
			sums->crossed[j] += dot(weighted, numbers, n);
		}
	}
}

/* Turns the totals into means, and the products into the factor of the scatter within classes. */
static void
factor_scatter(Sums *sums)
{
	int p = sums->p;

	for (int j = 0; j < p; j++)
		sums->products[j * p + j] += RIDGE + RELATIVE_RIDGE * sums->products[j * p + j];
	for (int c = 0; c < sums->n_classes; c++)
	{
		double *means = sums->totals + (size_t) c * p;

		if (sums->weights[c] == 0)
			continue;
		scale_by(means, 1 / sums->weights[c], p);
		for (int j = 0; j < p; j++)
			add_scaled(sums->products + (size_t) j * p, means, -sums->weights[c] * means[j], p);
	}
	if (!triangle_factor(sums->products, p, 0))
		elog(ERROR, "the scatter of the predictors is not positive definite");
}

/* Fills in a class's slopes, and returns its intercept. */
static double
solve(const Sums *sums, const SurveyItem *target, int class, double *slopes)
{
	int p = sums->p;
	const double *means = sums->totals + (size_t) class * p;
	double weight = 0;

	for (int c = 0; c < sums->n_classes; c++)
		weight += sums->weights[c];
	for (int j = 0; j < p; j++)
		slopes[j] =
			target->is_nominal ? weight * means[j] : sums->crossed[j] - sums->total * means[j];
	triangle_solve_transposed(sums->products, p, p, slopes);
	triangle_solve(sums->products, p, p, slopes);
	if (target->is_nominal)
		return log(sums->weights[class]) - dot(slopes, means, p) / 2;
	return sums->total / weight - dot(slopes, means, p);
}

double *
equation_scores(const Equation *equation)
{
	const SurveyItem *target = equation->target;
	int p = target->n_predictors;
	int n_classes = target->is_nominal ? target->n_levels : 1;
	Sums sums = {.p = p,
				 .n_classes = n_classes,
				 .weights = new_array(double, n_classes),
				 .totals = new_array(double, (int64) n_classes *p),
				 .products = new_array(double, (int64) p *p),
				 .crossed = new_array(double, p)};
	double *block = new_array(double, (int64) BLOCK *p);
	double *slopes = new_array(double, (int64) n_classes *p);
	double *intercepts = new_array(double, n_classes);
	double *scores = new_array(double, (int64) n_classes * equation->n);

	for (int start = 0; start < equation->n_donors; start += BLOCK)
	{
		int n = Min(BLOCK, equation->n_donors - start);

		gather(equation, equation->rows + start, n, block);
		add_block(&sums, equation, equation->rows + start, n, block);
	}
	factor_scatter(&sums);
	for (int c = 0; c < n_classes; c++)
		intercepts[c] = solve(&sums, target, c, slopes + (size_t) c * p);

	for (int start = 0; start < equation->n; start += BLOCK)
	{
		int n = Min(BLOCK, equation->n - start);

		gather(equation, equation->rows + start, n, block);
		for (int c = 0; c < n_classes; c++)
		{
			double score[BLOCK];

			for (int r = 0; r < BLOCK; r++)
				score[r] = intercepts[c];
			for (int j = 0; j < p; j++)
				add_scaled(score, block + (size_t) j * BLOCK, slopes[c * p + j], BLOCK);
			set_equal(scores + (size_t) c * equation->n + start, score, n);
		}
	}
	return scores;
}
