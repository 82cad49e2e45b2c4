/*
 * Explaining the class that a logit model predicts. Each input's part is its credit, which includes
 * its share of what the trees add. A skipped question has a part too, with no value.
 */
#include "api/scoring/explain.h"

#include "math/special.h"

/* What some scores add to the log-odds of the two classes. */
static double
contrast(const Explanation *why, const double *scores, int width)
{
	if (width == 1)
		return why->classes[0] == 1 ? scores[0] : -scores[0];
	return scores[why->classes[0]] - scores[why->classes[1]];
}

static double
ordinal_log_odds(const Explanation *why, const Logit *logit, double score)
{
	int n = logit->slots->n_classes - 1;

	return ordinal_log_probability(logit->thresholds, n, score, why->classes[0]) -
		   ordinal_log_probability(logit->thresholds, n, score, why->classes[1]);
}

/*
 * The log-odds of two ordinal classes rise or fall with the score, but not in a line. The inputs
 * share the change from the constant in proportion to their parts, so this is what a unit of score
 * is worth.
 */
static double
ordinal_rate(const Explanation *why, const Logit *logit, LogitParts parts)
{
	double change = sum_of(parts.parts, logit->slots->n_inputs);

	if (fabs(change) < 1e-6)
		change = 1e-6;
	return (ordinal_log_odds(why, logit, *parts.constant + change) -
			ordinal_log_odds(why, logit, *parts.constant)) /
		   change;
}

/* A row for each item present, and one with no value for the rest of the bag's part. */
static void
put_items(Explanation *why, const Input *input, const Bag *bag, double part)
{
	const Logit *logit = why->scorer->model->own;
	const Variable *var = why->scorer->model->schema->vars[input->var];

	for (int i = 0; i < bag->n; i++)
	{
		int code = bag->items[i].code;
		double effect =
			contrast(why, slot_effects(logit, input->first + code), logit->slots->width);

		explanation_put(why, var->name, var->states[code], effect);
		part -= effect;
	}
	if (fabs(part) > 1e-12)
		explanation_put(why, var->name, NULL, part);
}

static void
put_input(Explanation *why, const Input *input, Value value, double part)
{
	const Variable *var = why->scorer->model->schema->vars[input->var];

	if (!value_is_known(value, var->kind))
		explanation_put(why, var->name, NULL, part);
	else if (kind_is_bag(var->kind))
		put_items(why, input, value.bag, part);
	else
		explanation_put(why, var->name, value_label(var, value), part);
}

void
explain_logit(Explanation *why, Value *row)
{
	const Scorer *scorer = why->scorer;
	const Logit *logit = scorer->model->own;
	const Slots *slots = logit->slots;
	bool ordinal = logit->thresholds != NULL;
	Question question = {.row = row, .given = reader_given(scorer->reader)};
	double *logs = new_array(double, slots->n_classes);
	LogitParts parts;
	double rate;
	double base;

	for (int k = 0; k < slots->n_classes; k++)
		logs[k] = logit_log_posterior(scorer->logit, &question, k);
	if (!explanation_rank(why, logs))
		return;
	parts = logit_parts(scorer->logit, &question);
	rate = ordinal ? ordinal_rate(why, logit, parts) : 0;
	base = ordinal ? ordinal_log_odds(why, logit, *parts.constant)
				   : contrast(why, parts.constant, slots->width);
	if (logit->shifts != NULL)
		base += logit->shifts[why->classes[0]] - logit->shifts[why->classes[1]];
	explanation_put(why, NULL, NULL, base);
	for (int i = 0; i < slots->n_inputs; i++)
		if (!parts.absent[i])
			put_input(why, &slots->inputs[i], row[slots->inputs[i].var],
					  ordinal
						  ? rate * parts.parts[i]
						  : contrast(why, parts.parts + (size_t) i * slots->width, slots->width));
}
