/*
 * bayes.explain, and the rows that it returns.
 */
#include "api/scoring/explain.h"

#include "api/scoring/operations.h"
#include "learn/learner.h"
#include "math/special.h"

static const OptionSpec class_option[] = {
	{"class", OPTION_TEXT | OPTION_NUMBER | OPTION_BOOL, "\"yes\"", -MAX_VALUE, MAX_VALUE}, {NULL}};

/* The class in option "class", or UNKNOWN. */
static int
chosen_class(const Scorer *scorer)
{
	const Variable *target = categorical_target(scorer);
	const Json *label = json_get(scorer->options, "class");

	return label != NULL ? state_require(target, label->text) : UNKNOWN;
}

static void
prepare_order(Scorer *scorer)
{
	chosen_class(scorer);
	scorer->prepared = part_order(scorer->model, model_part(scorer->model, 0));
}

static const Use explaining = {OPTION_LISTS(strict_option, target_option, class_option),
							   true,
							   true,
							   prepare_order,
							   true,
							   .asks = ASKS_EXPLANATION};

bool
explanation_rank(Explanation *why, double *logs)
{
	int n = categorical_target(why->scorer)->n_states;
	int chosen = chosen_class(why->scorer);

	for (int k = 0; why->likelihoods != NULL && k < n; k++)
		logs[k] += log(why->likelihoods[k]);
	if (n < 2 || largest_of(logs, n) == -INFINITY)
		return false;
	why->classes[0] = chosen != UNKNOWN ? chosen : first_largest(logs, n);
	logs[why->classes[0]] = -INFINITY;
	why->classes[1] =
		largest_of(logs, n) > -INFINITY ? first_largest(logs, n) : why->classes[0] == 0;
	return true;
}

void
explanation_put(Explanation *why, const char *variable, const char *value, double contribution)
{
	const Variable *target = categorical_target(why->scorer);

	/* Once one of the two is ruled out, a second reason to rule it out adds nothing. */
	contribution = isnan(contribution) ? 0 : contribution;
	why->log_odds += contribution;
	put_text(&why->output, variable);
	put_text(&why->output, value);
	put_number(&why->output, contribution);
	put_text(&why->output, target->states[why->classes[0]]);
	put_text(&why->output, target->states[why->classes[1]]);
	end_row(&why->output);
}

static void
refuse_listed_inputs(const Scorer *scorer, const Question *question)
{
	const Schema *schema = scorer->model->schema;

	for (int v = 0; v < schema->n; v++)
		if (v != scorer->target &&
			((question->soft != NULL && question->soft[v] != NULL) ||
			 (question->given != NULL && given_is_several(&question->given[v]))))
			bad_argument(errmsg("bayes.explain takes one value for \"%s\", not a list or a range",
								schema->vars[v]->name),
						 errhint("Explain each value in turn, or leave the key out."));
}

SQL_FUNCTION(bayes_explain)
{
	Explanation why = {scorer_get(fcinfo, 0, 2, &explaining)};
	Question question = scorer_question(why.scorer, fcinfo, 1);

	refuse_listed_inputs(why.scorer, &question);
	why.likelihoods = target_likelihoods(why.scorer, &question);
	output_begin(&why.output, fcinfo);
	why.scorer->operations->explain(&why, why.scorer->batch->values);

	/* The two classes differ once they have been ranked. */
	if (why.likelihoods != NULL && why.classes[0] != why.classes[1])
		explanation_put(&why, categorical_target(why.scorer)->name, NULL,
						log(why.likelihoods[why.classes[0]]) -
							log(why.likelihoods[why.classes[1]]));
	return 0;
}
