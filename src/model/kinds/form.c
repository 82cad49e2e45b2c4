/*
 * Refusing a model that a function has no meaning for.
 */
#include "model/kinds/form.h"

#include "model/kinds/sequence.h"

int
model_form(const Model *model)
{
	if (model->members != NULL)
		return FORM_AVERAGE;
	if (model_is(model, "linear"))
		return FORM_LINEAR;
	return model_has_steps(model) ? FORM_SEQUENCES : FORM_NETWORK;
}

void
require_form(const Model *model, int takes, const char *what)
{
	int refused = model_form(model) & ~takes;

	if (refused == FORM_SEQUENCES)
		unsupported(
			errmsg("%s does not apply to a model of sequences", what),
			errhint("Use bayes.predict, bayes.predict_proba or bayes.log_likelihood with "
					"an array of steps%s.",
					model_is(model, "hmm") ? ", or bayes.decode or bayes.state_posteriors" : ""));
	if (refused == FORM_AVERAGE)
		unsupported(
			errmsg("an average of models has no tables or graph of its own"),
			errhint("Score, evaluate or compare it, or take its models from bayes.members."));
	if (refused == FORM_LINEAR)
		unsupported(errmsg("%s does not apply to a linear model", what),
					errhint("Use bayes.coefficients, bayes.expect, bayes.predict_interval, "
							"bayes.log_likelihood or bayes.inclusion."));
}
