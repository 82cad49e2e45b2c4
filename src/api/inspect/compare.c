/*
 * Comparing and averaging models.
 */
#include "api/convert/output.h"
#include "api/inspect/call_notices.h"
#include "catalog/pg_type.h"
#include "math/special.h"
#include "model/kinds/average.h"
#include "model/evidence/evidence.h"
#include "utils/array.h"

static void
require_length(int64 n, int expected, const char *what)
{
	if (n != expected)
		fail(ERRCODE_ARRAY_SUBSCRIPT_ERROR,
			 errmsg("there are %d models, but the array of %s has length " INT64_FORMAT, expected,
					what, n),
			 errhint("Give one for each model, in the same order."));
}

static Model **
models_argument(FunctionCallInfo fcinfo, int index, int *n)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(index);
	Datum *elements;
	bool *nulls;
	Model **models;

	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_DOUBLE, &elements, &nulls, n);
	models = new_array(Model *, *n);
	for (int i = 0; i < *n; i++)
	{
		if (nulls[i])
			fail(ERRCODE_NULL_VALUE_NOT_ALLOWED, errmsg("model %d of the array is NULL", i + 1),
				 errhint("A learner gives NULL when it has no rows."));
		models[i] = any_model_from_datum(elements[i]);
	}
	return models;
}

static double *
evidence_of(FunctionCallInfo fcinfo, Model **models, Strings names, const Json *options)
{
	double *logs = comparable_evidence(models, names.items, names.n, options);

	for (int i = 0; i < names.n; i++)
		if (models[i]->kind != &logistic_kind || option_is(options, "evidence", "bic"))
			notice_ignored_design(models[i], "the evidence", call_notices(fcinfo));
	return logs;
}

/* An empty array, the default, stands for equal priors. */
static const double *
prior_argument(FunctionCallInfo fcinfo, int index, int n)
{
	Numbers prior = numbers_from_datum(PG_GETARG_DATUM(index), "the priors");

	if (prior.n > 0)
		require_length(prior.n, n, "priors");
	return prior.n > 0 ? prior.items : NULL;
}

static Datum
return_comparison(FunctionCallInfo fcinfo, Strings names, const double *logs)
{
	const double *probabilities =
		posterior_probabilities(logs, prior_argument(fcinfo, 2, names.n), names.n);
	double best = largest_of(logs, names.n);
	Output output;

	output_begin(&output, fcinfo);
	for (int i = 0; i < names.n; i++)
	{
		put_text(&output, names.items[i]);
		put_number(&output, logs[i]);
		put_number(&output, logs[i] - best);
		put_number(&output, probabilities[i]);
		end_row(&output);
	}
	return 0;
}

SQL_FUNCTION(bayes_compare_figures)
{
	Strings names = strings_from_datum(PG_GETARG_DATUM(0), "the names");
	Numbers logs = numbers_from_datum(PG_GETARG_DATUM(1), "the log evidence");

	require_length(names.n, (int) logs.n, "names");
	return return_comparison(fcinfo, names, logs.items);
}

SQL_FUNCTION(bayes_compare_models)
{
	Strings names = strings_from_datum(PG_GETARG_DATUM(0), "the names");
	const Json *options = options_argument(fcinfo, 3, OPTION_LISTS(evidence_option));
	int n;
	Model **models = models_argument(fcinfo, 1, &n);

	require_length(names.n, n, "names");
	return return_comparison(fcinfo, names, evidence_of(fcinfo, models, names, options));
}

SQL_FUNCTION(bayes_average)
{
	const Json *options = options_argument(fcinfo, 2, OPTION_LISTS(evidence_option));
	int n;
	Model **models = models_argument(fcinfo, 0, &n);
	const double *prior = prior_argument(fcinfo, 1, n);
	const char **names = new_array(const char *, n);
	double *logs;
	Model *average;

	if (n == 0)
		PG_RETURN_NULL();
	for (int i = 0; i < n; i++)
		names[i] = psprintf("%d", i + 1);
	logs = evidence_of(fcinfo, models, (Strings){n, names}, options);
	average = average_create(models, posterior_probabilities(logs, prior, n), n);
	for (int i = 0; i < n; i++)
		logs[i] += prior != NULL ? log(prior[i] / sum_of(prior, n)) : -log(n);
	record_evidence(average, (LogEvidence){normalize_logs(logs, n), "average"});
	return model_to_datum(average);
}

SQL_FUNCTION(bayes_members)
{
	const Model *average = any_model_from_datum(PG_GETARG_DATUM(0));
	Output output;

	if (average->kind->form != FORM_AVERAGE)
		bad_argument(errmsg("a model of kind \"%s\" has no members", average->kind->name),
					 errhint("Pass the result of bayes.average."));
	output_begin(&output, fcinfo);
	for (int i = 0; i < average->n_members; i++)
	{
		put_integer(&output, i + 1);
		put_number(&output, average->member_weights[i]);
		put_datum(&output, model_to_datum(average->members[i]));
		end_row(&output);
	}
	return 0;
}
