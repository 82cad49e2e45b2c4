/*
 * Reading the sampling errors that EM has recorded. A value may have been edited by hand, so
 * whatever is not a number in its place counts as unknown.
 */
#include "model/nodes/estimates.h"

#include "base/culprits.h"
#include "math/vector.h"
#include "model/kinds/style.h"

const char *const error_source_names[N_ERROR_SOURCES] = {
	"counts",	   "information", "sandwich",  "declined", "approximate",
	"unconverged", "sharded",	  "too_large", "slow",	   "stepped"};

static const struct
{
	const char *detail;
	const char *hint;
} reasons[N_ERROR_SOURCES] = {
	[ERRORS_DECLINED] = {"It was learnt with \"intervals\": false.",
						 "Learn it again without that option."},
	[ERRORS_APPROXIMATE] = {"Hard EM and mean field do not find the peak of the likelihood.",
							"Learn it again without options \"method\" and \"e_step\"."},
	[ERRORS_UNCONVERGED] = {"The fit had not converged.", "Raise option \"max_iterations\"."},
	[ERRORS_SHARDED] =
		{"Sampling weights and designs need single rows, which stay on their shards.",
		 "Learn it from the rows in one place."},
	[ERRORS_TOO_LARGE] = {"It has too many parameters for their covariance to be found.",
						  "Use fewer columns, states or classes, or raise bayes.max_memory."},
	[ERRORS_SLOW] = {"Finding them would have taken longer than the fit.",
					 "Learn it again with \"intervals\": true."},
	[ERRORS_STEPPED] = {"It came from bayes.maximize, which does not see the rows.",
						"Give it to bayes.em or bayes.latent_class as option \"init\"."}};

static bool
is_item(const Model *model, const ModelNode *node)
{
	return has_latent_classes(model) && node->family->n_given == 1 &&
		   node->family->given[0] == model->target;
}

/* Each item's Gaussian parents come before it. "means" is a row. */
static void
fill_class_means(const Model *model, int class, int last, Value *means)
{
	for (int v = 0; v <= last; v++)
		if (is_item(model, model->nodes[v]) && !model->nodes[v]->kind->has_probabilities)
			means[v].number = node_mean(model->nodes[v], class, means);
}

double
class_mean(const Model *model, int var, int class)
{
	Value *means = new_array(Value, model->schema->n);
	double mean;

	fill_class_means(model, class, var, means);
	mean = means[var].number;
	pfree(means);
	return mean;
}

void
model_estimates(const Model *model, double *estimates)
{
	for (int i = 0; i < model->n_nodes; estimates += node_estimates(model->nodes[i++]))
	{
		const ModelNode *node = model->nodes[i];

		if (node->kind->has_probabilities)
			set_equal(estimates, node->params, node_cells(node));
		else
			for (int config = 0; config < node->family->n_configs; config++)
				estimates[config] = node->family->n_inputs > 0 && is_item(model, node)
										? class_mean(model, i, config)
										: node_mean(node, config, NULL);
	}
}

bool
is_class_or_item(const Model *model, const ModelNode *node)
{
	const Family *family = node->family;

	return is_item(model, node) || family->var == model_style(model) ||
		   (has_latent_classes(model) && family->var == model->target &&
			family->kind == VAR_CATEGORICAL && family->n_parents == 0);
}

bool
keeps_covariances(const Model *model, const ModelNode *node)
{
	return is_class_or_item(model, node) && node->family->kind != VAR_WORDS &&
		   node_estimates(node) <= MOST_COVARIED;
}

static ErrorSource
error_source(const Model *model)
{
	for (int source = 0; source < N_ERROR_SOURCES; source++)
		if (option_is(model->meta, "intervals", error_source_names[source]))
			return source;
	return ERRORS_COUNTS;
}

bool
counts_are_expected(const Model *model, const ModelNode *node)
{
	return json_get(node->meta, "variances") != NULL || error_source(model) != ERRORS_COUNTS;
}

static double
number_at(const Json *array, int64 index)
{
	return array != NULL && array->kind == JSON_ARRAY && index < array->n &&
				   array->items[index]->kind == JSON_NUMBER && isfinite(array->items[index]->number)
			   ? array->items[index]->number
			   : NAN;
}

double
estimate_variance(const ModelNode *node, int64 estimate)
{
	double variance = number_at(json_get(node->meta, "variances"), estimate);

	return variance >= 0 ? variance : NAN;
}

double
estimate_covariance(const ModelNode *node, int64 a, int64 b)
{
	if (a < node_estimates(node) && isnan(estimate_variance(node, a)))
		return NAN;
	if (b < node_estimates(node) && isnan(estimate_variance(node, b)))
		return NAN;
	if (a == b && a < node_estimates(node))
		return estimate_variance(node, a);
	return number_at(json_get(node->meta, "covariances"),
					 Max(a, b) * (Max(a, b) + 1) / 2 + Min(a, b));
}

double
errors_freedom(const Model *model)
{
	const Json *freedom = json_get(model->meta, "freedom");

	return freedom != NULL && freedom->kind == JSON_NUMBER ? freedom->number : INFINITY;
}

void
forget_errors(Model *model)
{
	json_set(model->meta, "intervals", json_string(error_source_names[ERRORS_STEPPED]));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Json *old = model->nodes[i]->meta;

		model->nodes[i]->meta = json_new_object();
		for (int k = 0; old != NULL && k < old->n; k++)
			if (strcmp(old->keys[k], "variances") != 0 &&
				strcmp(old->keys[k], "covariances") != 0 && strcmp(old->keys[k], BY_CLASS) != 0)
				json_add(model->nodes[i]->meta, old->keys[k], old->items[k]);
	}
}

static bool
is_unidentified(const ModelNode *node)
{
	for (int64 e = 0; json_get(node->meta, "variances") != NULL && e < node_estimates(node); e++)
		if (isnan(estimate_variance(node, e)) &&
			family_weight(node->family, (int) (e / block_estimates(node))) > 0)
			return true;
	return false;
}

bool
errors_are_outdated(const Model *model)
{
	return json_get(model->meta, "iterations") != NULL && !model->kind->undirected &&
		   model->kind != &rake_kind && json_get(model->meta, "intervals") == NULL;
}

const char *
why_no_errors(const Model *model)
{
	return reasons[error_source(model)].detail;
}

void
notice_missing_errors(const Model *model)
{
	Culprits unidentified = {0};

	if (why_no_errors(model) != NULL)
		ereport(NOTICE, errmsg("the model has no intervals"), errdetail("%s", why_no_errors(model)),
				errhint("%s", reasons[error_source(model)].hint));
	else if (errors_are_outdated(model))
		ereport(
			NOTICE,
			errmsg("the intervals treat expected counts as observed, so they may be too narrow"),
			errdetail("The model was learnt by version 1.0."), errhint("Learn it again."));
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->family->counts != NULL && is_unidentified(model->nodes[i]))
			culprits_add(&unidentified, node_variable(model, model->nodes[i])->name);
	if (unidentified.n > 0)
		ereport(NOTICE,
				errmsg("some estimates of %s have no interval", culprits_text(&unidentified)),
				errdetail("Other values fit the data as well."),
				errhint("Use fewer classes, hidden states or parents, or more columns."));
}
