/*
 * Merging stored models and counts. Each is turned back into the state of the learner that made it,
 * so the rest of the aggregate is the learners' own.
 */
#include "api/training/training.h"

#include "model/kinds/regression.h"

static Datum
merge_part(FunctionCallInfo fcinfo, const Learner *learner, Json *options, const Counts *counts)
{
	static const char *const weight_names[N_WEIGHTINGS] = {NULL, "weight", "sampling_weight"};
	const char *weight = weight_names[counts->totals.weighting];

	for (int v = 0; v < counts->schema->n; v++)
		if (counts->schema->vars[v]->truncated)
			bad_argument(errmsg("cannot merge exactly: \"%s\" has lost its rare words",
								counts->schema->vars[v]->name),
						 errhint("Learn the parts without option \"max_words\"."));
	if (counts->target >= 0)
		json_set(options, "target", json_string(counts->schema->vars[counts->target]->name));
	if (weight != NULL)
		json_set(options, weight, json_string(""));
	design_describe(counts->totals.design, options);
	PG_RETURN_POINTER(training_absorb(PG_ARGISNULL(0) ? NULL : (Training *) PG_GETARG_POINTER(0),
									  learner, options, counts, aggregate_context(fcinfo)));
}

static Datum
merge_regression(FunctionCallInfo fcinfo, const Model *model)
{
	return merge_part(fcinfo, &linear_learner, regression_given(model), regression_counts(model));
}

SQL_FUNCTION(bayes_merge_model_step)
{
	const Model *model;
	const Learner *learner;
	Json *options;

	if (PG_ARGISNULL(1))
		return state_unchanged(fcinfo);
	model = model_from_datum(PG_GETARG_DATUM(1));
	learner = learner_of(model);
	if (learner == NULL || !learner->mergeable || model->totals.rows == 0 ||
		json_get(model->meta, "iterations") != NULL)
		bad_argument(errmsg("cannot merge exactly: a model of kind \"%s\"%s does not hold all the "
							"counts of its rows",
							model->kind->name, model->totals.rows == 0 ? " built from tables" : ""),
					 errhint("For a tree or TAN, merge the parts' bayes.pair_counts and call "
							 "bayes.fit. Otherwise learn from all the rows at once."));
	if (learner == &linear_learner)
		return merge_regression(fcinfo, model);
	options = options_for_fit(model->meta);
	if (learner == &network_learner)
		json_set(options, "structure", model_structure(model));
	else if (model->target < 0 || model->schema->vars[model->target]->kind != VAR_CATEGORICAL)
		bad_value("it has no categorical target");
	return merge_part(fcinfo, learner, options, counts_of_model(model));
}

SQL_FUNCTION(bayes_merge_counts_step)
{
	Json *options;
	const Counts *counts;

	if (PG_ARGISNULL(1))
		return state_unchanged(fcinfo);
	counts = counts_from_datum(PG_GETARG_DATUM(1), &options);
	return merge_part(fcinfo, &pair_counts_learner, options, counts);
}
