/*
 * The bootstrap likelihood-ratio test of k classes against k - 1 (McLachlan 1987). The ratio has no
 * chi-square distribution, so its distribution is found by simulating from the smaller model.
 *
 * The simulated respondents are independent and weigh the same. Under a sample design the observed
 * ratio is therefore divided by a design effect first, in the manner of Rao and Scott (1984).
 *
 * With two true classes, six items and 600 rows, the test of three classes rejected at 5% in 5.5%
 * of 200 samples; in 4% with weights, and in 6% with weights and 30 clusters (19 simulations of 3
 * starts each). In a large real survey it rejects nearly every k, because any link between items
 * within a class counts against the smaller model.
 */
#include "learn/choosing/choosing.h"

#include "infer/sampling/forward.h"
#include "math/moments.h"
#include "model/design/sandwich.h"

/* The ratio's distribution hardly depends on the sample's size, once that is large. */
#define MOST_SIMULATED 100000

/* Fits stop short of their maxima, so ratios this close are tied. */
#define RATIO_PRECISION 0.05

/* Before the test may stop early: replicates, and degrees of freedom that keep their tail light. */
#define FEWEST_REPLICATES 10
#define FEWEST_FREEDOM 10

/* Most simulated ratios can be 0, and a few of them then understate their deviation. */
#define LEAST_DEVIATION 2

typedef struct RatioTest
{
	Resampling resampling;
	const Candidate *candidate;
	GainDesign design;
	int replicates;	  /* the most to run */
	double ratios[3]; /* the moments of the simulated ones */
	int as_large;	  /* how many of them are at least the observed one */
} RatioTest;

static double
ratio_of(const Model *model, const Model *fewer)
{
	return 2 * (option_number(model->meta, "log_likelihood", NAN) -
				option_number(fewer->meta, "log_likelihood", NAN));
}

double
likelihood_ratio(const Candidate *candidate)
{
	return ratio_of(candidate->model, candidate->fewer);
}

typedef struct Gains
{
	Classing own;
	Classing fewer;
	double moments[3];
} Gains;

static double
row_gain(const Gains *gains, const Value *row)
{
	return classing_log_likelihood(&gains->own, row) - classing_log_likelihood(&gains->fewer, row);
}

static bool
centred_gain(void *argument, Value *row, double *score)
{
	const Gains *gains = argument;

	*score = row_gain(gains, row) - gains->moments[1];
	return isfinite(*score);
}

/*
 * The rows' gains add up to half the ratio, so theirs is the design effect that bears on it.
 * Classes that gather in clusters can have a large one of their own, which does not.
 */
GainDesign
gain_design(const Candidate *candidate)
{
	const Counts *counts = candidate->counts;
	Gains gains = {classing_create(candidate->model, counts),
				   classing_create(candidate->fewer, counts)};
	Value *row = unknown_row(counts->schema);
	ScoreCovariance covariance;
	const Batch *batch;

	if (counts->totals.design == NULL)
		return (GainDesign){1, INFINITY};
	for (int b = 0; (batch = dataset_batch(candidate->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double gain;

			batch_row(batch, r, row);
			gain = row_gain(&gains, row);
			moments_add(gains.moments, 1, &gain, batch->weights[r]);
		}
	covariance = score_covariance(counts, 1, centred_gain, &gains);

	/* If no row gains more than another, the ratio is 0 under any design. */
	if (!(gains.moments[2] > 0))
		return (GainDesign){1, INFINITY};
	return (GainDesign){covariance.matrix[0] / gains.moments[2], covariance.freedom};
}

typedef struct Simulation
{
	const Ancestry *ancestry;
	Classing classing;
	Value *covariates; /* a row in which all else is unknown */
	Value *row;
	Rows *rows;
} Simulation;

/* New answers for some respondents, who keep a real row's covariates and gaps. */
static void
simulate_respondents(const Simulation *simulation, const Value *real, int n, Random *random)
{
	const Model *model = simulation->ancestry->model;
	const Schema *schema = model->schema;
	int n_columns = simulation->classing.n_columns;
	Value *row = simulation->row;
	const double *chances;

	for (int v = 0; v < n_columns; v++)
		if (!model_explains(model, v))
			simulation->covariates[v] = real[v];
	chances = classing_posterior(&simulation->classing, simulation->covariates);
	for (int i = 0; i < n; i++)
	{
		memcpy(row, simulation->covariates, schema->n * sizeof(Value));
		row[model->target].code =
			random_choice(random, chances, schema->vars[model->target]->n_states);
		draw_forward(simulation->ancestry, NULL, random, row);
		for (int v = 0; v < n_columns; v++)
			if (!value_is_known(real[v], schema->vars[v]->kind))
				row[v] = real[v];
		row_store_add(simulation->rows->store, row, 1, 1);
	}
}

/* A systematic sample turns each row's weight into a whole number of respondents. */
static Rows *
simulate_rows(const Resampling *resampling, int number, Random *random)
{
	const Model *fewer = ((const RatioTest *) resampling)->candidate->fewer;
	Dataset *given = resampling->rows;
	Simulation simulation = {ancestry_create(fewer), classing_create(fewer, resampling->counts),
							 unknown_row(fewer->schema), unknown_row(fewer->schema),
							 rows_create_copy(given->schema)};
	Value *real = unknown_row(given->schema);
	double scale = fmin(given->weight, MOST_SIMULATED) / given->weight;
	double owed = random_uniform(random);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(given, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			int respondents = (int) (owed += scale * batch->weights[r]);

			owed -= respondents;
			batch_row(batch, r, real);
			if (respondents > 0)
				simulate_respondents(&simulation, real, respondents, random);
		}
	return simulation.rows;
}

/*
 * The observed ratio is divided by an estimate, so the simulated one is divided by a draw of that
 * estimate's relative error. With few clusters this does what an F test does for a chi-square.
 */
static void *
simulated_ratio(const Resampling *resampling, int number, const Counts *counts, Random *random)
{
	const RatioTest *test = (const RatioTest *) resampling;
	const Candidate *candidate = test->candidate;
	const Model *fewer =
		candidate_refit(candidate, counts, candidate->k - 1, candidate->fewer, random);
	double ratio = ratio_of(candidate_refit(candidate, counts, candidate->k, NULL, random), fewer);
	double shape = test->design.freedom / 2;

	if (isfinite(shape))
		ratio /= random_gamma(random, shape) / shape;
	return copy_array(double, &ratio, 1);
}

/* A tenth of the replicates have reached the observed ratio (Besag and Clifford 1991). */
static bool
is_ordinary(const RatioTest *test)
{
	return test->as_large >= Max(FEWEST_REPLICATES, (test->replicates + 1) / 10);
}

/* By Cantelli's inequality, the p value is then below the least that the replicates could show. */
static bool
is_out_of_reach(const RatioTest *test, double observed)
{
	const double *ratios = test->ratios;

	return test->as_large == 0 && ratios[0] >= FEWEST_REPLICATES &&
		   test->design.freedom >= FEWEST_FREEDOM &&
		   observed - ratios[1] >
			   sqrt(test->replicates) * fmax(sqrt(ratios[2] / (ratios[0] - 1)), LEAST_DEVIATION);
}

static void
count_ratio(Resampling *resampling, int number, const void *result)
{
	RatioTest *test = (RatioTest *) resampling;
	double observed = likelihood_ratio(test->candidate) / test->design.effect;

	moments_add(test->ratios, 1, result, 1);
	test->as_large += *(const double *) result >= observed - RATIO_PRECISION;
	resampling->is_settled = is_ordinary(test) || is_out_of_reach(test, observed);
}

static void
parcel_ratio_test(Parcel *parcel, Resampling *resampling)
{
	RatioTest *test = (RatioTest *) resampling;

	parcel_candidate(parcel, &test->candidate, resampling);
	parcel_value(parcel, test->design);
}

static const Resampling ratio_test_functions = {.draw = simulate_rows,
												.refit = simulated_ratio,
												.collect = count_ratio,
												.parcel_own = parcel_ratio_test,
												.unpacker = "bayes_unpack_ratio_test"};

WORK_UNPACKER(bayes_unpack_ratio_test)
{
	return resampling_unpack(
		state, &copy_array(RatioTest, &(RatioTest){ratio_test_functions}, 1)->resampling);
}

/* The observed ratio counts as one of the replicates, so the p value is never 0. */
double
ratio_p_value(const Candidate *candidate, GainDesign design, int replicates)
{
	RatioTest test = {
		candidate_resampling(candidate, PURPOSE_TEST, ratio_test_functions, sizeof(double)),
		candidate, design, replicates};

	if (!(design.effect > 0 && design.freedom > 0))
		return NAN;
	resampling_run(&test.resampling, replicates);
	return is_ordinary(&test) ? test.as_large / test.ratios[0]
							  : (test.as_large + 1.0) / (replicates + 1.0);
}
