/*
 * bayes.coefficients. Beside an intercept only the differences between states are determined, so
 * those are shown.
 */
#include "api/inspect/coefficients.h"

#include "api/inspect/membership_effects.h"
#include "math/special.h"
#include "math/vector.h"
#include "model/kinds/logistic.h"
#include "model/kinds/regression_design.h"
#include "model/nodes/interval.h"

double
reach_of(const Json *options)
{
	return normal_quantile((1 + spec_number(options, level_option, "level")) / 2);
}

void
put_normal(Output *output, Normal normal, double reach)
{
	double sd = sqrt(normal.variance);

	put_number(output, normal.mean);
	put_number(output, sd);
	put_number(output, normal.mean - reach * sd);
	put_number(output, normal.mean + reach * sd);
}

/* "var" is NULL for an intercept or a threshold. */
static void
put_coefficient(Output *output, const Variable *var, const char *state, Normal normal, double reach)
{
	put_text(output, var != NULL ? var->name : NULL);
	put_text(output, state);
	put_normal(output, normal, reach);
	end_row(output);
}

/* For the term of a state: the term of its variable's first state that has rows. */
static int
reference_term(const Regression *regression, int index)
{
	Regressor term = regression->squares->terms[index + 1];

	return index - term.state + reference_state(regression->model->schema->vars[term.var]);
}

static void
put_linear(Output *output, const Regression *regression, double level)
{
	double reach = regression_reach(regression, level);
	const Regressor *terms = regression->squares->terms + 1;
	double *x = new_array(double, regression->p);

	if (regression->intercept)
	{
		for (int j = 0; j < regression->p; j++)
			x[j] = terms[j].state >= 0 && reference_term(regression, j) == j;
		put_coefficient(output, NULL, NULL, regression_line(regression, x), reach);
	}
	for (int j = 0; j < regression->p; j++)
	{
		const Variable *var = regression->model->schema->vars[terms[j].var];

		CHECK_FOR_INTERRUPTS();
		set_zero(x, regression->p);
		x[j] = 1;
		if (regression->intercept && terms[j].state >= 0)
			x[reference_term(regression, j)] -= 1;
		put_coefficient(output, var, terms[j].state >= 0 ? var->states[terms[j].state] : NULL,
						regression_contrast(regression, x), reach);
	}
}

/* One parameter, plus "sign" times the score that the centred numbers give when they are all zero.
 */
static Normal
at_zero(const Logistic *logistic, int parameter, double sign, double *x)
{
	const Slots *slots = logistic->predictors->slots;

	set_zero(x, logistic->predictors->size);
	x[parameter] = 1;
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		if (input->kind == INPUT_LINE)
			x[slot_parameter(logistic->predictors, input->first)] =
				sign * input_multiplier(input, (Value){.number = 0});
	return logistic_contrast(logistic, x);
}

static void
put_logistic(Output *output, const Logistic *logistic, const Json *options)
{
	double reach = logistic_reach(logistic, spec_number(options, level_option, "level"));
	const Predictors *predictors = logistic->predictors;
	const Slots *slots = predictors->slots;
	const char **classes = predictors->schema->vars[predictors->target]->states;
	double *x = new_array(double, predictors->size);

	if (predictors->n_scores > 1)
		unsupported(errmsg("a multinomial model has a set of coefficients for each class"),
					errhint("Use bayes.effects, or learn the model with option \"ordinal\"."));
	if (predictors->columns[0] >= 0)
		put_coefficient(output, NULL, NULL, at_zero(logistic, 0, 1, x), reach);
	for (int t = 0; t < predictors->n_thresholds; t++)
		put_coefficient(output, NULL, psprintf("%s|%s", classes[t], classes[t + 1]),
						at_zero(logistic, first_threshold(predictors) + t, -1, x), reach);
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int place = 0; place < input_gap(input); place++)
		{
			const Variable *var = predictors->schema->vars[input->var];
			bool is_line = input->kind == INPUT_LINE;

			set_zero(x, predictors->size);
			if (predictors->columns[input->first + place] >= 0)
				x[slot_parameter(predictors, input->first + place)] =
					is_line ? 1 / input->scale : 1;
			put_coefficient(output, var, is_line ? NULL : var->states[place],
							logistic_contrast(logistic, x), reach);
		}
}

SQL_FUNCTION(bayes_coefficients)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(level_option));
	Output output;

	output_begin(&output, fcinfo);
	if (model->kind == &linear_kind)
		put_linear(&output, regression_under_design(regression_of(model)),
				   spec_number(options, level_option, "level"));
	else if (model->kind == &logistic_kind)
		put_logistic(&output, model->own, options);
	else if (model->membership != NULL)
		put_membership_coefficients(&output, model, spec_number(options, level_option, "level"));
	else
		unsupported(
			errmsg("the model is of kind \"%s\", not a regression", model->kind->name),
			errhint("Learn one with bayes.linear or bayes.logistic. For this model, use %s.",
					model->kind->form == FORM_LOGIT
						? "bayes.effects"
						: "bayes.tables, bayes.posterior or bayes.drivers"));
	return 0;
}
