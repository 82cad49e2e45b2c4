/*
 * bayes.explain, and the rows that it returns.
 */
#include "api/scoring/explain.h"

#include "api/scoring/operations.h"
#include "learn/learner.h"
#include "math/special.h"

static const OptionSpec class_option[] = {
	{"class", OPTION_TEXT | OPTION_NUMBER | OPTION_BOOL, "\"yes\""}, {NULL}};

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

static const Use explaining = {OPTION_LISTS(strict_option, target_option, class_option), true, true,
							   prepare_order, .asks = ASKS_EXPLANATION};

bool
explanation_rank(Explanation *why, double *logs)
{
	int n = categorical_target(why->scorer)->n_states;
	int chosen = chosen_class(why->scorer);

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

SQL_FUNCTION(bayes_explain)
{
	Explanation why = {scorer_get(fcinfo, 0, 2, &explaining)};
	Value *row = scorer_read(why.scorer, fcinfo, 1);

	output_begin(&why.output, fcinfo);
	why.scorer->operations->explain(&why, row);
	return 0;
}
