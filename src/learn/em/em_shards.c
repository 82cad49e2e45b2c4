/*
 * A model in the middle of EM, made fit to be stored and sent to shards.
 */
#include "learn/em/em_shards.h"

#include "math/special.h"

/* Variational tables sum to less than one, and a stored table cannot; the offset makes up for it.
 */
static Json *
normalize_into_offsets(ModelNode *node)
{
	const Family *family = node->family;
	double *offsets = copy_array(double, node->offsets, family->n_configs);

	if (node->kind->sums_to_one && node_width(node) > 0)
		for (int config = 0; config < family->n_configs; config++)
		{
			offsets[config] = log(sum_of(node_block(node, config), node_width(node)));
			normalize_sum(node_block(node, config), node_width(node));
		}
	return json_numbers(offsets, family->n_configs);
}

/* A model that has not started yet gets parameters that will not be used. */
Model *
model_for_shards(const Model *model, Json *offsets)
{
	Model *copy = model_create(model->kind, model->schema, model->target, model->totals);

	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model_add(copy, model->nodes[v]->family);

		*node = *model->nodes[v];
		node->family = copy_array(Family, node->family, 1);
		if (node->params == NULL)
			node_estimate(node, model->schema);
		else
			node->params = copy_array(double, node->params, node_cells(node));
		if (node->offsets != NULL)
			json_add(offsets, model->schema->vars[v]->name, normalize_into_offsets(node));
		node->family->counts = node->family->base = NULL;
	}
	return copy;
}
