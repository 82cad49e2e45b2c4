/*
 * A logit model's scores for one row.
 */
#include "model/logit/logit.h"

#include "math/vector.h"

/* Adds an input's effects, and returns its place as a tree sees it. */
static pg_attribute_always_inline uint8
add_effects(const Logit *logit, const Input *input, Value value, double *scores, int width)
{
	const double *effects = slot_effects(logit, input->first);
	size_t place;

	if (input->kind == INPUT_ITEMS && value.bag != NULL)
	{
		for (int i = 0; i < value.bag->n; i++)
			add_scaled(scores, effects + (size_t) value.bag->items[i].code * width, 1, width);
		return NO_PLACE;
	}
	place = input->kind == INPUT_ITEMS ? input_gap(input) : input_place(input, value);
	add_scaled(scores, effects + place * width, input_multiplier(input, value), width);
	return (uint8) place;
}

void
logit_add_effects(const Logit *logit, const Input *input, Value value, double *scores)
{
	add_effects(logit, input, value, scores, logit->slots->width);
}

void
logit_credits(const Logit *logit, const Value *row, const bool *absent, uint8 *places,
			  double *credits)
{
	const Slots *slots = logit->slots;

	set_zero(credits, (int64) slots->n_inputs * slots->width);
	for (int i = 0; i < slots->n_inputs; i++)
		places[i] = absent != NULL && absent[i]
						? NO_PLACE
						: add_effects(logit, &slots->inputs[i], row[slots->inputs[i].var],
									  credits + (size_t) i * slots->width, slots->width);
	forest_add_credits(logit->forest, places, credits);
}

double *
logit_constant(const Logit *logit)
{
	const Forest *forest = logit->forest;
	double *scores = copy_array(double, logit->effects, forest->width);

	for (int tree = 0; tree < forest->n_trees; tree++)
		add_scaled(scores, node_values(forest, forest->roots[tree]), 1, forest->width);
	return scores;
}

static double
ordinal_probabilities(const Logit *logit, double *scores, int class)
{
	int n = logit->slots->n_classes - 1;
	double score = scores[0];

	for (int k = 0; k <= n; k++)
		scores[k] = exp(ordinal_log_probability(logit->thresholds, n, score, k));
	return ordinal_log_probability(logit->thresholds, n, score, class);
}

double
logit_probabilities(const Logit *logit, double *scores, int class)
{
	double odds;
	double score = scores[0];

	if (logit->thresholds != NULL)
		return ordinal_probabilities(logit, scores, class);
	if (logit->slots->n_classes != 2)
		return logit->slots->n_classes > 2
				   ? scores_to_probabilities(scores, logit->slots->width, class)
				   : log(scores[0] = 1);
	odds = exp(-fabs(score));
	scores[score > 0] = 1 / (1 + odds);
	scores[score <= 0] = odds / (1 + odds);
	return Min(class == 1 ? score : -score, 0) - log(1 + odds);
}
