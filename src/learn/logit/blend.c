/*
 * Stacking (Wolpert 1992): a logistic regression of the held-out classes on two things, the
 * additive scores and what boosting changed in them. It calibrates both at once.
 */
#include "learn/logit/held_out.h"

#include "math/vector.h"

/*
 * The normal priors of the two factors. The additive model is Bayesian, so it should need little
 * correction. The trees were stopped on these same rows, so they look a little better than they
 * are.
 */
static const double prior_means[] = {1, 0.8};
static const double prior_precisions[] = {25, 10};

#define MAX_STEPS 12

typedef struct Slope
{
	double log_likelihood;
	double gradient[2];
	double curvature[2][2];
} Slope;

static void
add_row(Slope *slope, const double *const *parts, const double *probabilities, int width, int class,
		double weight)
{
	int own = score_of_class(width, class);
	double means[2];

	for (int i = 0; i < 2; i++)
	{
		means[i] = dot(probabilities, parts[i], width);
		slope->gradient[i] += weight * ((own >= 0 ? parts[i][own] : 0) - means[i]);
		for (int j = 0; j <= i; j++)
		{
			double product = 0;

			for (int k = 0; k < width; k++)
				product += probabilities[k] * parts[i][k] * parts[j][k];
			slope->curvature[i][j] += weight * (product - means[i] * means[j]);
		}
	}
}

static Slope
measure(const Folds *folds, const double *base, const double *factors)
{
	size_t width = folds->width;
	double *scores = new_array(double, 3 * width);
	double *parts[] = {scores + width, scores + 2 * width};
	Slope slope = {0};

	for (const Fold *fold = folds->folds; fold < folds->folds + folds->n; fold++)
		for (int i = 0; i < fold->n_held; i++)
		{
			CHECK_FOR_INTERRUPTS();
			for (size_t k = 0; k < width; k++)
			{
				parts[0][k] = fold->additive[i * width + k] - base[k];
				parts[1][k] = fold->boosted[i * width + k] - fold->additive[i * width + k];
				scores[k] = base[k] + factors[0] * parts[0][k] + factors[1] * parts[1][k];
			}
			slope.log_likelihood += fold->held_weights[i] *
									scores_to_probabilities(scores, folds->width, fold->classes[i]);
			add_row(&slope, (const double *const *) parts, scores, folds->width, fold->classes[i],
					fold->held_weights[i]);
		}
	pfree(scores);
	return slope;
}

/* Returns the log posterior. */
static double
add_prior(Slope *slope, const double *factors, int n, double design_effect)
{
	double objective = slope->log_likelihood;

	for (int i = 0; i < n; i++)
	{
		double off = factors[i] - prior_means[i];
		double precision = prior_precisions[i] * design_effect;

		objective -= precision * off * off / 2;
		slope->gradient[i] -= precision * off;
		slope->curvature[i][i] += precision;
	}
	return objective;
}

static void
newton_step(const Slope *slope, int n, double *step)
{
	double ratio = slope->curvature[1][0] / slope->curvature[0][0];

	step[1] = n < 2 ? 0
					: (slope->gradient[1] - ratio * slope->gradient[0]) /
						  (slope->curvature[1][1] - ratio * slope->curvature[1][0]);
	step[0] = slope->gradient[0] / slope->curvature[0][0] - ratio * step[1];
}

Blend
blend_fit(const Folds *folds, const double *base, bool with_trees)
{
	int n = with_trees ? 2 : 1;
	Blend best = {prior_means[0], with_trees ? prior_means[1] : 0};
	double highest = -INFINITY;
	double step[2] = {0};

	for (int i = 0; i < MAX_STEPS; i++)
	{
		double factors[] = {best.additive + step[0], best.boosted + step[1]};
		Slope slope = measure(folds, base, factors);
		double objective = add_prior(&slope, factors, n, folds->design_effect);

		if (objective > highest)
		{
			highest = objective;
			best = (Blend){factors[0], factors[1], slope.log_likelihood};
			newton_step(&slope, n, step);
		}
		else
			scale_by(step, 0.25, 2);
		if (!(dot(step, step, 2) > 1e-8))
			break;
	}
	return best;
}

double
blend_log_likelihood(const Folds *folds, const double *base, Blend blend)
{
	return measure(folds, base, (double[]){blend.additive, blend.boosted}).log_likelihood;
}
