/*
 * A classifier's spread in its arrays; docs/storage.md gives their layout.
 */
#include "model/logit/spread.h"

#include "model/stored/stored.h"

#define MAX_MEAN 1e12
#define MAX_VARIANCE 1e24

static void
store_triangle(Model *model, const char *name, const double *square, int n)
{
	double *triangle = new_array(double, n *(n + 1) / 2);
	int at = 0;

	for (int a = 0; a < n; a++)
		for (int b = 0; b <= a; b++)
			triangle[at++] = square[a * n + b];
	model_add_array(model, name, triangle, at);
}

static double *
load_triangle(const Model *model, const char *name, int n)
{
	const double *next =
		model_array(model, name, n * (n + 1) / 2, -MAX_VARIANCE, MAX_VARIANCE).items;
	double *square = new_array(double, n *n);

	for (int a = 0; a < n; a++)
	{
		for (int b = 0; b <= a; b++)
			square[a * n + b] = square[b * n + a] = *next++;
		if (square[a * n + a] < 0)
			bad_value("its array \"%s\" holds a negative variance", name);
	}
	return square;
}

void
input_design_store(Model *model, const Slots *slots, InputDesign design)
{
	json_set(model->meta, "design_freedom", json_number(design.freedom));
	model_add_array(model, "test_design_effects", design.tests, slots->n_inputs);
	model_add_array(model, "value_design_effects", design.values, slots->n_inputs);
}

InputDesign
input_design_load(const Model *model, const Slots *slots)
{
	if (json_get(model->meta, "design_freedom") == NULL)
		return (InputDesign){INFINITY};
	return (InputDesign){
		meta_number(model->meta, "design_freedom", 0, MAX_VALUE, 0, "model"),
		model_array(model, "test_design_effects", slots->n_inputs, 0, MAX_VARIANCE).items,
		model_array(model, "value_design_effects", slots->n_inputs, 0, MAX_VARIANCE).items};
}

void
spread_store(Model *model, const Slots *slots, const Spread *spread)
{
	int64 n_means = (int64) slots->n_inputs * slots->width;
	double *leaders = new_array(double, spread->n_leaders);

	for (int i = 0; i < spread->n_leaders; i++)
		leaders[i] = spread->leaders[i];
	json_set(model->meta, "measured_rows", json_number(spread->rows));
	model_add_array(model, "alone_means", spread->alone_means, n_means);
	model_add_array(model, "credit_means", spread->credit_means, n_means);
	model_add_array(model, "alone_variances", spread->alone_variances, slots->n_inputs);
	model_add_array(model, "credit_variances", spread->credit_variances, slots->n_inputs);
	model_add_array(model, "leaders", leaders, spread->n_leaders);
	store_triangle(model, "covariance", spread->covariance, spread_size(spread));
	store_triangle(model, "within", spread->within, spread->n_leaders);
}

Spread *
spread_load(const Model *model, const Slots *slots)
{
	Spread *spread = new_object(Spread);
	int n = slots->n_inputs;
	int64 n_means = (int64) n * slots->width;
	const double *leaders = model_array(model, "leaders", Min(n, MAX_LEADERS), 0, n - 1).items;

	spread->rows = meta_number(model->meta, "measured_rows", 0, 1e80, 0, "model");
	spread->alone_means = model_array(model, "alone_means", n_means, -MAX_MEAN, MAX_MEAN).items;
	spread->credit_means = model_array(model, "credit_means", n_means, -MAX_MEAN, MAX_MEAN).items;
	spread->alone_variances = model_array(model, "alone_variances", n, 0, MAX_VARIANCE).items;
	spread->credit_variances = model_array(model, "credit_variances", n, 0, MAX_VARIANCE).items;
	spread->n_leaders = Min(n, MAX_LEADERS);
	spread->leaders = new_array(int, spread->n_leaders);
	for (int i = 0; i < spread->n_leaders; i++)
	{
		spread->leaders[i] = (int) leaders[i];
		if (i > 0 && spread->leaders[i] <= spread->leaders[i - 1])
			bad_value("its array \"leaders\" is not in order");
	}
	spread->covariance = load_triangle(model, "covariance", spread_size(spread));
	spread->within = load_triangle(model, "within", spread->n_leaders);
	return spread;
}
