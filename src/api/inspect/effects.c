/*
 * bayes.effects. A state's effect is measured from the mean over the rows and, where there are
 * three or more scores, from the mean over the classes.
 */
#include "api/inspect/coefficients.h"
#include "api/inspect/membership_effects.h"
#include "math/vector.h"
#include "model/kinds/logistic.h"
#include "model/logit/answers.h"
#include "model/logit/spread.h"
#include "model/nodes/interval.h"

typedef struct Listing
{
	const Model *model;
	double reach;
	const char *class;
	Output output;
} Listing;

static void
put_effect(Listing *listing, const Input *input, const char *state, Normal effect, double base)
{
	put_text(&listing->output, listing->class);
	put_text(&listing->output, listing->model->schema->vars[input->var]->name);
	put_text(&listing->output, state);
	put_normal(&listing->output, effect, listing->reach);
	put_number(&listing->output, base);
	end_row(&listing->output);
}

/* Adds to the weights of a contrast a slot's effect on one score. */
static void
weigh_slot(const Predictors *predictors, int slot, int score, double weight, double *x)
{
	int n = predictors->n_scores;

	for (int k = 0; k < n && predictors->columns[slot] >= 0; k++)
		x[slot_parameter(predictors, slot) + k] +=
			n == 1 ? weight : weight * ((k + 1 == score) - 1.0 / (n + 1));
}

static void
list_logistic(Listing *listing, int score)
{
	const Logistic *logistic = listing->model->own;
	const Predictors *predictors = logistic->predictors;
	const Slots *slots = predictors->slots;
	double *x = new_array(double, predictors->size);

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		for (int place = 0; place < input_gap(input); place++)
		{
			bool is_line = input->kind == INPUT_LINE;

			set_zero(x, predictors->size);
			weigh_slot(predictors, input->first + place, score, is_line ? 1 / input->scale : 1, x);
			for (int slot = input->first; !is_line && slot < input->first + input->size; slot++)
				weigh_slot(predictors, slot, score, -predictors->means[slot], x);
			put_effect(listing, input,
					   is_line ? NULL : predictors->schema->vars[input->var]->states[place],
					   logistic_contrast(logistic, x), logistic->bases[input->first + place]);
		}
	pfree(x);
}

static void
list_answers(Listing *listing, const Answers *answers, int score)
{
	for (const Answer *answer = answers->items; answer < answers->items + answers->n; answer++)
	{
		CHECK_FOR_INTERRUPTS();
		put_effect(listing, answer->input, answer->label,
				   (Normal){answer->effects[score],
							isnan(listing->reach) ? NAN : answer->variances[score]},
				   answer->base);
	}
}

SQL_FUNCTION(bayes_effects)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(level_option));
	Listing listing = {model, reach_of(options)};
	const Slots *slots;
	Answers answers = {0};

	if (model->membership != NULL)
	{
		output_begin(&listing.output, fcinfo);
		put_membership_effects(&listing.output, model, spec_number(options, level_option, "level"));
		return 0;
	}
	if (model->kind->form != FORM_LOGIT)
		unsupported(errmsg("a model of kind \"%s\" has no effects on log-odds", model->kind->name),
					errhint("Learn a bayes.classifier or a bayes.logistic. For this model, use %s.",
							model->kind == &linear_kind ? "bayes.coefficients"
														: "bayes.tables or bayes.drivers"));
	slots = ((const Logit *) model->own)->slots;
	if (model->kind != &logistic_kind)
	{
		double freedom = input_design_load(model, slots).freedom;
		double tail = (1 - spec_number(options, level_option, "level")) / 2;

		listing.reach = freedom > 0 ? student_upper_quantile(tail, freedom) : NAN;
		answers = answers_load(model, slots);
		answers_label(&answers, model->schema);
	}
	else
		listing.reach = logistic_reach(model->own, spec_number(options, level_option, "level"));
	output_begin(&listing.output, fcinfo);
	for (int score = 0; score < slots->width && slots->n_classes > 1; score++)
	{
		listing.class =
			model->schema->vars[model->target]->states[slots->n_classes - slots->width + score];
		if (model->kind == &logistic_kind)
			list_logistic(&listing, score);
		else
			list_answers(&listing, &answers, score);
	}
	return 0;
}
