/*
 * From the Shapley values of a model's game to shares and their intervals.
 */
#include "assess/importance/importance.h"

#include "assess/importance/shapley.h"
#include "math/special.h"
#include "model/logit/spread.h"

/* In multiplications: about a second. */
#define SHARES_BUDGET 2e9

/* Sampling weights are left out, but a state for the gap is known only by its weighted share. */
static double
rows_that_answered(const Model *model, int v)
{
	const Variable *var = model->schema->vars[v];
	const Family *family = model->nodes[v]->family;
	int gap = var->missing_as_state ? variable_find(var, span_of(MISSING_LABEL)) : UNKNOWN;
	double weight = family_total(family);
	double rows = model->totals.weighting != WEIGHTING_FREQUENCY && family->base != NULL
					  ? sum_of(family->base, family->n_configs)
					  : weight;

	if (gap < 0 || var->margin == NULL || weight == 0)
		return rows;
	return rint(fmax(rows * (1 - var->margin[gap] / weight), 0));
}

Importance
importance_of_input(const Model *model, int var)
{
	return (Importance){.var = var,
						.lower = NAN,
						.upper = NAN,
						.direction = NAN,
						.base = rows_that_answered(model, var),
						.test_effect = 1,
						.value_effect = 1};
}

bool
importance_has_rows(const Model *model)
{
	if (model->kind == &classifier_kind)
		return input_design_load(model, ((const Logit *) model->own)->slots).freedom > 0;
	if (model->kind == &logistic_kind)
		return logistic_has_spare_rows(model);
	return model->kind->form != FORM_LINEAR || linear_has_spare_rows(model);
}

static Contest
contest_of(const Model *model, double level)
{
	if (model->kind == &classifier_kind)
		return classifier_contest(model, level);
	if (model->kind != &logistic_kind && model->kind->form != FORM_LINEAR)
		unsupported(
			errmsg("bayes.importance does not take a model of kind \"%s\"", model->kind->name),
			errhint("Learn a model with bayes.classifier, bayes.logistic or bayes.linear. "
					"For a network, use bayes.drivers."));
	if (!importance_has_rows(model))
		bad_data(errmsg("the model has too few rows to tell its inputs from chance"),
				 errdetail("It has %.4g effective rows, and at least as many coefficients.",
						   totals_effective_size(&model->totals)),
				 errhint("Use fewer columns or states, or list numbers in option \"continuous\"."));
	return model->kind == &logistic_kind ? logistic_contest(model, level)
										 : linear_contest(model, level);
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

/*
 * Shares are taken among the inputs that passed their tests, so an only one gets all. The others
 * may yet hold a part: the upper bound of any of them, and what the model owes to them together.
 */
static void
allow_for_the_rest(const Contest *contest)
{
	double rest = 0;

	for (int i = 0; i < contest->n_inputs; i++)
		if (contest->inputs[i].share == 0)
			rest = fmax(rest, contest->inputs[i].upper);
	rest = fmin(hypot(rest, contest->unshared), 1);
	for (Importance *input = contest->inputs; input < contest->inputs + contest->n_inputs; input++)
		if (input->share > 0)
			input->lower =
				fmax(input->share - hypot(input->share - input->lower, input->share * rest),
					 input->lower * (1 - rest));
}

static void
set_shares(const Contest *contest, double level)
{
	int k = contest->game->n_players;
	double *values = shapley_values(contest->game, SHARES_BUDGET);
	const double *errors;
	double freedom;
	double played;
	double total;
	double reach;

	for (int j = 0; j < k; j++)
		values[j] = fmax(values[j], 0);
	total = played = sum_of(values, k);
	if (!(total > 0 && isfinite(total)))
		return;
	for (int i = 0; i < contest->n_inputs; i++)
		total += contest->inputs[i].stands_apart ? contest->inputs[i].value : 0;
	errors = share_errors(contest, values, &freedom);
	if (contest->freedom > 0)
		freedom = fmin(freedom, contest->freedom);
	reach = student_upper_quantile((1 - level) / 2, freedom);
	for (int i = 0; i < contest->n_inputs; i++)
	{
		Importance *input = &contest->inputs[i];

		input->share = input->stands_apart ? input->value / total : 0;
		set_interval(input, fmax(input->share, input->value / (total + input->value)),
					 sqrt(input->variance) / total, reach);
		if (input->understated)
			input->upper = NAN;
	}
	for (int j = 0; j < k; j++)
	{
		Importance *input = &contest->inputs[contest->players[j]];

		input->share = values[j] / total;
		set_interval(input, input->share, errors[j] * played / total, reach);
	}
	allow_for_the_rest(contest);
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
model_importance(const Model *model, double level, int *n, double *unshared)
{
	Contest contest = contest_of(model, level);

	if (contest.game->n_players > 0)
		set_shares(&contest, level);
	for (int i = 0; i < contest.n_inputs; i++)
		if (contest.inputs[i].share == 0)
			contest.inputs[i].direction = NAN;
	qsort(contest.inputs, contest.n_inputs, sizeof(Importance), compare_shares);
	*unshared = contest.unshared;
	*n = contest.n_inputs;
	return contest.inputs;
}
