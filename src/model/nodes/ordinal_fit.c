/*
 * Fitting adjacent-category logits to a table of counts, by Newton's method. The log likelihood is
 * concave, so the start affects only the number of steps.
 */
#include "model/nodes/ordinal_fit.h"

#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

#define MAX_STEPS 200
#define MAX_HALVINGS 40
#define LONGEST_STEP 30

/* After a step that gains less for each row, the next would gain only about its square. */
#define LAST_GAIN 1e-9

/* Added to the curvature, for each row. It halts a slope whose best value is infinite. */
#define DAMPING 1e-10

/* The intercept of a point that nobody chose, whose share is then exactly 0. */
#define UNCHOSEN (-1e6)

/* The slopes that apply in one configuration, and the scores that they multiply. */
typedef struct Terms
{
	int n;
	int slopes[MAX_PARENTS];
	const double *scores[MAX_PARENTS];
} Terms;

static void
find_terms(const Ordinal *ordinal, const Family *family, int config, Terms *terms)
{
	int states[MAX_PARENTS];

	CHECK_FOR_INTERRUPTS();
	family_states(family, config, states);
	terms->n = 0;
	for (int p = 0; p < family->n_given; p++)
		if (ordinal->first_slopes[p] >= 0)
		{
			terms->slopes[terms->n] = ordinal->first_slopes[p] + states[p];
			terms->scores[terms->n++] = ordinal->scores + (size_t) p * ordinal->n_points;
		}
}

/* Fills the shares, and returns the log likelihood of any counts. */
static double
evaluate(const Ordinal *ordinal, const Family *family, const double *counts, double *shares)
{
	int m = ordinal->n_points;
	double sum = 0;
	Terms terms;

	for (int config = 0; config < family->n_configs; config++)
	{
		double *line = shares + (size_t) config * m;
		const double *own = counts != NULL ? counts + (size_t) config * m : NULL;
		double log_total;

		find_terms(ordinal, family, config, &terms);
		set_equal(line, ordinal->coefficients, m);
		for (int t = 0; t < terms.n; t++)
			add_scaled(line, terms.scores[t], ordinal->coefficients[terms.slopes[t]], m);
		sum += own != NULL ? dot(own, line, m) : 0;
		log_total = normalize_logs(line, m);
		sum -= own != NULL ? log_total * sum_of(own, m) : 0;
	}
	return sum;
}

void
ordinal_shares(const Ordinal *ordinal, const Family *family, double *shares)
{
	evaluate(ordinal, family, NULL, shares);
}

void
ordinal_slopes(const Ordinal *ordinal, const Family *family, const double *counts,
			   const double *shares, double *gradient)
{
	int m = ordinal->n_points;
	Terms terms;

	set_zero(gradient, ordinal->n_coefficients);
	for (int config = 0; config < family->n_configs; config++, counts += m, shares += m)
	{
		double total = sum_of(counts, m);

		find_terms(ordinal, family, config, &terms);
		for (int j = 0; j < m; j++)
		{
			double excess = counts[j] - total * shares[j];

			gradient[j] += excess;
			for (int t = 0; t < terms.n; t++)
				gradient[terms.slopes[t]] += excess * terms.scores[t][j];
		}
	}
}

void
ordinal_curvature(const Ordinal *ordinal, const Family *family, const double *counts,
				  const double *shares, double *matrix)
{
	int m = ordinal->n_points;
	size_t n = ordinal->n_coefficients;
	double means[MAX_PARENTS];
	Terms terms;

	set_zero(matrix, (int64) (n * n));
	for (int config = 0; config < family->n_configs; config++, counts += m, shares += m)
	{
		double total = sum_of(counts, m);

		find_terms(ordinal, family, config, &terms);
		for (int t = 0; t < terms.n; t++)
			means[t] = dot(shares, terms.scores[t], m);
		for (int j = 0; j < m; j++)
		{
			double expected = total * shares[j];

			matrix[j * n + j] += expected;
			add_scaled(matrix + j * n + j, shares + j, -expected, m - j);
			for (int t = 0; t < terms.n; t++)
			{
				double moment = expected * (terms.scores[t][j] - means[t]);

				matrix[j * n + terms.slopes[t]] += moment;
				for (int u = t; u < terms.n; u++)
					matrix[terms.slopes[t] * n + terms.slopes[u]] +=
						moment * (terms.scores[u][j] - means[u]);
			}
		}
	}
}

/*
 * A shift of all the intercepts changes no share, and they can undo a shift of one parent's slopes.
 * This makes a step keep the mean of such a group, weighted by curvature, where it is.
 */
static void
hold_mean(double *matrix, size_t n, int first, int size)
{
	double *corner = matrix + first * n + first;
	double total = 0;

	for (int a = 0; a < size; a++)
		total += fmax(corner[a * n + a], 0);
	for (int a = 0; total > 0 && a < size; a++)
		for (int b = size - 1; b >= a; b--)
			corner[a * n + b] += corner[a * n + a] / total * corner[b * n + b];
}

/* Turns the gradient into Newton's step. */
static bool
solve_step(const Ordinal *ordinal, const Family *family, double *matrix, double total, double *step)
{
	int n = ordinal->n_coefficients;

	hold_mean(matrix, n, 0, ordinal->n_points);
	for (int p = 0; p < family->n_given; p++)
		if (ordinal->first_slopes[p] >= 0)
			hold_mean(matrix, n, ordinal->first_slopes[p], family->sizes[p]);
	for (size_t a = 0; a < (size_t) n; a++)
		matrix[a * n + a] += DAMPING * total;
	if (!triangle_factor(matrix, n, 0))
		return false;
	triangle_solve_transposed(matrix, n, n, step);
	triangle_solve(matrix, n, n, step);
	return true;
}

/* Keeps the last coefficients, unless the margin with no slopes fits better. Returns the fit. */
static double
choose_start(Ordinal *ordinal, const Family *family, const double *counts, double total,
			 double *shares, double *margin)
{
	int m = ordinal->n_points;
	double margin_fit = 0;
	double fit;

	set_zero(margin, ordinal->n_coefficients);
	for (int config = 0; config < family->n_configs; config++)
		add_scaled(margin, counts + (size_t) config * m, 1, m);
	for (int j = 0; j < m; j++)
	{
		double count = margin[j];

		if (count / total > 0)
			margin[j] = log(count / total);
		else
			margin[j] = ordinal->coefficients[j] = UNCHOSEN;
		margin_fit += count * margin[j];
	}
	fit = evaluate(ordinal, family, counts, shares);
	if (fit >= margin_fit)
		return fit;
	set_equal(ordinal->coefficients, margin, ordinal->n_coefficients);
	return evaluate(ordinal, family, counts, shares);
}

/* Takes as much of the step as loses nothing beyond rounding, and updates the fit. */
static void
search_line(Ordinal *ordinal, const Family *family, const double *counts, const double *step,
			double *shares, double *fit)
{
	int n = ordinal->n_coefficients;
	double floor = *fit - 1e-13 * fabs(*fit);
	double length = 1;

	for (int a = 0; a < n; a++)
		if (length * fabs(step[a]) > LONGEST_STEP)
			length = LONGEST_STEP / fabs(step[a]);
	add_scaled(ordinal->coefficients, step, length, n);
	for (int halving = 0;
		 (*fit = evaluate(ordinal, family, counts, shares)) < floor && halving < MAX_HALVINGS;
		 halving++)
	{
		length /= 2;
		add_scaled(ordinal->coefficients, step, -length, n);
	}
}

void
ordinal_fit(Ordinal *ordinal, const Family *family, const double *counts, double *shares)
{
	int64 n = ordinal->n_coefficients;
	double total = sum_of(counts, (int64) family->n_configs * ordinal->n_points);
	double gain = INFINITY;
	double *gradient;
	double *step;
	double *matrix;
	double fit;

	if (!(total > 0))
	{
		set_zero(ordinal->coefficients, n);
		ordinal_shares(ordinal, family, shares);
		return;
	}
	gradient = new_array(double, n *(n + 2));
	step = gradient + n;
	matrix = step + n;
	fit = choose_start(ordinal, family, counts, total, shares, step);
	for (int round = 0; round < MAX_STEPS && gain > LAST_GAIN * total; round++)
	{
		ordinal_slopes(ordinal, family, counts, shares, gradient);
		ordinal_curvature(ordinal, family, counts, shares, matrix);
		set_equal(step, gradient, n);
		if (!solve_step(ordinal, family, matrix, total, step))
			break;
		gain = dot(gradient, step, n);
		search_line(ordinal, family, counts, step, shares, &fit);
	}
	pfree(gradient);
}
