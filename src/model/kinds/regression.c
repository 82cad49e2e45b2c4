/*
 * The posterior and the evidence of a regression, from its triangular factor.
 */
#include "model/kinds/regression.h"

#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

/* Residuals below this share of the target's variance are rounding error. */
#define NOISE_FLOOR 1e-24

const OptionSpec regression_options[] = {
	COEFFICIENT_OPTIONS,
	{"noise_sd", OPTION_NUMBER | OPTION_TEXT, "0.5", MIN_NOISE, MAX_NOISE},
	{NULL}};

int
reference_state(const Variable *var)
{
	int state = 0;

	while (state < var->n_states - 1 && var->margin[state] == 0)
		state++;
	return state;
}

double
variance_or_one(const Variable *var)
{
	double variance = var->margin[2] / var->margin[0];

	return variance > 1e-250 && isfinite(variance) ? variance : 1;
}

static double *
data_factor(const LeastSquares *squares, bool intercept)
{
	int n = squares->n - 1;
	double *data = new_array(double, (int64) n *n);
	double *means = new_array(double, n);

	for (int i = 0; i < n; i++)
	{
		memcpy(data + (size_t) i * n, squares->factor + (size_t) (i + 1) * squares->n + 1,
			   n * sizeof(double));
		means[i] = squares->factor[i + 1] + squares->factor[0] * squares->shifts[i + 1];
	}
	if (!intercept)
	{
		triangle_add_row(data, n, means);
		triangle_settle(data, n, COLLINEAR);
	}
	return data;
}

Regression *
regression_create(const Model *model, const LeastSquares *squares, const Json *options)
{
	Regression *regression = new_object(Regression);
	Variable *const *vars = model->schema->vars;
	int p = squares->n - 2;
	double residual;

	memory_require(4.0 * sizeof(double) * squares->n * squares->n, "the regression",
				   "use fewer columns or states");
	regression->model = model;
	regression->squares = squares;
	regression->p = p;
	regression->intercept = spec_bool(options, regression_options, "intercept");
	regression->learns_precision = json_get(options, "prior_precision") == NULL;
	regression->learns_noise = json_get(options, "noise_sd") == NULL;
	regression->data = data_factor(squares, regression->intercept);
	regression->scales = new_array(double, p);
	for (int j = 0; j < p; j++)
	{
		Regressor term = squares->terms[j + 1];

		regression->scales[j] = term.state < 0 && option_bool(options, "standardize", false)
									? sqrt(variance_or_one(vars[term.var]))
									: 1;
	}

	regression->spread = variance_or_one(vars[model->target]);
	residual = triangle_column_length(regression->data, p + 1, p) / squares->factor[0];
	regression->least_variance = NOISE_FLOOR * fmax(regression->spread, residual * residual);
	regression->freedom = totals_size(&model->totals) - regression->intercept;
	regression->log_constant = -squares->log_noise;
	/* The intercept's flat prior is as high as the peak of a normal with the target's variance. */
	if (regression->intercept)
		regression->log_constant -=
			log(squares->factor[0]) + (LOG_TWO_PI + log(regression->spread)) / 2;
	return regression;
}

static void
require_finite(double x)
{
	if (!isfinite(x))
		fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, errmsg("the regression overflows"),
			 errhint("Rescale the columns, or bring \"prior_precision\" and \"noise_sd\" nearer to "
					 "the scale of the data."));
}

static double
prior_row(const Regression *regression, int term)
{
	return sqrt(regression->precision) * sqrt(regression->variance) * regression->scales[term];
}

void
regression_solve(Regression *regression, double precision, double variance)
{
	int p = regression->p;
	int n = p + 1;
	double *row = new_array(double, n);

	regression->precision = precision;
	regression->variance = variance;
	regression->posterior = copy_array(double, regression->data, (int64) n *n);
	regression->coefficients = new_array(double, p);
	require_finite(log(precision) + log(variance));
	for (int j = 0; j < p; j++)
	{
		memset(row, 0, n * sizeof(double));
		row[j] = prior_row(regression, j);
		require_finite(log(row[j]));
		triangle_add_row(regression->posterior, n, row);
	}
	for (int j = 0; j < p; j++)
		regression->coefficients[j] = regression->posterior[(size_t) j * n + p];
	triangle_solve(regression->posterior, n, p, regression->coefficients);
	require_finite(sum_of(regression->coefficients, p));
}

/* How much the data narrow a coefficient, given its pivot in a factor of the posterior. */
double
regression_log_gain(const Regression *regression, int term, double pivot)
{
	return log(pivot) - log(prior_row(regression, term));
}

/* "squares" is the last pivot of the posterior, squared; "log_gain" is summed over the others. */
double
regression_evidence(const Regression *regression, double variance, double squares, double log_gain)
{
	double evidence = regression->log_constant - log_gain -
					  (regression->freedom * (LOG_TWO_PI + log(variance)) + squares / variance) / 2;

	require_finite(evidence);
	return evidence;
}

/* The noise with the most evidence, when the prior is held in proportion to it. */
double
regression_best_variance(const Regression *regression, double squares)
{
	return regression->freedom > 0 ? fmax(squares / regression->freedom, regression->least_variance)
								   : regression->spread;
}

double
regression_reach(const Regression *regression, double level)
{
	return regression->posterior_spread != NULL
			   ? student_upper_quantile((1 - level) / 2, regression->design_freedom)
			   : normal_quantile((1 + level) / 2);
}

static double
design_variance(const Regression *regression, double level, const double *x)
{
	int p = regression->p;
	const double *line = regression->posterior_spread;
	double variance = level * (level * line[0] + 2 * dot(line + 1, x, p));

	for (int j = 0; j < p; j++)
	{
		line += p + 1;
		variance += x[j] * (x[j] * line[j + 1] + 2 * dot(line + 1, x, j));
	}
	return variance < 0 ? 0 : variance;
}

/* "level" is the part of the target's mean in the sum, over the root of the total weight. */
static Normal
weighted_sum(const Regression *regression, double level, double *x)
{
	Normal sum = {0, 0};

	for (int j = 0; j < regression->p; j++)
		sum.mean += x[j] * regression->coefficients[j];
	triangle_solve_transposed(regression->posterior, regression->p + 1, regression->p, x);
	for (int j = 0; j < regression->p; j++)
		sum.variance += regression->variance * x[j] * x[j];
	sum.variance += regression->variance * level * level;
	if (regression->posterior_spread != NULL)
		sum.variance = design_variance(regression, level, x);
	require_finite(sum.mean + sum.variance);
	return sum;
}

/* The posterior of a weighted sum of the coefficients. */
Normal
regression_contrast(const Regression *regression, double *x)
{
	return weighted_sum(regression, 0, x);
}

/* The posterior of the target's mean at x. */
Normal
regression_line(const Regression *regression, double *x)
{
	const double *shifts = regression->squares->shifts + 1;
	const double *remainders = regression->squares->factor + 1;
	double root_weight = regression->squares->factor[0];
	int p = regression->p;
	Normal line;

	if (!regression->intercept)
		return regression_contrast(regression, x);
	for (int j = 0; j < p; j++)
		x[j] = (x[j] - shifts[j]) - remainders[j] / root_weight;
	line = weighted_sum(regression, 1 / root_weight, x);
	line.mean = shifts[p] + (line.mean + remainders[p] / root_weight);
	require_finite(line.mean + line.variance);
	return line;
}
