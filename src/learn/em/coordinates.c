/*
 * Unconstrained coordinates for the nodes of a directed model.
 *
 * Each kind of node defines its own. They lie end to end, in the order of the nodes. Fixed nodes do
 * not move.
 */
#include "learn/em/climb.h"

static void
read_nodes(const EmTask *task, double *x)
{
	const Model *model = task->model;

	for (int i = 0; i < model->n_nodes; x += node_cells(model->nodes[i++]))
		model->nodes[i]->kind->to_coordinates(model->nodes[i], model->schema, x);
}

static void
write_nodes(EmTask *task, const double *x)
{
	Model *model = task->model;

	for (int i = 0; i < model->n_nodes; x += node_cells(model->nodes[i++]))
	{
		ModelNode *node = model->nodes[i];

		if (!node->fixed && !variable_is_empty(node_variable(model, node)))
			node->kind->from_coordinates(node, model->schema, x);
	}
	model_copy_ties(model);
}

/* A tied node follows its leader, which takes the gradient of them all. */
static void
nodes_gradient(const EmTask *task, const double *x, double *gradient)
{
	const Model *model = task->model;

	for (int i = 0; i < model->n_nodes; i++)
	{
		int64 cells = node_cells(model->nodes[i]);
		ModelNode view;

		memset(gradient, 0, cells * sizeof(double));
		if (free_node(model, i, &view))
		{
			view.kind->gradient(&view, model->schema, x, gradient);
			release_view(model, i, &view);
		}
		x += cells;
		gradient += cells;
	}
}

const Coordinates node_coordinates = {read_nodes, write_nodes, nodes_gradient};
