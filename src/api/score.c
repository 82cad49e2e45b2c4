/*
 * Scoring one row.
 */
#include "api/scorer.h"
#include "learn/learner.h"
#include "math/special.h"
#include "utils/builtins.h"

static void
check_target(Scorer *scorer)
{
	categorical_target(scorer);
}

static const Use classifying = {OPTION_LISTS(strict_option, target_option), true, true,
								check_target};

SQL_FUNCTION(bayes_predict)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &classifying);
	const Variable *target = categorical_target(scorer);
	const double *posterior = scorer_posterior(scorer, scorer_read(scorer, fcinfo, 1));

	if (posterior == NULL)
		PG_RETURN_NULL();
	return CStringGetTextDatum(target->states[first_largest(posterior, target->n_states)]);
}

SQL_FUNCTION(bayes_probability)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 3, &classifying);
	int state = state_require(categorical_target(scorer), string_argument(fcinfo, 2));
	const double *posterior = scorer_posterior(scorer, scorer_read(scorer, fcinfo, 1));

	if (posterior == NULL)
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(fmin(posterior[state], 1));
}

SQL_FUNCTION(bayes_predict_proba)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &classifying);
	const Variable *target = categorical_target(scorer);
	const double *posterior = scorer_posterior(scorer, scorer_read(scorer, fcinfo, 1));
	Doc *answer = doc_object();

	if (posterior == NULL)
		PG_RETURN_NULL();
	for (int s = 0; s < target->n_states; s++)
		doc_add(answer, target->states[s], doc_number(fmin(posterior[s], 1)));
	return doc_to_datum(answer);
}

static const Use weighing = {OPTION_LISTS(strict_option)};

SQL_FUNCTION(bayes_log_likelihood)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &weighing);
	Question question = {.row = scorer_read(scorer, fcinfo, 1)};

	PG_RETURN_FLOAT8(infer(scorer->inference, &question));
}
