/*
 * Laying out the parameters of a logistic regression.
 */
#include "model/logit/predictors.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/kinds/regression.h"

static Slots *
choose_slots(const Schema *schema, int target, bool ordinal)
{
	Slots *slots = slots_create(schema, target);

	if (ordinal)
		slots->width = 1;
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		require_regressor(var);
		if (v != target)
			slots_add(slots, schema, v, var->kind == VAR_GAUSSIAN ? INPUT_LINE : INPUT_STATES, NULL,
					  0);
	}
	return slots;
}

static void
add_columns(Predictors *predictors, Input *input, int index)
{
	const Variable *var = predictors->schema->vars[input->var];
	double total = sum_of(var->margin, var->n_states);

	predictors->references[index] = -1;
	if (input->kind == INPUT_LINE)
	{
		predictors->columns[input->first] = predictors->n_columns++;
		input->centre = predictors->intercept ? var->margin[1] : 0;
		input->scale = sqrt(variance_or_one(var));
		predictors->means[input->first] =
			input_multiplier(input, (Value){.number = var->margin[1]});
		return;
	}
	if (predictors->intercept)
		predictors->references[index] = reference_state(var);
	for (int s = 0; s < var->n_states; s++)
	{
		predictors->means[input->first + s] = var->margin[s] / total;
		if (s != predictors->references[index])
			predictors->columns[input->first + s] = predictors->n_columns++;
	}
}

static void
require_room(const Predictors *predictors, double size)
{
	const Variable *widest = predictors->schema->vars[predictors->target];

	if (size <= MAX_LOGISTIC_PARAMETERS)
		return;
	for (int v = 0; v < predictors->schema->n; v++)
		if (predictors->schema->vars[v]->n_states > widest->n_states)
			widest = predictors->schema->vars[v];
	too_large(errmsg("the regression would have %.0f coefficients, but at most %d are allowed",
					 size, MAX_LOGISTIC_PARAMETERS),
			  errdetail("There is one for each state and class, and \"%s\" has %d states.",
						widest->name, widest->n_states),
			  errhint("List a measurement in option \"continuous\" and an identifier in "
					  "\"exclude\", or use bayes.classifier."));
}

Predictors *
predictors_create(const Schema *schema, int target, bool intercept, bool ordinal)
{
	Predictors *predictors = new_object(Predictors);
	Slots *slots = choose_slots(schema, target, ordinal);
	double size;

	*predictors = (Predictors){schema, target, slots, intercept};
	predictors->n_scores = ordinal ? 1 : slots->n_classes - 1;
	predictors->n_thresholds = ordinal ? slots->n_classes - 1 : 0;
	predictors->references = new_array(int, slots->n_inputs);
	predictors->columns = new_array(int, slots->n);
	predictors->means = new_array(double, slots->n);
	for (int slot = 0; slot < slots->n; slot++)
		predictors->columns[slot] = -1;
	predictors->means[0] = 1;
	if (intercept && !ordinal)
		predictors->columns[0] = predictors->n_columns++;
	for (int i = 0; i < slots->n_inputs; i++)
		add_columns(predictors, &slots->inputs[i], i);

	size = (double) predictors->n_columns * predictors->n_scores + predictors->n_thresholds;
	require_room(predictors, size);
	predictors->size = (int) size;
	return predictors;
}

void
predictors_effects(const Predictors *predictors, const double *parameters, double *effects)
{
	size_t width = predictors->slots->width;

	set_zero(effects, (int64) (predictors->slots->n * width));
	for (int slot = 0; slot < predictors->slots->n; slot++)
		if (predictors->columns[slot] >= 0)
			set_equal(effects + (slot + 1) * width - predictors->n_scores,
					  parameters + slot_parameter(predictors, slot), predictors->n_scores);
}
