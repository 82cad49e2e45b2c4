/*
 * A regression in the meta of a model, or of a parallel worker's counts.
 */
#include "model/kinds/regression.h"

#include "model/stored/stored.h"

void
least_squares_store(Json *meta, const Counts *counts)
{
	const LeastSquares *squares = counts->squares;
	Json *factor = json_new_array();

	if (counts->gaps.rows > 0)
	{
		json_set(meta, "rows_left_out", json_number(counts->gaps.rows));
		json_set(meta, "gaps_in", gaps_columns(&counts->gaps, counts->schema));
	}
	if (squares == NULL)
		return;
	for (int i = 0; i < squares->n; i++)
		for (int j = i; j < squares->n; j++)
			json_append(factor, json_number(squares->factor[(size_t) i * squares->n + j]));
	json_set(meta, "factor", factor);
	json_set(meta, "shifts", json_numbers(squares->shifts + 1, squares->n - 1));
	if (squares->noise >= 0)
		json_set(meta, "log_noise", json_number(squares->log_noise));
}

static void
load_gaps(Gaps *gaps, const Json *meta)
{
	const Json *columns = meta_field(meta, "gaps_in", JSON_ARRAY, "model");

	gaps->rows = meta_number(meta, "rows_left_out", 0, 1e18, 0, "model");
	dictionary_init(&gaps->columns, CurrentMemoryContext);
	for (int i = 0; columns != NULL && i < columns->n; i++)
		if (columns->items[i]->kind == JSON_STRING)
			gaps_note(gaps, columns->items[i]->text);
}

static const double *
bounded_numbers(const Json *meta, const char *key, int64 n, double bound)
{
	const double *numbers = meta_numbers(meta, key, n, "model");

	if (numbers == NULL)
		bad_value("its meta has no \"%s\"", key);
	for (int64 i = 0; i < n; i++)
		if (fabs(numbers[i]) > bound)
			bad_value("\"%s\" in its meta is out of range", key);
	return numbers;
}

/* Adds the gaps, and the factor if the plan gathers one, from a meta to loaded counts. */
void
least_squares_load(Counts *counts, const Json *meta, const CountPlan *plan)
{
	int noise = schema_find(counts->schema, plan->noise);
	const double *packed;
	LeastSquares *squares;
	int n;

	load_gaps(&counts->gaps, meta);
	if (plan_gathers(plan) != GATHER_LEAST_SQUARES)
		return;
	if (counts->totals.rows > 0 &&
		(counts->target < 0 || noise == counts->target || (plan->noise != NULL && noise < 0)))
		bad_value("it lacks its target or its noise column");
	squares = counts->squares = least_squares_shape(counts->schema, counts->target, noise);
	n = squares->n;
	memcpy(squares->shifts + 1, bounded_numbers(meta, "shifts", n - 1, 2 * MAX_VALUE),
		   (n - 1) * sizeof(double));
	packed = bounded_numbers(meta, "factor", (int64) n * (n + 1) / 2, 2 * MAX_FACTOR);
	for (int i = 0; i < n; packed += n - i, i++)
	{
		if (packed[0] < 0 || (i == 0 && (packed[0] > 0) != (counts->totals.rows > 0)))
			bad_value("\"factor\" in its meta is not the factor of any rows");
		memcpy(squares->factor + (size_t) i * n + i, packed, (n - i) * sizeof(double));
	}
	squares->log_noise = meta_number(meta, "log_noise", -1e100, 1e100, 0, "model");
}

/* The options that the user gave the learner, without the settings that it chose itself. */
Json *
regression_given(const Model *model)
{
	Json *options = json_new_object();

	for (const OptionSpec *spec = regression_options; spec->name != NULL; spec++)
	{
		if (json_get(model->meta, spec->name) == NULL)
			bad_value("its meta has no \"%s\"", spec->name);
		if (!json_lists(json_get(model->meta, "learnt"), spec->name))
			json_add(options, spec->name, json_get(model->meta, spec->name));
	}
	options_check(options, OPTION_LISTS(regression_options));
	return options;
}

void
regression_store_layers(Model *model, const LayerMoments *moments)
{
	if (moments != NULL && moments->order > 0)
		model_add_array(model, "seconds", moments->seconds, all_seconds(moments));
	if (moments != NULL && moments->order == 4)
		model_add_array(model, "fourths", moments->fourths, all_fourths(moments));
}

static Numbers
array_or_none(const Model *model, const char *name)
{
	const Numbers *numbers = model_find_array(model, name);

	return numbers != NULL ? *numbers : (Numbers){0, NULL};
}

Counts *
regression_counts(const Model *model)
{
	CountPlan plan = count_plan(GATHER_LEAST_SQUARES, regression_given(model));
	Counts *counts = counts_of_model(model);

	if (model->totals.rows == 0)
		bad_value("it has no rows");
	least_squares_load(counts, model->meta, &plan);
	if (model->totals.design != NULL)
		layer_moments_load(counts->squares, model->totals.design, array_or_none(model, "seconds"),
						   array_or_none(model, "fourths"));
	return counts;
}

/* The model's "own" is its LeastSquares. */
static Model *
linear_load(const ModelKind *kind, const Stored *stored)
{
	Model *model = model_load_nodes(kind, stored);
	const LeastSquares *squares = regression_counts(model)->squares;

	if (squares->noise < 0)
		meta_number(model->meta, "noise_sd", 1e-150, 1e150, 1, "model");
	meta_number(model->meta, "prior_precision", 0, 1e308, 1, "model");
	model->own = squares;
	return model;
}

Regression *
regression_of(const Model *model)
{
	const LeastSquares *squares = model->own;
	Regression *regression = regression_create(model, squares, regression_given(model));
	double sd = squares->noise >= 0 ? 1 : option_number(model->meta, "noise_sd", 1);

	regression_solve(regression, option_number(model->meta, "prior_precision", 1), sd * sd);
	return regression;
}

static double
linear_parameters(const Model *model)
{
	return meta_number(model->meta, "parameters", 0, MAX_TERMS + 2, 0, "model");
}

const ModelKind linear_kind = {.name = "linear",
							   .title = "Linear regression",
							   .form = FORM_LINEAR,
							   .format = 1,
							   .conditional = true,
							   .complete_rows = true,
							   .noun = "a linear model",
							   .hint =
								   "Use bayes.coefficients, bayes.expect, bayes.predict_interval, "
								   "bayes.log_likelihood or bayes.inclusion.",
							   .load = linear_load,
							   .store = model_store_nodes,
							   .parameters = linear_parameters};
