/*
 * Scoring one row.
 */
#include "api/scoring/operations.h"

#include "infer/decision.h"
#include "learn/learner.h"
#include "utils/builtins.h"

/* Given the second argument; NULL if that is impossible. */
static const double *
target_posterior(Scorer *scorer, FunctionCallInfo fcinfo)
{
	Question question = scorer->operations->read(scorer, fcinfo, 1);

	return scorer->operations->class_posterior(scorer, &question);
}

static void
prepare_costs(Scorer *scorer)
{
	scorer->prepared = decision_costs(categorical_target(scorer), scorer->options);
}

static const Use deciding = {OPTION_LISTS(strict_option, do_option, target_option, costs_option),
							 true,
							 true,
							 prepare_costs,
							 true,
							 .asks = ASKS_CLASS};
static const Use classifying = {OPTION_LISTS(strict_option, do_option, target_option),
								true,
								true,
								NULL,
								true,
								.asks = ASKS_CLASS};

SQL_FUNCTION(bayes_predict)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &deciding);
	const Variable *target = categorical_target(scorer);
	const double *posterior = target_posterior(scorer, fcinfo);

	if (posterior == NULL)
		PG_RETURN_NULL();
	return CStringGetTextDatum(
		target->states[decide(posterior, target->n_states, scorer->prepared)]);
}

SQL_FUNCTION(bayes_probability)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 3, &classifying);
	int state = state_require(categorical_target(scorer), string_argument(fcinfo, 2));
	const double *posterior = target_posterior(scorer, fcinfo);

	if (posterior == NULL)
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(fmin(posterior[state], 1));
}

SQL_FUNCTION(bayes_predict_proba)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &classifying);
	const Variable *target = categorical_target(scorer);
	const double *posterior = target_posterior(scorer, fcinfo);
	Json *answer = json_new_object();

	if (posterior == NULL)
		PG_RETURN_NULL();
	for (int s = 0; s < target->n_states; s++)
		json_add(answer, target->states[s], json_number(fmin(posterior[s], 1)));
	return json_to_datum(answer);
}

static void
prepare_values(Scorer *scorer)
{
	const Variable *target = scorer->model->schema->vars[scorer->target];

	if (kind_is_bag(target->kind))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("\"%s\" holds items, which have no mean", target->name),
			 errhint("Name a number or an ordered variable in option \"target\"."));
	scorer->prepared =
		target->kind == VAR_CATEGORICAL ? state_values(target, scorer->options) : NULL;
}

static const Use averaging = {OPTION_LISTS(strict_option, do_option, target_option, values_option),
							  true,
							  true,
							  prepare_values,
							  true,
							  .asks = ASKS_MEAN};

/* NaN if the evidence is impossible. */
static double
target_mean(Scorer *scorer, FunctionCallInfo fcinfo)
{
	const Variable *target = scorer->model->schema->vars[scorer->target];
	Question question = scorer->operations->read(scorer, fcinfo, 1);
	const double *posterior;

	if (target->kind != VAR_CATEGORICAL || scorer->operations->class_posterior == NULL)
		return scorer->operations->mean(scorer, &question);
	posterior = scorer->operations->class_posterior(scorer, &question);
	return posterior != NULL ? posterior_mean(posterior, target->n_states, scorer->prepared) : NAN;
}

SQL_FUNCTION(bayes_expect)
{
	double mean = target_mean(scorer_get(fcinfo, 0, 2, &averaging), fcinfo);

	fcinfo->isnull = isnan(mean);
	PG_RETURN_FLOAT8(mean);
}

static const Use weighing = {OPTION_LISTS(strict_option, do_option), .takes_soft = true,
							 .asks = ASKS_LIKELIHOOD};

SQL_FUNCTION(bayes_log_likelihood)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &weighing);
	Question question = scorer->operations->read(scorer, fcinfo, 1);
	double log_likelihood = scorer->operations->log_likelihood(scorer, &question);

	fcinfo->isnull = isnan(log_likelihood);
	PG_RETURN_FLOAT8(log_likelihood);
}
