/*
 * How well each class recurs in bootstrap samples (Hennig 2007). A refit starts afresh, since one
 * that started from the classes would find them again.
 *
 * A class's figure is its mean overlap with the closest class of a refit: the rows in both over the
 * rows in either.
 */
#include "learn/choosing/choosing.h"

#include "math/special.h"
#include "math/vector.h"

typedef struct Recurrence
{
	Resampling resampling;
	const Candidate *candidate;
	const int16 *classes; /* see likeliest_classes */
	double *sums;
} Recurrence;

double *
class_sizes(const Candidate *candidate)
{
	Classing classing = classing_create(candidate->model, candidate->counts);
	double *sizes = new_array(double, candidate->k);
	Value *row = unknown_row(candidate->rows->schema);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(candidate->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			const double *posterior;

			batch_row(batch, r, row);
			posterior = classing_posterior(&classing, row);
			if (posterior != NULL)
				add_scaled(sizes, posterior, batch->weights[r], candidate->k);
		}
	normalize_sum(sizes, candidate->k);
	return sizes;
}

/* For each distinct row. One that the model rules out has the class k, which is no class. */
static int16 *
likeliest_classes(const Candidate *candidate, const Model *model)
{
	Classing classing = classing_create(model, candidate->counts);
	int16 *classes = new_array(int16, candidate->rows->n_rows);
	Value *row = unknown_row(candidate->rows->schema);
	const Batch *batch;
	size_t at = 0;

	for (int b = 0; (batch = dataset_batch(candidate->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			const double *posterior;

			batch_row(batch, r, row);
			posterior = classing_posterior(&classing, row);
			classes[at++] =
				(int16) (posterior != NULL ? first_largest(posterior, candidate->k) : candidate->k);
		}
	return classes;
}

/* For each class, the largest Jaccard index between its rows and those of a class of the refit. */
static void *
best_overlaps(const Resampling *resampling, int number, const Counts *counts, Random *random)
{
	const Recurrence *recurrence = (const Recurrence *) resampling;
	const Candidate *candidate = recurrence->candidate;
	int k = candidate->k;
	size_t width = k + 1;
	const int16 *before = recurrence->classes;
	const int16 *after =
		likeliest_classes(candidate, candidate_refit(candidate, counts, k, NULL, random));
	double *shared = new_array(double, width *width);
	double *sizes = new_array(double, width);
	double *best = new_array(double, k);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(resampling->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++, before++, after++)
		{
			shared[*before * width + *after] += batch->weights[r];
			sizes[*after] += batch->weights[r];
		}
	for (int c = 0; c < k; c++)
	{
		const double *both = shared + c * width;
		double size = sum_of(both, k + 1);

		for (int other = 0; other < k; other++)
			if (both[other] > 0)
				best[c] = fmax(best[c], both[other] / (size + sizes[other] - both[other]));
	}
	return best;
}

static void
add_overlaps(Resampling *resampling, int number, const void *result)
{
	Recurrence *recurrence = (Recurrence *) resampling;

	add_scaled(recurrence->sums, result, 1, recurrence->candidate->k);
}

static void
parcel_recurrence(Parcel *parcel, Resampling *resampling)
{
	Recurrence *recurrence = (Recurrence *) resampling;

	parcel_candidate(parcel, &recurrence->candidate, resampling);
	parcel_array(parcel, recurrence->classes, resampling->rows->n_rows);
}

static const Resampling recurrence_functions = {.draw = bootstrap_rows,
												.refit = best_overlaps,
												.collect = add_overlaps,
												.parcel_own = parcel_recurrence,
												.unpacker = "bayes_unpack_recurrence"};

WORK_UNPACKER(bayes_unpack_recurrence)
{
	return resampling_unpack(
		state, &copy_array(Recurrence, &(Recurrence){recurrence_functions}, 1)->resampling);
}

double *
class_recurrence(const Candidate *candidate, int replicates)
{
	Recurrence recurrence = {candidate_resampling(candidate, PURPOSE_RECURRENCE,
												  recurrence_functions,
												  candidate->k * sizeof(double)),
							 candidate};

	memory_require(2.0 * sizeof(int16) * (double) candidate->rows->n_rows,
				   "the classes of the distinct rows", "use a sample of the rows");
	recurrence.classes = likeliest_classes(candidate, candidate->model);
	recurrence.sums = new_array(double, candidate->k);
	resampling_run(&recurrence.resampling, replicates);
	for (int c = 0; c < candidate->k; c++)
		recurrence.sums[c] = fmin(recurrence.sums[c] / replicates, 1);
	return recurrence.sums;
}
