/*
 * Scoring one row.
 */
#include "api/scoring/scorer.h"

#include "infer/decision.h"
#include "learn/learner.h"
#include "utils/builtins.h"

/* Asks about the target, given the second argument. False if that is impossible. */
static bool
infer_target(Scorer *scorer, FunctionCallInfo fcinfo, Question *question)
{
	*question = scorer_question(scorer, fcinfo, 1);
	question->n_wanted = 1;
	question->wanted = &scorer->target;
	return infer(scorer->inference, question) > -INFINITY;
}

static const double *
target_posterior(Scorer *scorer, FunctionCallInfo fcinfo)
{
	Question question;

	if (scorer->sequences != NULL)
		return sequence_posterior(scorer->sequences, scorer_steps(scorer, fcinfo, 1),
								  scorer->target);
	return infer_target(scorer, fcinfo, &question)
			   ? inferred_marginal(scorer->inference, scorer->target)
			   : NULL;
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
							 .takes = FORM_SEQUENCES | FORM_AVERAGE};
static const Use classifying = {OPTION_LISTS(strict_option, do_option, target_option),
								true,
								true,
								NULL,
								true,
								.takes = FORM_SEQUENCES | FORM_AVERAGE};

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
	if (scorer->regression != NULL)
		scorer->reader->optional = scorer->regression->squares->noise;
	scorer->prepared =
		target->kind == VAR_CATEGORICAL ? state_values(target, scorer->options) : NULL;
}

static const Use averaging = {OPTION_LISTS(strict_option, do_option, target_option, values_option),
							  true,
							  true,
							  prepare_values,
							  true,
							  .takes = FORM_SEQUENCES | FORM_AVERAGE | FORM_LINEAR};

/* NaN if the evidence is impossible. */
static double
target_mean(Scorer *scorer, FunctionCallInfo fcinfo)
{
	const Variable *target = scorer->model->schema->vars[scorer->target];
	Question question;
	double mean = NAN;
	double variance;

	if (scorer->regression != NULL)
		return forecast(scorer->regression, scorer_read(scorer, fcinfo, 1), false).mean;
	if (target->kind == VAR_CATEGORICAL)
	{
		const double *posterior = target_posterior(scorer, fcinfo);

		return posterior != NULL ? posterior_mean(posterior, target->n_states, scorer->prepared)
								 : NAN;
	}
	if (scorer->sequences != NULL)
		return sequence_next_mean(scorer->sequences, scorer_steps(scorer, fcinfo, 1));
	if (infer_target(scorer, fcinfo, &question))
		inferred_moments(scorer->inference, scorer->target, &mean, &variance);
	return mean;
}

SQL_FUNCTION(bayes_expect)
{
	double mean = target_mean(scorer_get(fcinfo, 0, 2, &averaging), fcinfo);

	fcinfo->isnull = isnan(mean);
	PG_RETURN_FLOAT8(mean);
}

static const Use weighing = {OPTION_LISTS(strict_option, do_option), .takes_soft = true,
							 .takes = FORM_SEQUENCES | FORM_AVERAGE | FORM_LINEAR};

SQL_FUNCTION(bayes_log_likelihood)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &weighing);
	Question question;

	if (scorer->regression != NULL)
	{
		double density = forecast_log_density(scorer->regression, scorer_read(scorer, fcinfo, 1));

		fcinfo->isnull = isnan(density);
		PG_RETURN_FLOAT8(density);
	}
	if (scorer->sequences != NULL)
		PG_RETURN_FLOAT8(
			sequence_log_likelihood(scorer->sequences, scorer_steps(scorer, fcinfo, 1)));
	question = scorer_question(scorer, fcinfo, 1);
	PG_RETURN_FLOAT8(infer(scorer->inference, &question));
}
