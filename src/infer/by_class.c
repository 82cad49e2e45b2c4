/*
 * Averaging an item's table over its other parents, as they are distributed in each class.
 */
#include "infer/by_class.h"

#include "infer/inference.h"
#include "math/vector.h"
#include "model/nodes/estimates.h"

static bool
has_other_parents(const Model *model, const Family *family)
{
	return family->kind == VAR_CATEGORICAL && family->n_given > 1 &&
		   family->given[0] == model->target;
}

/* Its counts are the class's answers, shared out by its probabilities. */
static ModelNode *
node_by_class(const Model *model, Inference *inference, int var)
{
	const Family *old = model->nodes[var]->family;
	const Json *errors = json_get(model->nodes[var]->meta, BY_CLASS);
	Family *family = family_shape(model->schema, var, &model->target, 1);
	ModelNode *node = new_object(ModelNode);
	Value *row = unknown_row(model->schema);
	int each = old->n_configs / family->n_configs;

	*node = node_of_family(family);
	node->params = new_array(double, node_cells(node));
	node->meta =
		errors != NULL && errors->kind == JSON_OBJECT ? json_copy(errors) : json_new_object();
	if (old->counts != NULL)
		family_allocate(family, model->schema, old->base != NULL);
	for (int c = 0; c < family->n_configs; c++)
	{
		const double *shares;

		CHECK_FOR_INTERRUPTS();
		row[model->target].code = c;
		if ((shares = infer_variable(inference, row, var)) == NULL)
			continue;
		set_equal(node_block(node, c), shares, family->width);
		for (int config = c * each; old->counts != NULL && config < (c + 1) * each; config++)
		{
			add_scaled(family_block(family, c), shares, family_weight(old, config), family->width);
			if (old->base != NULL)
				family->base[c] += old->base[config];
		}
	}
	return node;
}

const Model *
model_by_class(const Model *model)
{
	Inference *inference = NULL;
	Model *averaged = NULL;

	if (model->kind != &latent_class_kind || model->n_nodes != model->schema->n)
		return model;
	for (int v = 0; v < model->n_nodes; v++)
	{
		if (!has_other_parents(model, model->nodes[v]->family))
			continue;
		if (averaged == NULL)
		{
			inference = inference_create(model);
			averaged = copy_array(Model, model, 1);
			averaged->nodes = copy_array(ModelNode *, model->nodes, model->n_nodes);
		}
		averaged->nodes[v] = node_by_class(model, inference, v);
	}
	return averaged != NULL ? averaged : model;
}
