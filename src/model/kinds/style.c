/*
 * Finding a model's response style.
 */
#include "model/kinds/style.h"

int
model_style(const Model *model)
{
	int style = schema_find(model->schema, STYLE_NAME);

	if (model->kind != &latent_class_kind || style < 0 || model->target < 0 ||
		style == model->target || model->n_nodes != model->schema->n)
		return -1;
	return model->schema->vars[style]->hidden &&
				   model->nodes[style]->family->kind == VAR_CATEGORICAL &&
				   model->nodes[style]->family->n_parents == 0
			   ? style
			   : -1;
}

void
style_set_scores(Model *model)
{
	int style = model_style(model);

	for (int v = 0; style >= 0 && v < model->n_nodes; v++)
	{
		const ModelNode *node = model->nodes[v];

		if (node->ordinal != NULL && node_has_style(model, node, style))
			for (int j = 0; j < node->ordinal->n_points; j++)
				extremities(node)[j] = fabs(node->ordinal->scores[j]);
	}
}
