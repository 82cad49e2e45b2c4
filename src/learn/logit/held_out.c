/*
 * Dealing rows into folds. Equal rows are kept as one, so each of its copies is dealt by itself:
 * a table and its frequencies then give the same folds.
 */
#include "learn/logit/held_out.h"

#include "math/random.h"
#include "math/special.h"
#include "math/vector.h"

/* Folds are used until they have seen this many rows between them. More would only cost time. */
#define ENOUGH_ROWS 40000

static void
hold_out(Fold *fold, const SlotRows *rows, int r, double copies, double held)
{
	fold->copies[r] = copies - held;
	fold->weights[r] = rows->weights[r] * (fold->copies[r] / copies);
	if (held == 0)
		return;
	fold->held[fold->n_held] = r;
	fold->classes[fold->n_held] = rows->classes[r];
	fold->held_weights[fold->n_held++] = rows->weights[r] * (held / copies);
}

Folds *
folds_deal(const SlotRows *rows, const double *copies, const ClusterFolds *clusters, uint64 seed)
{
	Folds *folds = new_object(Folds);
	Random random = random_stream(seed, 0);

	folds->n = Min(Max(ENOUGH_ROWS / rows->n, 1), clusters != NULL ? clusters->n : N_FOLDS);
	folds->design_effect = 1;
	folds->width = rows->slots->width;
	folds->folds = new_array(Fold, folds->n);
	for (Fold *fold = folds->folds; fold < folds->folds + folds->n; fold++)
		*fold = (Fold){.weights = new_array(double, rows->n),
					   .copies = new_array(double, rows->n),
					   .held = new_array(int32, rows->n),
					   .classes = new_array(int32, rows->n),
					   .held_weights = new_array(double, rows->n)};
	for (int r = 0; r < rows->n; r++)
	{
		int single = (int) (random_uniform(&random) * N_FOLDS);
		double left = copies[r];
		const double *shares =
			clusters != NULL ? clusters->shares + (size_t) r * clusters->n : NULL;
		bool is_placed = shares != NULL && sum_of(shares, clusters->n) > 0;

		CHECK_FOR_INTERRUPTS();
		for (int f = 0; f < folds->n; f++)
		{
			double held = is_placed			 ? copies[r] * shares[f]
						  : copies[r] == 1	 ? f == single
						  : f == N_FOLDS - 1 ? left
											 : random_binomial(&random, left, 1.0 / (N_FOLDS - f));

			hold_out(&folds->folds[f], rows, r, copies[r], held);
			left -= held;
		}
	}
	for (Fold *fold = folds->folds; fold < folds->folds + folds->n; fold++)
	{
		fold->additive = new_array(double, (int64) fold->n_held * folds->width);
		fold->boosted = new_array(double, (int64) fold->n_held * folds->width);
	}
	return folds;
}

void
fold_pick(const Fold *fold, const double *scores, int width, double *into)
{
	for (int i = 0; i < fold->n_held; i++)
		set_equal(into + (size_t) i * width, scores + (size_t) fold->held[i] * width, width);
}

double
fold_log_likelihood(const Fold *fold, const double *scores, int width)
{
	double *own = new_array(double, width);
	double sum = 0;

	for (int i = 0; i < fold->n_held; i++)
	{
		CHECK_FOR_INTERRUPTS();
		set_equal(own, scores + (size_t) fold->held[i] * width, width);
		sum += fold->held_weights[i] * scores_to_probabilities(own, width, fold->classes[i]);
	}
	pfree(own);
	return sum;
}

double
folds_held_weight(const Folds *folds)
{
	double weight = 0;

	for (int f = 0; f < folds->n; f++)
		weight += sum_of(folds->folds[f].held_weights, folds->folds[f].n_held);
	return weight;
}
