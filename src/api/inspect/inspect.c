/*
 * A model as a whole: its summary, graph, trace and drivers.
 */
#include "api/convert/output.h"
#include "api/inspect/call_notices.h"
#include "assess/drivers.h"
#include "learn/learner.h"
#include "model/evidence/evidence.h"
#include "model/logit/membership.h"

/* NaN where the model does not say. */
static double
recorded(const Model *model, const char *key)
{
	return option_number(model->meta, key, NAN);
}

/* The share of the rows in the smallest state of a categorical target that has no parents. */
static double
smallest_class(const Model *model)
{
	const Family *family = model->target >= 0 && model->kind->form != FORM_AVERAGE
							   ? model->nodes[model->target]->family
							   : NULL;
	double smallest = INFINITY;

	if (family == NULL || family->kind != VAR_CATEGORICAL || family->n_parents > 0 ||
		family->counts == NULL)
		return NAN;
	for (int s = 0; s < family->width; s++)
		smallest = fmin(smallest, family->counts[s]);
	return smallest / family_total(family);
}

SQL_FUNCTION(bayes_summary)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	LogEvidence evidence =
		model_evidence(model, options_argument(fcinfo, 1, OPTION_LISTS(evidence_option)));
	bool learnt = model->totals.rows > 0;
	bool iterative = json_get(model->meta, "iterations") != NULL;
	double size = learnt ? totals_size(&model->totals) : NAN;
	double observations = model_observations(model);
	double parameters = model_parameters(model);
	double log_likelihood = recorded(model, "log_likelihood");
	Prior prior = prior_of(model->meta, (Prior){.count = NAN});
	Output output;

	output_begin(&output, fcinfo);
	put_text(&output, model->kind->name);
	put_text(&output, model->target >= 0 ? model->schema->vars[model->target]->name : NULL);
	put_integer(&output, model->schema->n);
	put_integer(&output, learnt ? model->totals.rows : NAN);
	put_number(&output, size);
	put_number(&output, learnt ? totals_effective_size(&model->totals) : NAN);
	put_integer(&output, parameters);
	put_number(&output, log_likelihood);
	if (!isnan(log_likelihood))
		put_bool(&output, iterative ? json_get(model->meta, "e_step") == NULL
									: model_counts_every_row(model));
	else
		put_null(&output);
	put_number(&output, -2 * log_likelihood + 2 * parameters);
	put_number(&output, -2 * log_likelihood + parameters * log(observations));
	put_number(&output, -2 * log_likelihood + parameters * log((observations + 2) / 24));
	put_number(&output, evidence.log);
	put_text(&output, evidence.method);
	put_number(&output, prior.spread ? NAN : prior.count);
	put_number(&output, prior.spread ? prior.count : NAN);
	put_number(&output, recorded(model, "entropy"));
	put_number(&output, smallest_class(model));
	put_integer(&output, recorded(model, "starts"));
	put_integer(&output, recorded(model, "starts_at_best"));
	put_integer(&output, recorded(model, "iterations"));
	if (json_get(model->meta, "converged") != NULL)
		put_bool(&output, option_bool(model->meta, "converged", false));
	else
		put_null(&output);
	return end_row(&output);
}

static const OptionSpec class_option[] = {{"class", OPTION_TEXT, "\"yes\""}, {NULL}};

SQL_FUNCTION(bayes_edges)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const char *class =
		option_text(options_argument(fcinfo, 1, OPTION_LISTS(class_option)), "class", NULL);
	const Edge *edges;
	int n;

	require_form(model, FORM_SEQUENCES, "bayes.edges");
	if (class != NULL && model_parts(model) == 1)
		bad_argument(errmsg("option \"class\" needs a model with a tree for each class"),
					 errhint("Leave it out, or learn the TAN with \"per_class\": true."));
	edges = model_edges(
		model, class != NULL ? state_require(model->schema->vars[model->target], class) : -1, &n);
	return return_edges(fcinfo, model->schema, edges, n);
}

SQL_FUNCTION(bayes_structure)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));

	require_form(model, FORM_SEQUENCES, "bayes.structure");
	return json_to_datum(model_structure(model));
}

SQL_FUNCTION(bayes_trace)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *trace = meta_field(model->meta, "trace", JSON_ARRAY, "model");
	Output output;

	output_begin(&output, fcinfo);
	for (int i = 0; trace != NULL && i < trace->n; i++)
	{
		put_integer(&output, i);
		put_number(&output,
				   trace->items[i]->kind == JSON_NUMBER ? trace->items[i]->number : -INFINITY);
		end_row(&output);
	}
	return 0;
}

SQL_FUNCTION(bayes_drivers)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(target_option, driver_options));
	int target = model_target(model, options, true);
	const Driver *drivers;
	Output output;
	int n;

	require_form(model, FORM_NETWORK, "bayes.drivers");
	refuse_covariates(model, "bayes.drivers");
	require_categorical(model, target);
	drivers = model_drivers(model, target, options, &n);
	warn_of_chance(model, target, drivers, n, call_notices(fcinfo));
	output_begin(&output, fcinfo);
	for (int i = 0; i < n; i++)
	{
		put_text(&output, model->schema->vars[drivers[i].var]->name);
		put_number(&output, drivers[i].alone);
		put_number(&output, drivers[i].given_others);
		put_number(&output, drivers[i].error);
		end_row(&output);
	}
	return 0;
}
