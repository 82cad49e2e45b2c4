/*
 * Listing the free parameters, and moving along them.
 */
#include "learn/em/axes.h"

#include "math/special.h"

/* A distribution's likeliest state is the one that does not move, which keeps the scales even. */
static void
add_axes(Axes *axes, const ModelNode *node, int64 start)
{
	int width = node_width(node);
	int pool = pool_size(node);

	for (int config = 0; config < node->family->n_configs; config++)
	{
		int held = node->kind->sums_to_one ? first_largest(node_block(node, config), width) : -1;

		for (int s = 0; s < width - (node->variance > 0); s++)
		{
			if (s == held || node_holds_zero(node, config, s) || (s > 0 && config % pool != 0))
				continue;
			reserve_array(CurrentMemoryContext, Axis, axes->items, axes->capacity, axes->n + 1);
			axes->items[axes->n++] =
				(Axis){node, config, s, start + (int64) config * width + s, s == 0 ? 1 : pool};
		}
	}
}

static void
add_listed_axes(Axes *axes, const ModelNode *node, int64 start)
{
	bool *is_free = new_array(bool, node_cells(node));

	node->kind->free_coordinates(node, is_free);
	for (int64 i = 0; i < node_cells(node); i++)
		if (is_free[i])
		{
			reserve_array(CurrentMemoryContext, Axis, axes->items, axes->capacity, axes->n + 1);
			axes->items[axes->n++] = (Axis){node, -1, 0, start + i, 1};
		}
	pfree(is_free);
}

bool
node_has_axes(const Model *model, const ModelNode *node)
{
	return !node->fixed && node->tied_to < 0 && !variable_is_empty(node_variable(model, node));
}

Axes
model_axes(const Model *model)
{
	Axes axes = {0};
	int64 start = 0;

	for (int i = 0; i < model->n_nodes; start += node_cells(model->nodes[i++]))
	{
		if (!node_has_axes(model, model->nodes[i]))
			continue;
		if (model->nodes[i]->kind->free_coordinates != NULL)
			add_listed_axes(&axes, model->nodes[i], start);
		else
			add_axes(&axes, model->nodes[i], start);
	}
	return axes;
}

void
axis_step(const Axis *axis, double *x, double step)
{
	const NodeKind *kind = axis->node->kind;

	for (int copy = 0; copy < axis->copies; copy++)
	{
		double *place = x + axis->first + (int64) copy * node_width(axis->node);

		*place = kind->laplace_step != NULL ? kind->laplace_step(*place, step) : *place + step;
	}
}

void
axes_slopes(const Axes *axes, const double *x, const double *gradient, double *slopes)
{
	for (int a = 0; a < axes->n; a++)
	{
		const Axis *axis = &axes->items[a];

		slopes[a] = 0;
		for (int copy = 0; copy < axis->copies; copy++)
			slopes[a] += gradient[axis->first + (int64) copy * node_width(axis->node)];
		if (axis->node->kind->laplace_slope != NULL)
			slopes[a] *= axis->node->kind->laplace_slope(x[axis->first]);
	}
}
