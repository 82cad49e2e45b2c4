/*
 * The log marginal likelihood, by the best method that a model allows.
 */
#include "model/evidence/evidence.h"

#include "math/special.h"
#include "model/nodes/conjugate.h"

const OptionSpec evidence_option[] = {
	{"evidence", OPTION_TEXT, "\"bic\"",
	 .choices = OPTION_CHOICES("exact", "variational", "laplace", "bic")},
	{NULL}};

double
model_observations(const Model *model)
{
	return option_number(model->meta, "observations",
						 model->totals.rows > 0 ? totals_size(&model->totals) : NAN);
}

/*
 * From the nodes' counts, taken as observed; NaN without proper conjugate priors. The target's
 * table has the prior of the others here, though its estimate is not smoothed.
 *
 * Where gaps in its parents kept rows out of a table, its evidence is scaled up to all the rows
 * that know the variable. Otherwise a model would gain by every value that it fails to explain.
 */
LogEvidence
conjugate_evidence(const Model *model)
{
	Prior prior = prior_of(model->meta, (Prior){0});
	bool exact = json_get(model->meta, "iterations") != NULL || model_counts_every_row(model);
	double *sums = new_array(double, model->schema->n);
	double *counted = new_array(double, model->schema->n);
	double total = 0;

	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		ModelNode view;

		if (node->family->counts == NULL)
			return (LogEvidence){NAN};
		counted[node->family->var] += family_total(node->family);
		if (node->fixed)
			sums[node->family->var] += node_log_likelihood(node);
		else if (free_node(model, i, &view))
			sums[node->family->var] +=
				node_log_evidence(&view, model->schema, prior_alpha(model, prior, node));
	}
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];
		double known = exact || var->margin == NULL
						   ? 0
						   : sum_of(var->margin, kind_is_number(var->kind) ? 1 : var->n_states);

		total += known > 0 ? sums[v] * (known / counted[v]) : sums[v];
	}
	return (LogEvidence){total, !exact ? "available cases" : (prior.automatic ? "ml-ii" : "exact")};
}

static LogEvidence
bic_evidence(const Model *model)
{
	double figure = option_number(model->meta, "log_likelihood", NAN) -
					model_parameters(model) / 2 * log(model_observations(model));

	if (json_get(model->meta, "iterations") == NULL &&
		json_get(model->meta, "log_evidence") == NULL && !model_counts_every_row(model))
		return (LogEvidence){figure, "bic of available cases"};
	return (LogEvidence){figure, "bic"};
}

void
record_evidence(Model *model, LogEvidence evidence)
{
	json_set(model->meta, "log_evidence", json_number(evidence.log));
	json_set(model->meta, "evidence_method", json_string(evidence.method));
}

/* Methods such as Laplace's need the rows, so the learner records their result in the meta. */
LogEvidence
model_evidence(const Model *model, const Json *options)
{
	const char *wanted = option_text(options, "evidence", NULL);
	LogEvidence evidence = {option_number(model->meta, "log_evidence", NAN),
							option_text(model->meta, "evidence_method", "")};

	if (model->totals.rows == 0)
		return (LogEvidence){NAN};
	if (isnan(evidence.log) && !model->kind->conditional &&
		json_get(model->meta, "iterations") == NULL)
		evidence = conjugate_evidence(model);
	if (option_is(options, "evidence", "bic") || (wanted == NULL && !isfinite(evidence.log)))
		evidence = bic_evidence(model);
	else if (wanted != NULL && (evidence.method == NULL || !isfinite(evidence.log) ||
								strcmp(evidence.method, wanted) != 0))
		bad_argument(
			errmsg("this model of kind \"%s\" has no \"%s\" evidence", model->kind->name, wanted),
			errhint(
				"Exact evidence needs \"alpha\" above 0, and no gaps or hidden variables among "
				"parents. Ask an iterative learner itself for \"laplace\" or \"variational\"."));
	return isfinite(evidence.log) ? evidence : (LogEvidence){NAN};
}

bool
evidence_ignores_design(const Model *model)
{
	return model->totals.weighting == WEIGHTING_SAMPLING ||
		   design_is_declared(model->totals.design);
}

void
notice_ignored_design(const Model *model, const char *what, Notices *notices)
{
	if (evidence_ignores_design(model) && notice_is_new(notices, "ignored design", what))
		ereport(
			NOTICE, errmsg("%s does not allow for the sample's design", what),
			errdetail("It takes the rows as independent and equally precise. Clusters and unequal "
					  "weights then favour models that are too large."),
			errhint("Check the choice with bayes.cross_validate, under the same options."));
}

double *
posterior_probabilities(const double *log_evidence, const double *prior, int n)
{
	double *probabilities = new_array(double, n);

	for (int i = 0; i < n; i++)
	{
		if (!(log_evidence[i] < INFINITY))
			bad_argument(errmsg("log evidence %d is %s", i + 1, number_text(log_evidence[i])),
						 errhint("Each must be a number or -Infinity."));
		if (prior != NULL && !(prior[i] >= 0 && prior[i] < INFINITY))
			bad_argument(errmsg("prior %d is %s", i + 1, number_text(prior[i])),
						 errhint("Each must be a finite number from 0 up."));
		probabilities[i] = log_evidence[i] + (prior != NULL ? log(prior[i]) : 0);
	}
	if (n > 0 && normalize_logs(probabilities, n) == -INFINITY)
		bad_data(errmsg("every model has evidence or prior zero"),
				 errhint("Include a model under which the data are possible."));
	return probabilities;
}
