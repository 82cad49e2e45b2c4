/*
 * Linear regression, with the prior precision and the noise given or learnt by ML-II.
 *
 * In the basis of the singular vectors the evidence is a sum over the terms, and depends on one
 * number: the ridge, which is the prior precision times the noise variance. It can have several
 * peaks, so a grid finds the highest and bisection on the slope refines it.
 *
 * Where the inputs explain nothing, ML-II would force every coefficient to zero with certainty. So
 * a learnt prior is never narrower than the standard error of the best-determined combination of
 * coefficients. Every state has a coefficient with that prior, so none is special.
 */
#include "data/schema/selection.h"
#include "learn/learner.h"
#include "math/special.h"
#include "math/triangle.h"
#include "model/kinds/regression.h"

#define GRID_STEP 0.25
#define BISECTIONS 50
#define LOG_RIDGE_LIMIT 690
/* How far below the weakest direction of the data the search goes, in the log of the ridge. */
#define LOG_RIDGE_DEPTH 70

typedef struct Spectrum
{
	const Regression *regression;
	double precision; /* these two as given */
	double variance;
	double *strengths; /* the squared singular values */
	double *signals;   /* the target's squared length along each */
	double residual;
} Spectrum;

typedef struct Trial
{
	double precision;
	double variance;
	double evidence;
	double slope; /* twice the derivative of the log evidence by the log of the ridge */
} Trial;

static void
decompose(Spectrum *spectrum)
{
	const Regression *regression = spectrum->regression;
	int p = regression->p;
	int n = p + 1;
	double *rows = copy_array(double, regression->data, (int64) n *n);

	for (int i = 0; i < p; i++)
		for (int j = i; j < p; j++)
			rows[(size_t) i * n + j] /= regression->scales[j];
	triangle_orthogonalize(rows, n, p);
	spectrum->strengths = new_array(double, p);
	spectrum->signals = new_array(double, p);
	for (int i = 0; i < p; i++)
	{
		const double *row = rows + (size_t) i * n;

		for (int j = 0; j < p; j++)
			spectrum->strengths[i] += row[j] * row[j];
		spectrum->signals[i] = row[p] * row[p];
	}
	spectrum->residual = pow(rows[(size_t) n * n - 1], 2);
	pfree(rows);
}

static Trial
try_ridge(const Spectrum *spectrum, double log_ridge)
{
	const Regression *regression = spectrum->regression;
	double ridge = exp(log_ridge);
	double squares = spectrum->residual;
	double squares_slope = 0;
	double determined = 0;
	double log_gain = 0;
	Trial trial = {spectrum->precision, spectrum->variance};

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < regression->p; i++)
	{
		double total = ridge + spectrum->strengths[i];
		double unexplained = spectrum->signals[i] * (ridge / total);

		squares += unexplained;
		squares_slope += unexplained * (spectrum->strengths[i] / total);
		determined += spectrum->strengths[i] / total;
		log_gain += (log(total) - log_ridge) / 2;
	}
	if (!regression->learns_precision)
		trial.variance = ridge / trial.precision;
	else if (regression->learns_noise)
		trial.variance = regression_best_variance(regression, squares);
	trial.slope = determined - squares_slope / trial.variance;
	if (regression->learns_precision)
		trial.precision = ridge / trial.variance;
	else
		trial.slope += squares / trial.variance - regression->freedom;
	trial.evidence = regression_evidence(regression, trial.variance, squares, log_gain);
	return trial;
}

/*
 * Where the columns explain nothing, the evidence rises for ever with the prior precision, and
 * every interval would shrink to the point zero. So the ridge stops at the strongest direction.
 */
static void
ridge_range(const Spectrum *spectrum, double *low, double *high)
{
	const Regression *regression = spectrum->regression;
	double squares = spectrum->residual;
	double weakest = INFINITY;
	double strongest = 0;

	for (int i = 0; i < regression->p; i++)
	{
		squares += spectrum->signals[i];
		strongest = fmax(strongest, spectrum->strengths[i]);
		if (spectrum->strengths[i] > 0)
			weakest = fmin(weakest, spectrum->strengths[i]);
	}
	if (regression->learns_precision)
	{
		*high = strongest > 0 ? log(strongest) : 0;
		*low = strongest > 0 ? log(weakest) - LOG_RIDGE_DEPTH : 0;
	}
	else
	{
		*high = log(spectrum->precision) + log(regression_best_variance(regression, squares));
		*low = regression->freedom > 0 ? log(spectrum->precision) + log(regression->least_variance)
									   : *high;
		/* With fewer rows than terms, the noise can exceed the mean square. */
		*high += regression->freedom > 1 ? log(regression->freedom) : 0;
	}
	*high = fmin(fmax(*high, -LOG_RIDGE_LIMIT), LOG_RIDGE_LIMIT);
	*low = fmin(fmax(*low, -LOG_RIDGE_LIMIT), *high);
}

static Trial
best_trial(Spectrum *spectrum)
{
	double best_evidence = -INFINITY;
	double best = 0;
	double low;
	double high;

	decompose(spectrum);
	ridge_range(spectrum, &low, &high);
	for (int step = 0; high - step * GRID_STEP >= low; step++)
	{
		double evidence = try_ridge(spectrum, high - step * GRID_STEP).evidence;

		if (evidence > best_evidence)
		{
			best_evidence = evidence;
			best = high - step * GRID_STEP;
		}
	}
	low = fmax(low, best - GRID_STEP);
	high = fmin(high, best + GRID_STEP);
	for (int i = 0; i < BISECTIONS; i++)
	{
		double middle = (low + high) / 2;

		*(try_ridge(spectrum, middle).slope > 0 ? &low : &high) = middle;
	}
	return try_ridge(spectrum, high);
}

/* The number of coefficients that the data can tell apart. */
static int
identified(const Regression *regression)
{
	int rank = regression->intercept;

	for (int j = 0; j < regression->p; j++)
		rank += regression->data[(size_t) j * (regression->p + 2)] > 0;
	return rank;
}

/* The log likelihood at the posterior mean. */
static double
log_likelihood(const Regression *regression)
{
	int p = regression->p;
	double squares = 0;

	for (int i = 0; i <= p; i++)
	{
		const double *row = regression->data + (size_t) i * (p + 1);
		double residual = row[p];

		for (int j = i; j < p; j++)
			residual -= row[j] * regression->coefficients[j];
		squares += residual * residual;
	}
	return -regression->squares->log_noise -
		   (totals_size(&regression->model->totals) * (LOG_TWO_PI + log(regression->variance)) +
			squares / regression->variance) /
			   2;
}

static double
log_evidence(const Regression *regression)
{
	size_t diagonal = regression->p + 2;
	double log_gain = 0;

	for (int j = 0; j < regression->p; j++)
		log_gain += regression_log_gain(regression, j, regression->posterior[j * diagonal]);
	return regression_evidence(regression, regression->variance,
							   pow(regression->posterior[regression->p * diagonal], 2), log_gain);
}

static void
record(Json *meta, const Regression *regression, const Json *options)
{
	Json *learnt = json_new_array();

	json_set(meta, "prior_precision", json_number(regression->precision));
	json_set(meta, "noise_sd", json_number(sqrt(regression->variance)));
	for (const OptionSpec *spec = regression_options; spec->name != NULL; spec++)
		if (json_get(options, spec->name) != NULL)
			json_set(meta, spec->name, json_get(options, spec->name));
		else
			json_append(learnt, json_string(spec->name));
	json_set(meta, "learnt", learnt);
	json_set(meta, "parameters", json_number(identified(regression) + regression->learns_noise));
	json_set(meta, "log_likelihood", json_number(log_likelihood(regression)));
	json_set(meta, "log_evidence", json_number(log_evidence(regression)));
	json_set(meta, "evidence_method", json_string(learnt->n > 0 ? "ml-ii" : "exact"));
}

static Model *
fit_linear(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model = model_of_counts(&linear_kind, counts);
	Regression *regression = regression_create(model, counts->squares, options);
	Trial trial = {option_number(options, "prior_precision", 1),
				   pow(option_number(options, "noise_sd", 1), 2)};

	if (regression->learns_precision || regression->learns_noise)
		trial = best_trial(&(Spectrum){regression, trial.precision, trial.variance});
	regression_solve(regression, trial.precision, trial.variance);
	if (regression->learns_noise && totals_size(&model->totals) <= identified(regression) &&
		notice_is_new(notices, "noise", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("there are no more rows than coefficients, so the learnt noise and the "
					   "intervals are unreliable"),
				errhint("Give option \"noise_sd\", or use fewer columns."));
	for (int v = 0; v < model->n_nodes; v++)
		node_estimate(model->nodes[v], model->schema);
	record(model->meta, regression, options);
	least_squares_store(model->meta, counts);
	regression_store_layers(model, counts->squares->layers);
	return model;
}

/* The target and the noise are numbers, even in a column of integers. */
static void
prepare_linear(Json *options)
{
	const char *numbers[] = {option_text(options, "target", NULL),
							 option_text(options, "noise_sd", NULL)};
	const Json *listed = json_get(options, "continuous");
	Json *continuous = json_new_array();
	bool intercept = spec_bool(options, regression_options, "intercept");

	if (numbers[1] != NULL && strcmp(numbers[0], numbers[1]) == 0)
		bad_argument(errmsg("\"%s\" is both the target and the noise", clipped(numbers[0])),
					 errhint("Give \"noise_sd\" another column, or a number."));
	for (int i = 0; listed != NULL && i < listed->n; i++)
		json_append(continuous, listed->items[i]);
	for (size_t i = 0; i < lengthof(numbers); i++)
		if (numbers[i] != NULL)
			json_append(continuous, json_string(numbers[i]));
	json_set(options, "continuous", continuous);
	json_set(options, "intercept", json_bool(intercept));
	if (json_get(options, "standardize") == NULL)
		json_set(options, "standardize",
				 json_bool(intercept && json_get(options, "prior_precision") == NULL));
}

const Learner linear_learner = {.name = "linear",
								.argument = "target",
								.gather = GATHER_LEAST_SQUARES,
								.mergeable = true,
								.regresses = true,
								.options =
									OPTION_LISTS(column_options, weight_options, design_options,
												 target_option, regression_options),
								.prepare = prepare_linear,
								.fit = fit_linear};
