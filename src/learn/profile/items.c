/*
 * A likelihood is the class's probability given the row's items, over that given nothing.
 */
#include "learn/profile/items.h"

#include "math/special.h"
#include "math/vector.h"

Items *
items_create(Inference *inference)
{
	const Model *model = inference->model;
	const Schema *schema = model->schema;
	int k = schema->vars[model->target]->n_states;
	Items *items = new_object(Items);
	const double *prior;

	*items = (Items){inference, k, new_array(bool, schema->n), unknown_row(schema),
					 new_array(double, k)};
	for (int v = 0; v < schema->n; v++)
		items->is_item[v] = !schema->vars[v]->hidden && !model->nodes[v]->covariate;
	prior = infer_variable(inference, items->row, model->target);
	if (prior != NULL)
		set_equal(items->prior, prior, k);
	return items;
}

bool
items_are_answered(const Items *items, const Value *row)
{
	const Schema *schema = items->inference->model->schema;

	for (int v = 0; v < schema->n; v++)
		if (items->is_item[v] && value_is_known(row[v], schema->vars[v]->kind))
			return true;
	return false;
}

double
items_likelihoods(Items *items, const Value *row, double *likelihoods)
{
	int class = items->inference->model->target;
	const double *posterior;
	double log_likelihood;

	for (int v = 0; v < items->inference->model->schema->n; v++)
		if (items->is_item[v])
			items->row[v] = row[v];
	log_likelihood =
		infer(items->inference, &(Question){.row = items->row, .n_wanted = 1, .wanted = &class});
	if (!(log_likelihood > -INFINITY))
		return -INFINITY;
	posterior = inferred_marginal(items->inference, class);
	for (int c = 0; c < items->k; c++)
		likelihoods[c] = items->prior[c] > 1e-300 ? posterior[c] / items->prior[c] : 0;
	if (!(sum_of(likelihoods, items->k) > 0))
		return -INFINITY;
	scale_by(likelihoods, 1 / sum_of(likelihoods, items->k), items->k);
	return log_likelihood;
}
