/*
 * Newton's method for a logistic regression. The log posterior is concave, so a step that is halved
 * until it gains always leads to the mode.
 */
#include "learn/logit/newton.h"

#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"

#define MAX_STEPS 200
#define MAX_HALVINGS 60

/* A fit ends when twice what is left to gain is below this. */
#define TOLERANCE 1e-13

/* The relative rounding error of a sum over rows. */
#define ROUNDING 1e-13

/* A prior worth less than this much of one row hardly holds back a separating coefficient. */
#define FAINT_PRECISION 1e-4

/* A class without rows is given this much of an average row, which keeps its intercept finite. */
#define EMPTY_CLASS_WEIGHT 0.5

static inline double
class_weight(const Newton *newton, int class)
{
	return newton->classes[class] > 0 ? newton->classes[class] : EMPTY_CLASS_WEIGHT;
}

/*
 * Each of an input's m states has an independent effect, so their differences from the reference
 * have the precision matrix I - 1/m. The classes' scores are treated alike, and scaled so that the
 * log-odds of any two have the prior that they would have if there were no others.
 */
static void
add_input_prior(Newton *newton, int index, double unit)
{
	const Predictors *predictors = newton->predictors;
	const Input *input = &predictors->slots->inputs[index];
	int m = input->size - 1;
	int n = predictors->n_scores;
	bool relative = predictors->references[index] >= 0;
	int columns = m - relative;
	int first = slot_parameter(predictors, input->first + (predictors->references[index] == 0));

	for (int i = 0; i < columns * n; i++)
		for (int j = 0; j < columns * n; j++)
			newton->prior[(size_t) (first + i) * predictors->size + first + j] =
				unit * ((i / n == j / n) - (double) relative / m) * 2 *
				((i % n == j % n) - 1.0 / (n + 1));
	newton->log_prior +=
		(columns * (n * (log(2 * unit) - LOG_TWO_PI) - log(n + 1)) - relative * n * log(m)) / 2;
}

/*
 * Starts the intercepts or thresholds at the base rates. Their flat prior is as high as a uniform
 * prior on the classes' shares is there.
 */
static void
start_at_base_rates(Newton *newton)
{
	const Predictors *predictors = newton->predictors;
	int n = predictors->slots->n_classes;
	bool ordinal = predictors->n_thresholds > 0;
	double total = 0;
	double below = 0;

	for (int k = 0; k < n; k++)
		total += class_weight(newton, k);
	for (int k = 0; k < n; k++)
	{
		double share = class_weight(newton, k) / total;
		double above = 0;

		below += share;
		for (int later = k + 1; later < n; later++)
			above += class_weight(newton, later) / total;
		if (ordinal && k < n - 1)
		{
			newton->parameters[first_threshold(predictors) + k] = log(below / above);
			newton->log_prior += log((k + 1) * below * above);
		}
		else if (!ordinal && predictors->intercept)
		{
			if (k > 0)
				newton->parameters[k - 1] = log(class_weight(newton, k) / class_weight(newton, 0));
			newton->log_prior += log(Max(k, 1) * share);
		}
	}
}

Newton *
newton_create(const Predictors *predictors, const double *classes, bool standardize)
{
	const Slots *slots = predictors->slots;
	Newton *newton = new_object(Newton);
	int64 n = predictors->size;

	memory_require(6.0 * sizeof(double) * (double) (n * n), "the regression",
				   "use fewer columns or states");
	*newton = (Newton){predictors, copy_array(double, classes, slots->n_classes)};
	newton->prior = new_array(double, n *n);
	newton->parameters = new_array(double, n);
	newton->sums.gradient = new_array(double, n);
	newton->sums.curvature = new_array(double, n *n);
	newton->sums.reaches = new_array(double, predictors->n_columns);
	newton->factor = new_array(double, n *n);
	newton->step = new_array(double, n);
	start_at_base_rates(newton);
	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];
		double unit = standardize || input->kind != INPUT_LINE ? 1 : pow(input->scale, -2);

		add_input_prior(newton, i, unit);
	}
	return newton;
}

void
newton_use(Newton *newton, PageReader read, void *source)
{
	newton->read = read;
	newton->source = source;
}

static void
add_empty_class(Newton *newton, int32 class)
{
	const Predictors *predictors = newton->predictors;
	int32 starts[2] = {0};
	SlotRows row = {.slots = predictors->slots,
					.n = 1,
					.starts = starts,
					.filled = new_array(int32, predictors->n_columns),
					.values = new_array(double, predictors->n_columns),
					.classes = &class,
					.weights = &(double){EMPTY_CLASS_WEIGHT}};

	for (int slot = 1; slot < predictors->slots->n; slot++)
		if (predictors->columns[slot] >= 0)
		{
			row.filled[starts[1]] = slot;
			row.values[starts[1]++] = predictors->means[slot];
		}
	page_add_sums(predictors, &row, newton->parameters, &newton->sums);
	pfree(row.filled);
	pfree(row.values);
}

/* The one pass over the rows. */
static void
measure(Newton *newton)
{
	const Predictors *predictors = newton->predictors;
	NewtonSums *sums = &newton->sums;
	const SlotRows *page;

	sums->log_likelihood = sums->rows = 0;
	set_zero(sums->gradient, predictors->size);
	set_zero(sums->curvature, (int64) predictors->size * predictors->size);
	for (int i = 0; (page = newton->read(newton->source, i)) != NULL; i++)
		page_add_sums(predictors, page, newton->parameters, sums);
	newton->log_likelihood = sums->log_likelihood;
	for (int class = 0; class < predictors->slots->n_classes; class ++)
		if (predictors->intercept && newton->classes[class] == 0)
			add_empty_class(newton, class);
}

/* The squared length of the coefficients, in the prior's units. */
static double
prior_squares(const Newton *newton)
{
	int n = newton->predictors->size;
	double squares = 0;

	for (int i = 0; i < n; i++)
		squares +=
			newton->parameters[i] * dot(newton->prior + (size_t) i * n, newton->parameters, n);
	return squares;
}

static double
objective(const Newton *newton)
{
	return newton->sums.log_likelihood - newton->precision * prior_squares(newton) / 2;
}

/* Sets the factor and the step. Returns twice the gain that the step promises; NaN if it has none.
 */
static double
plan_step(Newton *newton)
{
	int n = newton->predictors->size;
	double promise;

	set_equal(newton->factor, newton->sums.curvature, (int64) n * n);
	add_scaled(newton->factor, newton->prior, newton->precision, (int64) n * n);
	for (size_t i = 0; i < (size_t) n; i++)
	{
		/* Under a negligible prior, rounding must not leave collinear columns without a pivot. */
		newton->factor[i * n + i] *= 1 + 10 * ROUNDING;
		newton->step[i] = newton->sums.gradient[i] -
						  newton->precision * dot(newton->prior + i * n, newton->parameters, n);
	}
	if (!triangle_factor(newton->factor, n, 0))
		return NAN;
	triangle_solve_transposed(newton->factor, n, n, newton->step);
	promise = dot(newton->step, newton->step, n);
	triangle_solve(newton->factor, n, n, newton->step);
	return promise;
}

/* False if even a tiny part of the step loses. Thresholds out of order give NaN, which loses too.
 */
static bool
take_step(Newton *newton)
{
	int n = newton->predictors->size;
	double start = objective(newton);
	double *from = copy_array(double, newton->parameters, n);
	bool gained = false;

	for (int halvings = 0; halvings < MAX_HALVINGS && !gained; halvings++)
	{
		set_equal(newton->parameters, from, n);
		add_scaled(newton->parameters, newton->step, ldexp(1, -halvings), n);
		measure(newton);
		gained = objective(newton) >= start - ROUNDING * (fabs(start) + newton->sums.rows);
	}
	pfree(from);
	return gained;
}

/* Tolerances are for rows of weight 1. */
static double
mean_weight(const Newton *newton)
{
	return sum_of(newton->classes, newton->predictors->slots->n_classes) / newton->sums.rows;
}

void
newton_fit(Newton *newton, double precision)
{
	measure(newton);
	newton->precision = precision;
	for (int steps = 0; steps < MAX_STEPS; steps++)
	{
		double promise = plan_step(newton);

		if (promise < TOLERANCE * mean_weight(newton))
			return;
		if (!isfinite(promise) || !take_step(newton))
			break;
	}
	fail(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE, errmsg("the regression does not converge"),
		 errhint("Rescale the columns and the weights, or bring \"prior_precision\" nearer to the "
				 "scale of the data."));
}

double *
newton_covariance(const Newton *newton)
{
	return triangle_inverse_square(newton->factor, newton->predictors->size);
}

/* The coefficients that have a normal prior. */
static int
shrunk_parameters(const Predictors *predictors)
{
	return first_threshold(predictors) - (predictors->columns[0] >= 0 ? predictors->n_scores : 0);
}

double
newton_log_evidence(const Newton *newton)
{
	int n = newton->predictors->size;
	double evidence =
		objective(newton) + newton->log_prior +
		(shrunk_parameters(newton->predictors) * log(newton->precision) + n * LOG_TWO_PI) / 2;

	for (size_t i = 0; i < (size_t) n; i++)
		evidence -= log(newton->factor[i * n + i]);
	return evidence;
}

/*
 * Dividing the log likelihood by the effect moves the mode as multiplying the prior's precision
 * does. Only the gain over the base rates is divided, so the figure stays on its usual scale.
 */
double
newton_discounted_evidence(Newton *newton, double effect)
{
	const Predictors *predictors = newton->predictors;
	double total = sum_of(newton->classes, predictors->slots->n_classes);
	double base = 0;

	for (int k = 0; k < predictors->slots->n_classes; k++)
		if (newton->classes[k] > 0)
			base += newton->classes[k] * log(newton->classes[k] / total);
	newton_fit(newton, newton->precision * effect);
	return newton_log_evidence(newton) - (objective(newton) - base) * (1 - 1 / effect) +
		   (predictors->size - shrunk_parameters(predictors)) * log(effect) / 2;
}

/* The most that the step changes a row's score through one column, and the variable of that column.
 */
static double
longest_move(const Newton *newton, int *var)
{
	const Predictors *predictors = newton->predictors;
	const Slots *slots = predictors->slots;
	double longest = 0;

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int slot = input->first; slot < input->first + input->size; slot++)
			for (int k = 0; predictors->columns[slot] >= 0 && k < predictors->n_scores; k++)
			{
				double move = fabs(newton->step[slot_parameter(predictors, slot) + k]) *
							  newton->sums.reaches[predictors->columns[slot]];

				if (move > longest)
					*var = input->var;
				longest = fmax(longest, move);
			}
	return longest;
}

/*
 * Goes on climbing with next to no prior. Towards a maximum the steps soon shrink. If the classes
 * are separated, each step adds about 1 to some scores, however little is left to gain.
 */
int
newton_separator(const Newton *newton)
{
	Newton *trial = newton_create(newton->predictors, newton->classes, true);
	double unit = mean_weight(newton);
	int var = -1;

	/* Under a prior as weak as the trial's, the fit has left no steps to watch. */
	if (newton->precision > FAINT_PRECISION * unit)
		set_equal(trial->parameters, newton->parameters, newton->predictors->size);
	newton_use(trial, newton->read, newton->source);
	trial->precision = 1e-11 * unit;
	measure(trial);
	for (int steps = 0; steps < MAX_STEPS; steps++)
	{
		double promise = plan_step(trial);

		if (isnan(promise))
			break;
		if (longest_move(trial, &var) < 0.1)
			return -1;
		if (promise < 1e-5 * unit || !take_step(trial))
			break;
	}
	return var;
}
