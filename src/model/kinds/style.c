/*
 * Finding a model's response style, and averaging it out.
 */
#include "model/kinds/style.h"

#include "math/vector.h"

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

static ModelNode *
node_over_styles(const Model *model, const ModelNode *node, const ModelNode *styles)
{
	const Family *family = node->family;
	const Json *errors = json_get(node->meta, OVER_STYLES);
	ModelNode *averaged = copy_array(ModelNode, node, 1);
	int n_styles = node_width(styles);

	averaged->family = family->counts != NULL
						   ? family_without(family, model->schema, styles->family->var)
						   : family_shape(model->schema, family->var, &model->target, 1);
	if (family->base != NULL)
		averaged->family->base = new_array(double, averaged->family->n_configs);
	averaged->params = new_array(double, node_cells(averaged));
	averaged->meta =
		errors != NULL && errors->kind == JSON_OBJECT ? json_copy(errors) : json_new_object();
	averaged->zeros = NULL;
	averaged->density = NULL;
	for (int config = 0; config < family->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		add_scaled(node_block(averaged, config / n_styles), node_block(node, config),
				   styles->params[config % n_styles], node_width(node));
		if (family->base != NULL)
			averaged->family->base[config / n_styles] += family->base[config];
	}
	return averaged;
}

const Model *
model_over_styles(const Model *model)
{
	int style = model_style(model);
	Model *averaged;

	if (style < 0)
		return model;
	averaged = copy_array(Model, model, 1);
	averaged->nodes = copy_array(ModelNode *, model->nodes, model->n_nodes);
	for (int v = 0; v < model->n_nodes; v++)
		if (node_has_style(model, model->nodes[v], style) && model->nodes[v]->family->n_given == 2)
			averaged->nodes[v] = node_over_styles(model, model->nodes[v], model->nodes[style]);
	return averaged;
}
