/*
 * The aggregates evaluate and curves, and the charts that are read from curves.
 */
#include "api/convert/output.h"
#include "api/scoring/operations.h"
#include "api/training/training.h"
#include "api/convert/wire.h"
#include "catalog/pg_type.h"
#include "infer/decision.h"
#include "assess/evaluation.h"
#include "libpq/pqformat.h"
#include "utils/lsyscache.h"

/* Below this a posterior may have lost digits, so its log is computed directly. */
#define SMALL_PROBABILITY 1e-90

static void
prepare_labelled(Scorer *scorer)
{
	scorer->prepared = decision_costs(categorical_target(scorer), scorer->options);
	scorer->reader->required = scorer->target;
	reader_use_weights(scorer->reader, scorer->options);
	/* Here jsonb objects are rows of data, not questions typed by a person. */
	scorer->reader->strict_keys = false;
}

static const Use evaluating = {
	OPTION_LISTS(strict_option, target_option, costs_option, weight_options), true, false,
	prepare_labelled, .asks = ASKS_CLASS_OF_ROW};

static Outcome
score_row(Scorer *scorer, Value *row)
{
	int n = categorical_target(scorer)->n_states;
	const double *costs = scorer->prepared;
	Outcome outcome = {.actual = row[scorer->target].code,
					   .log_probability = -INFINITY,
					   .weight = scorer->batch->weights[0]};
	const Operations *operations = scorer->operations;
	const double *posterior;

	row[scorer->target].code = UNKNOWN;
	posterior = operations->class_posterior(
		scorer, &(Question){.row = row, .given = reader_given(scorer->reader)});
	if (posterior != NULL)
	{
		outcome.posterior = copy_array(double, posterior, n);
		outcome.predicted = decide(outcome.posterior, n, costs);
	}
	if (outcome.posterior == NULL || outcome.actual < 0)
	{
		outcome.cost = 1;
		return outcome;
	}
	outcome.log_probability = outcome.posterior[outcome.actual] > SMALL_PROBABILITY ||
									  operations->class_log_posterior == NULL
								  ? log(outcome.posterior[outcome.actual])
								  : operations->class_log_posterior(scorer, row, outcome.actual);
	outcome.cost = costs != NULL ? costs[(size_t) outcome.actual * n + outcome.predicted] : 0;
	return outcome;
}

static const OptionSpec metric_option[] = {
	{"metric", OPTION_TEXT, "\"brier\"",
	 .choices = OPTION_CHOICES("log_loss", "brier", "accuracy")},
	{NULL}};

static const Use losing = {OPTION_LISTS(strict_option, metric_option), true, false,
						   prepare_labelled, .asks = ASKS_CLASS_OF_ROW};

static double
brier_score(const Outcome *outcome, int n)
{
	double squares = outcome->actual < 0;

	for (int s = 0; s < n; s++)
	{
		double miss =
			(outcome->posterior != NULL ? outcome->posterior[s] : 1.0 / n) - (s == outcome->actual);

		squares += miss * miss;
	}
	return squares;
}

/*
 * One row's part in a metric, for a gate. The Brier score is summed over the classes, even two. The
 * log loss is capped, or a model that barely knows a class would pay more than one that lacks it.
 */
SQL_FUNCTION(bayes_class_loss)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &losing);
	Value *row = scorer_read(scorer, fcinfo, 1);
	Outcome outcome;

	if (row == NULL)
		PG_RETURN_NULL();
	outcome = score_row(scorer, row);
	if (option_is(scorer->options, "metric", "accuracy"))
		PG_RETURN_FLOAT8(outcome.posterior == NULL || outcome.predicted != outcome.actual);
	if (option_is(scorer->options, "metric", "brier"))
		PG_RETURN_FLOAT8(brier_score(&outcome, categorical_target(scorer)->n_states));
	PG_RETURN_FLOAT8(Min(RULED_OUT_LOSS, -outcome.log_probability));
}

/* The first argument's evaluation, created if it is NULL, and checked to have these labels. */
static Evaluation *
state_like(FunctionCallInfo fcinfo, const Evaluation *like)
{
	MemoryContext caller;
	Evaluation *evaluation;

	if (!PG_ARGISNULL(0))
	{
		evaluation_require_labels((Evaluation *) PG_GETARG_POINTER(0), like->labels,
								  like->n_classes);
		return (Evaluation *) PG_GETARG_POINTER(0);
	}
	caller = MemoryContextSwitchTo(aggregate_context(fcinfo));
	evaluation = evaluation_create(like->labels, like->n_classes, like->rescaled, like->has_costs);
	MemoryContextSwitchTo(caller);
	return evaluation;
}

SQL_FUNCTION(bayes_evaluate_step)
{
	Scorer *scorer =
		PG_ARGISNULL(1) || PG_ARGISNULL(2) ? NULL : scorer_get(fcinfo, 1, 3, &evaluating);
	Value *row = scorer != NULL ? scorer_read(scorer, fcinfo, 2) : NULL;
	const Variable *target;
	Evaluation *evaluation;
	Outcome outcome;

	if (row == NULL)
		return state_unchanged(fcinfo);
	target = categorical_target(scorer);
	evaluation =
		state_like(fcinfo, &(Evaluation){target->n_states, target->states,
										 weighting_of(scorer->options) == WEIGHTING_SAMPLING,
										 scorer->prepared != NULL});
	outcome = score_row(scorer, row);
	evaluation_add(evaluation, &outcome);
	PG_RETURN_POINTER(evaluation);
}

SQL_FUNCTION(bayes_evaluate_combine)
{
	const Evaluation *part = PG_ARGISNULL(1) ? NULL : (Evaluation *) PG_GETARG_POINTER(1);
	Evaluation *evaluation;
	const ScoreBin *bins;
	int n;

	if (part == NULL)
		return state_unchanged(fcinfo);
	evaluation = state_like(fcinfo, part);
	for (int64 i = 0; i < evaluation_sums(part); i++)
		evaluation->sums[i] += part->sums[i];
	bins = evaluation_bins(part, &n);
	for (int i = 0; i < n; i++)
		evaluation_add_bin(evaluation, &bins[i]);
	PG_RETURN_POINTER(evaluation);
}

SQL_FUNCTION(bayes_evaluate_serialize)
{
	const Evaluation *evaluation = (Evaluation *) PG_GETARG_POINTER(0);
	int n;
	const ScoreBin *bins = evaluation_bins(evaluation, &n);
	StringInfoData bytes;

	pq_begintypsend(&bytes);
	send_strings(&bytes, (Strings){evaluation->n_classes, evaluation->labels});
	pq_sendbyte(&bytes, evaluation->rescaled);
	pq_sendbyte(&bytes, evaluation->has_costs);
	send_numbers(&bytes, (Numbers){evaluation_sums(evaluation), evaluation->sums});
	for (const ScoreBin *bin = bins; bin < bins + n; bin++)
	{
		pq_sendint64(&bytes, bin->key);
		send_numbers(&bytes, (Numbers){4, (double[]){bin->positive, bin->negative, bin->predicted,
													 bin->lowest}});
	}
	PG_RETURN_BYTEA_P(pq_endtypsend(&bytes));
}

SQL_FUNCTION(bayes_evaluate_deserialize)
{
	StringInfoData bytes = wire_of(PG_GETARG_BYTEA_PP(0));
	Strings labels = receive_strings(&bytes);
	bool rescaled = receive_integer(&bytes, 1) != 0;
	Evaluation *evaluation =
		evaluation_create(labels.items, labels.n, rescaled, receive_integer(&bytes, 1) != 0);
	Numbers sums = receive_numbers(&bytes);

	check_length(sums, evaluation_sums(evaluation), "sums", "evaluation");
	evaluation->sums = sums.items;
	while (bytes.cursor < bytes.len)
	{
		uint64 key = receive_integer(&bytes, 8);
		Numbers bin = receive_numbers(&bytes);

		check_length(bin, key >> 32 < (uint64) labels.n ? 4 : -1, "numbers", "a bin of scores");
		check_weights(bin.items, 4, "a bin of scores");
		evaluation_add_bin(
			evaluation, &(ScoreBin){key, bin.items[0], bin.items[1], bin.items[2], bin.items[3]});
	}
	PG_RETURN_POINTER(evaluation);
}

/* Adds what a shard has serialised. */
SQL_FUNCTION(bayes_merge_evaluation_step)
{
	if (!PG_ARGISNULL(1))
		fcinfo->args[1].value = DirectFunctionCall1(bayes_evaluate_deserialize, PG_GETARG_DATUM(1));
	return bayes_evaluate_combine(fcinfo);
}

SQL_FUNCTION(bayes_evaluate_final)
{
	return json_to_datum(evaluation_metrics((Evaluation *) PG_GETARG_POINTER(0)));
}

SQL_FUNCTION(bayes_curves_final)
{
	return json_to_datum(evaluation_curves((Evaluation *) PG_GETARG_POINTER(0)));
}

/* Serves roc, lift and calibration: each reads the points stored under its own name. */
SQL_FUNCTION(bayes_chart)
{
	const char *name = get_func_name(fcinfo->flinfo->fn_oid);
	const Json *points = json_get(json_from_datum(PG_GETARG_DATUM(0)), name);
	bool valid = points != NULL && points->kind == JSON_ARRAY;
	Output output;

	output_begin(&output, fcinfo);
	for (int i = 0; valid && i < points->n; i++)
		valid = points->items[i]->n == output.descriptor->natts;
	if (!valid)
		bad_argument(
			errmsg("bayes.%s takes the result of bayes.curves", name),
			errhint("For example: bayes.%s((SELECT bayes.curves(model, t) FROM t)).", name));
	for (int i = 0; i < points->n; i++)
	{
		const Json *const *columns = points->items[i]->items;

		put_text(&output, columns[0]->text);
		for (int c = 1; c < output.descriptor->natts; c++)
		{
			double number = columns[c]->kind == JSON_NUMBER ? columns[c]->number : NAN;

			if (TupleDescAttr(output.descriptor, c)->atttypid == INT4OID)
				put_integer(&output, fabs(number) <= INT_MAX ? number : NAN);
			else
				put_number(&output, number);
		}
		end_row(&output);
	}
	return 0;
}
