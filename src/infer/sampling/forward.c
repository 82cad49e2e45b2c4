/*
 * Ancestral sampling.
 */
#include "infer/sampling/forward.h"

Ancestry *
ancestry_create(const Model *model)
{
	Ancestry *ancestry = new_object(Ancestry);

	ancestry->model = model;
	ancestry->n_parts = model_parts(model);
	ancestry->nodes = new_array(ModelNode **, ancestry->n_parts);
	ancestry->orders = new_array(int *, ancestry->n_parts);
	for (int part = 0; part < ancestry->n_parts; part++)
	{
		ancestry->nodes[part] = model_part(model, part);
		ancestry->orders[part] = part_order(model, ancestry->nodes[part]);
	}
	return ancestry;
}

void
draw_forward(const Ancestry *ancestry, const bool *needed, Random *random, Value *row)
{
	const Model *model = ancestry->model;
	int part = 0;

	CHECK_FOR_INTERRUPTS();
	if (ancestry->n_parts > 1)
	{
		if (row[model->target].code == UNKNOWN)
			row[model->target] = node_draw(model->nodes[model->target], 0, row, random);
		part = row[model->target].code;
	}
	for (int i = 0; i < model->schema->n; i++)
	{
		int v = ancestry->orders[part][i];
		const ModelNode *node = ancestry->nodes[part][v];

		if ((needed == NULL || needed[v]) && !value_is_known(row[v], node->family->kind) &&
			!variable_is_empty(model->schema->vars[v]) && !node->covariate)
			row[v] = node_draw(node, family_config(node->family, row), row, random);
	}
}
