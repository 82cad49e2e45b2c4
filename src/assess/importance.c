/*
 * From the Shapley values of a model's game to shares and their intervals.
 */
#include "assess/importance.h"

#include "assess/shapley.h"
#include "math/special.h"

/* In multiplications: about a second. */
#define SHARES_BUDGET 2e9

bool
importance_has_rows(const Model *model)
{
	return model->kind->form != FORM_LINEAR || linear_has_spare_rows(model);
}

static Contest
contest_of(const Model *model, double reach)
{
	if (model->kind->form != FORM_LINEAR)
		unsupported(
			errmsg("bayes.importance does not take a model of kind \"%s\"", model->kind->name),
			errhint("Learn a model with bayes.classifier, bayes.logistic or bayes.linear. "
					"For a network, use bayes.drivers."));
	if (!importance_has_rows(model))
		bad_data(errmsg("the model has too few rows to tell its inputs from chance"),
				 errdetail("It has %.4g effective rows, and at least as many coefficients.",
						   totals_effective_size(&model->totals)),
				 errhint("Use fewer columns or states, or list numbers in option \"continuous\"."));
	return linear_contest(model, reach);
}

/*
 * A share is like a square, whose error grows with its root. So the interval leans away from the
 * nearer of 0 and 1, as one that is symmetric in the arcsine of the root would.
 */
static void
set_interval(Importance *input, double estimate, double error, double reach)
{
	double lean = 0;

	if (error > 0)
		lean = pow(reach * error, 2) / 4 *
			   (1 / (estimate + error / 2) - 1 / (1 - estimate + error / 2));
	input->lower = fmin(fmax(estimate + lean - reach * error, 0), input->share);
	input->upper = fmax(fmin(estimate + lean + reach * error, 1), input->share);
}

static void
set_shares(const Contest *contest, double level)
{
	int k = contest->game->n_players;
	double *values = shapley_values(contest->game, SHARES_BUDGET);
	const double *errors;
	double freedom;
	double total;
	double reach;

	for (int j = 0; j < k; j++)
		values[j] = fmax(values[j], 0);
	total = sum_of(values, k);
	if (!(total > 0 && isfinite(total)))
		return;
	errors = share_errors(contest, values, &freedom);
	reach = student_upper_quantile((1 - level) / 2, freedom);
	for (int i = 0; i < contest->n_inputs; i++)
	{
		Importance *input = &contest->inputs[i];

		set_interval(input, input->value / (total + input->value), sqrt(input->variance) / total,
					 reach);
	}
	for (int j = 0; j < k; j++)
	{
		Importance *input = &contest->inputs[contest->players[j]];

		input->share = values[j] / total;
		set_interval(input, input->share, errors[j], reach);
	}
}

static int
compare_shares(const void *a, const void *b)
{
	const Importance *x = a;
	const Importance *y = b;

	/* Rounding does not decide between twins. */
	double difference = rint(1e12 * y->share) - rint(1e12 * x->share);

	return difference != 0 ? (difference > 0 ? 1 : -1) : x->var - y->var;
}

Importance *
model_importance(const Model *model, double level, int *n)
{
	Contest contest = contest_of(model, normal_quantile((1 + level) / 2));

	for (int i = 0; i < contest.n_inputs; i++)
		contest.inputs[i].lower = contest.inputs[i].upper = NAN;
	if (contest.game->n_players > 0)
		set_shares(&contest, level);
	for (int i = 0; i < contest.n_inputs; i++)
		if (contest.inputs[i].share == 0)
			contest.inputs[i].direction = NAN;
	qsort(contest.inputs, contest.n_inputs, sizeof(Importance), compare_shares);
	*n = contest.n_inputs;
	return contest.inputs;
}
