/*
 * The kind of model that bayes.logistic learns; docs/storage.md gives its stored form.
 */
#include "model/kinds/logistic.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/stored/stored.h"

#define MAX_COVARIANCE 1e280

const OptionSpec logistic_options[] = {
	COEFFICIENT_OPTIONS, {"ordinal", OPTION_BOOL, "true"}, {NULL}};

Predictors *
logistic_predictors(const Model *model, const Json *settings)
{
	return predictors_create(model->schema, model->target,
							 spec_bool(settings, logistic_options, "intercept"),
							 spec_bool(settings, logistic_options, "ordinal"));
}

static void
store_symmetric(Model *model, const char *name, const double *matrix, int64 n)
{
	double *packed = new_array(double, n *(n + 1) / 2);

	model_add_array(model, name, packed, n * (n + 1) / 2);
	for (int64 i = 0; i < n; packed += n - i, i++)
		set_equal(packed, matrix + i * n + i, n - i);
}

static const double *
load_symmetric(const Model *model, const char *name, int64 n)
{
	const double *packed =
		model_array(model, name, n * (n + 1) / 2, -MAX_COVARIANCE, MAX_COVARIANCE).items;
	double *matrix = new_array(double, n *n);

	for (int64 i = 0; i < n; i++)
	{
		if (*packed < 0)
			bad_value("its array \"%s\" has a negative variance", name);
		for (int64 j = i; j < n; j++)
			matrix[i * n + j] = matrix[j * n + i] = *packed++;
	}
	return matrix;
}

void
logistic_store(Model *model, const Logistic *logistic)
{
	const Predictors *predictors = logistic->predictors;

	logit_store(model, &logistic->logit);
	model_add_array(model, "thresholds",
					copy_array(double, logistic->logit.thresholds, predictors->n_thresholds),
					predictors->n_thresholds);
	model_add_array(model, "bases", logistic->bases, predictors->slots->n);
	store_symmetric(model, "posterior", logistic->covariance, predictors->size);
	store_symmetric(model, "design", logistic->design, predictors->n_columns);
	model_add_array(model, "class_covariances", logistic->class_covariances,
					(int64) predictors->n_columns * predictors->slots->n_classes);
	if (logistic->design_effects == NULL)
		return;
	model_add_array(model, "design_effects", logistic->design_effects,
					predictors->slots->n_inputs + 1);
	json_set(model->meta, "degrees_of_freedom", json_number(logistic->freedom));
}

static const Slots *
stored_slots(const Model *model)
{
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		if (var->margin == NULL || !(sum_of(var->margin, Max(var->n_states, 1)) > 0))
			bad_value("\"%s\" does not have the counts of its rows", var->name);
	}
	if (model->schema->vars[model->target]->n_states < 2)
		bad_value("its target has only one state");
	for (const OptionSpec *spec = logistic_options; spec->name != NULL; spec++)
		if (meta_field(model->meta, spec->name,
					   spec->forms == OPTION_BOOL ? JSON_BOOL : JSON_NUMBER, "model") == NULL)
			bad_value("its meta has no \"%s\"", spec->name);
	return logistic_predictors(model, model->meta)->slots;
}

/* The stored effects are the parameters, with zeros for gaps and references, which are not read. */
static const double *
stored_parameters(const Logistic *logistic, const double *thresholds)
{
	const Predictors *predictors = logistic->predictors;
	const Logit *logit = &logistic->logit;
	double *parameters = new_array(double, predictors->size);

	if (logit->forest->n_trees > 0)
		bad_value("a logistic model has no trees");
	for (int slot = 0; slot < logit->slots->n; slot++)
		if (predictors->columns[slot] >= 0)
			set_equal(parameters + slot_parameter(predictors, slot),
					  slot_effects(logit, slot + 1) - predictors->n_scores, predictors->n_scores);
	for (int t = 0; t < predictors->n_thresholds; t++)
	{
		if (t > 0 && thresholds[t] <= thresholds[t - 1])
			bad_value("its thresholds do not increase");
		parameters[first_threshold(predictors) + t] = thresholds[t];
	}
	return parameters;
}

static void
centre_logit(Logistic *logistic)
{
	const Predictors *predictors = logistic->predictors;
	Logit *logit = &logistic->logit;
	const Slots *slots = logit->slots;
	double *mean = new_array(double, slots->width);

	logit->effects = new_array(double, (int64) slots->n * slots->width);
	predictors_effects(predictors, logistic->parameters, logit->effects);
	for (Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
	{
		int gap = input->first + input_gap(input);

		set_zero(mean, slots->width);
		for (int slot = input->first; slot < gap; slot++)
			add_scaled(mean, slot_effects(logit, slot), predictors->means[slot], slots->width);
		add_scaled(logit->effects, mean, 1, slots->width);
		if (input->kind == INPUT_LINE)
			input->centre = predictors->schema->vars[input->var]->margin[1];
		for (int slot = input->first; input->kind != INPUT_LINE && slot < gap; slot++)
			add_scaled(slot_effects(logit, slot), mean, -1, slots->width);
	}
}

static Model *
logistic_load(const ModelKind *kind, const Stored *stored)
{
	Model *model = model_load_nodes(kind, stored);
	Logistic *logistic = new_object(Logistic);
	const Predictors *predictors;
	Numbers thresholds;

	logistic->logit = *logit_load(model, stored_slots);
	predictors = logistic->predictors = logistic_predictors(model, model->meta);
	thresholds =
		model_array(model, "thresholds", predictors->n_thresholds, -MAX_EFFECT, MAX_EFFECT);
	logistic->logit.thresholds = thresholds.n > 0 ? thresholds.items : NULL;
	logistic->covariance = load_symmetric(model, "posterior", predictors->size);
	logistic->design = load_symmetric(model, "design", predictors->n_columns);
	logistic->class_covariances =
		model_array(model, "class_covariances",
					(int64) predictors->n_columns * predictors->slots->n_classes, -MAX_COVARIANCE,
					MAX_COVARIANCE)
			.items;
	logistic->bases = model_array(model, "bases", predictors->slots->n, 0, 1e80).items;
	logistic->freedom = meta_number(model->meta, "degrees_of_freedom", 0, 1e100, INFINITY, "model");
	if (isfinite(logistic->freedom))
		logistic->design_effects =
			model_array(model, "design_effects", predictors->slots->n_inputs + 1, 0, 1e100).items;
	logistic->parameters = stored_parameters(logistic, thresholds.items);
	centre_logit(logistic);
	model->own = logistic;
	return model;
}

/* The columns whose sum varies as a slot does, and the sign of that: a reference is one less the
 * rest. */
static double
slot_columns(const Predictors *predictors, int slot, int *first, int *end)
{
	const Input *input = predictors->slots->inputs;

	*first = Max(predictors->columns[slot], 0);
	*end = predictors->columns[slot] + 1;
	if (predictors->columns[slot] >= 0 || slot == 0)
		return 1;
	while (slot >= input->first + input->size)
		input++;
	if (slot < input->first + input_gap(input) && input->size > 2)
	{
		*first = predictors->columns[input->first + (slot == input->first)];
		*end = *first + input->size - 2;
	}
	return -1;
}

double
logistic_slot_covariance(const Logistic *logistic, int a, int b)
{
	int first[2];
	int end[2];
	double sign = slot_columns(logistic->predictors, a, &first[0], &end[0]) *
				  slot_columns(logistic->predictors, b, &first[1], &end[1]);
	double sum = 0;

	for (int i = first[0]; i < end[0]; i++)
		sum += sum_of(logistic->design + (size_t) i * logistic->predictors->n_columns + first[1],
					  end[1] - first[1]);
	return sign * sum;
}

Normal
logistic_contrast(const Logistic *logistic, const double *weights)
{
	int n = logistic->predictors->size;
	Normal sum = {dot(weights, logistic->parameters, n), 0};

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < n; i++)
		if (weights[i] != 0)
			sum.variance += weights[i] * dot(weights, logistic->covariance + (size_t) i * n, n);
	sum.variance = logistic->freedom >= 1 ? fmax(sum.variance, 0) : NAN;
	return sum;
}

double
logistic_reach(const Logistic *logistic, double level)
{
	return logistic->freedom >= 1 ? student_upper_quantile((1 - level) / 2, logistic->freedom)
								  : NAN;
}

static double
logistic_parameters(const Model *model)
{
	return meta_number(model->meta, "parameters", 0, MAX_LOGISTIC_PARAMETERS, 0, "model");
}

const ModelKind logistic_kind = {
	.name = "logistic",
	.title = "Logistic regression",
	.form = FORM_LOGIT,
	.format = FORMAT_WITH_ARRAYS,
	.conditional = true,
	.complete_rows = true,
	.noun = "a logistic model",
	.hint = "It models only its target. Use bayes.coefficients, bayes.effects, bayes.predict_proba "
			"or bayes.explain.",
	.load = logistic_load,
	.store = model_store_nodes,
	.parameters = logistic_parameters};
