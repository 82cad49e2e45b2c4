/*
 * Nodes whose parameters are fixed, or shared with another node.
 */
#include "model/model.h"

#include "model/nodes/ordinal.h"

bool
nodes_are_alike(const ModelNode *a, const ModelNode *b)
{
	bool alike = a->kind == b->kind && a->family->kind == b->family->kind &&
				 a->family->width == b->family->width && a->family->n_given == b->family->n_given &&
				 a->pooled == b->pooled && nodes_share_scale(a, b);

	for (int p = 0; alike && p < a->family->n_given; p++)
		alike = a->family->sizes[p] == b->family->sizes[p];
	return alike;
}

/*
 * False if the node has no parameters of its own to fit. Otherwise "view" becomes the node, with
 * the counts of all that are tied to it.
 */
bool
free_node(const Model *model, int index, ModelNode *view)
{
	const ModelNode *node = model->nodes[index];

	if (node->fixed || node->tied_to >= 0)
		return false;
	*view = *node;
	if (node->n_tied == 0)
		return true;
	view->family = copy_array(Family, node->family, 1);
	family_allocate(view->family, model->schema, false);
	for (int i = 0; i < model->n_nodes; i++)
		if (i == index || model->nodes[i]->tied_to == index)
			family_add(view->family, model->nodes[i]->family, NULL, 1);
	return true;
}

/* Optional: frees a view's counts early. */
void
release_view(const Model *model, int index, const ModelNode *view)
{
	if (view->family == model->nodes[index]->family)
		return;
	pfree(view->family->counts);
	pfree(view->family);
}

void
model_copy_ties(Model *model)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		if (node->tied_to < 0)
			continue;
		memcpy(node->params, model->nodes[node->tied_to]->params,
			   node_cells(node) * sizeof(double));
		if (node->offsets != NULL)
			memcpy(node->offsets, model->nodes[node->tied_to]->offsets,
				   node->family->n_configs * sizeof(double));
	}
}

/* Refits every free node, which must already have room for its parameters. */
void
model_update(Model *model, void (*fit)(ModelNode *node, const Schema *schema))
{
	ModelNode view;

	for (int i = 0; i < model->n_nodes; i++)
		if (free_node(model, i, &view))
			fit(&view, model->schema);
	model_copy_ties(model);
}

double
model_log_prior(const Model *model)
{
	double sum = 0;

	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];

		if (!node->fixed && node->tied_to < 0 && node->alpha > 0 && node->kind->log_prior != NULL)
			sum += node->kind->log_prior(node);
	}
	return sum;
}
