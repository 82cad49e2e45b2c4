/*
 * The log likelihood of each fold of the rows, under the classes of the other folds.
 */
#include "learn/choosing/choosing.h"

#include "learn/logit/cluster_folds.h"
#include "math/moments.h"
#include "math/special.h"

typedef struct FoldScore
{
	double log_likelihood;
	double gains[3]; /* the moments of each row's gain over one class fewer */
} FoldScore;

typedef struct Validation
{
	Resampling resampling;
	const Candidate *candidate;
	const ClusterFolds *clusters; /* or NULL */
	FoldScore total;
} Validation;

/* Deals each of a distinct row's respondents at random, and returns one fold's share of them. */
static double
share_in_fold(double respondents, int fold, Random *random)
{
	double left = respondents;
	double own = 0;

	for (int f = 0; f < N_FOLDS; f++)
	{
		double dealt = f == N_FOLDS - 1 ? left : random_binomial(random, left, 1.0 / (N_FOLDS - f));

		own = f == fold ? dealt : own;
		left -= dealt;
	}
	return own / respondents;
}

/* The rows in a fold, or else those outside it. Every call deals the same folds. */
static void
visit_fold(const Validation *validation, int fold, bool inside, RowVisitor visitor, void *argument)
{
	const ClusterFolds *clusters = validation->clusters;
	Dataset *rows = validation->resampling.rows;
	Random random = random_stream(validation->resampling.seed, 0);
	Value *row = unknown_row(rows->schema);
	const Batch *batch;
	size_t at = 0;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++, at++)
		{
			const double *shares = clusters != NULL ? clusters->shares + at * clusters->n : NULL;
			double share = shares != NULL && sum_of(shares, clusters->n) > 0
							   ? shares[fold]
							   : share_in_fold(batch->repeats[r], fold, &random);

			share = inside ? share : 1 - share;
			batch_row(batch, r, row);
			if (share > 0)
				visitor(argument, row, share * batch->weights[r], share * batch->repeats[r]);
		}
}

static void
keep_row(void *argument, Value *row, double weight, double repeats)
{
	row_store_add(argument, row, weight, repeats);
}

static Rows *
other_folds(const Resampling *resampling, int fold, Random *random)
{
	Rows *rows = rows_create_copy(resampling->rows->schema);

	visit_fold((const Validation *) resampling, fold, false, keep_row, rows->store);
	return rows;
}

typedef struct Scoring
{
	Classing own;
	Classing fewer; /* empty with one class */
	FoldScore score;
} Scoring;

static void
score_row(void *argument, Value *row, double weight, double repeats)
{
	Scoring *scoring = argument;
	double own = classing_log_likelihood(&scoring->own, row);
	double gain =
		scoring->fewer.inference != NULL ? own - classing_log_likelihood(&scoring->fewer, row) : 0;

	scoring->score.log_likelihood += weight * own;
	moments_add(scoring->score.gains, 1, &gain, weight);
}

/* The starts depend on the fold and the number of classes alone, so each k's gain adds up. */
static Classing
fit_fold(const Candidate *candidate, const Counts *counts, int k, Random random)
{
	return classing_create(candidate_refit(candidate, counts, k, NULL, &random), counts);
}

static void *
score_fold(const Resampling *resampling, int fold, const Counts *counts, Random *random)
{
	const Validation *validation = (const Validation *) resampling;
	const Candidate *candidate = validation->candidate;
	Scoring scoring = {fit_fold(candidate, counts, candidate->k, *random)};

	if (candidate->k > 1)
		scoring.fewer = fit_fold(candidate, counts, candidate->k - 1, *random);
	visit_fold(validation, fold, true, score_row, &scoring);
	return copy_array(FoldScore, &scoring.score, 1);
}

static void
add_fold(Resampling *resampling, int fold, const void *result)
{
	FoldScore *total = &((Validation *) resampling)->total;
	const FoldScore *score = result;

	total->log_likelihood += score->log_likelihood;
	if (score->gains[0] > 0)
		moments_merge(total->gains, score->gains, 1, 1);
}

static void
parcel_held_out(Parcel *parcel, Resampling *resampling)
{
	Validation *validation = (Validation *) resampling;
	ClusterFolds *clusters = parcel_items(parcel, validation->clusters, 1, sizeof(ClusterFolds));

	validation->clusters = clusters;
	if (clusters != NULL)
	{
		/* A refit needs only the shares. */
		if (parcel->is_read)
			*clusters = (ClusterFolds){.n = clusters->n};
		parcel_array(parcel, clusters->shares, resampling->rows->n_rows * clusters->n);
	}
	parcel_candidate(parcel, &validation->candidate, resampling);
}

static const Resampling held_out_functions = {.draw = other_folds,
											  .refit = score_fold,
											  .collect = add_fold,
											  .parcel_own = parcel_held_out,
											  .unpacker = "bayes_unpack_held_out"};

WORK_UNPACKER(bayes_unpack_held_out)
{
	return resampling_unpack(
		state, &copy_array(Validation, &(Validation){held_out_functions}, 1)->resampling);
}

HeldOut
held_out_fit(const Candidate *candidate)
{
	const Design *design = candidate->counts->totals.design;
	Validation validation = {
		candidate_resampling(candidate, PURPOSE_FOLDS, held_out_functions, sizeof(FoldScore)),
		candidate};
	const double *gains = validation.total.gains;
	bool has_gain;

	validation.clusters =
		cluster_folds_deal(candidate->counts, candidate->rows, validation.resampling.seed);
	if (validation.clusters == NULL && design != NULL && design->kind == DESIGN_CLUSTERS)
		bad_data(errmsg("all the rows lie in one cluster, so none can be held out"),
				 errhint("Check option \"cluster\"."));
	resampling_run(&validation.resampling,
				   validation.clusters != NULL ? validation.clusters->n : N_FOLDS);
	has_gain = candidate->k > 1 && isfinite(gains[1]);
	return (HeldOut){validation.total.log_likelihood, has_gain ? gains[0] * gains[1] : NAN,
					 has_gain ? sqrt(gains[2]) : NAN};
}
