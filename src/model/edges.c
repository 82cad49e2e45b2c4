/*
 * Edges and their weights.
 */
#include "model/edges.h"

#include "model/stored/stored.h"
#include "model/kinds/undirected.h"

typedef struct EdgeList
{
	int n;
	int64 capacity;
	Edge *edges;
} EdgeList;

/* A table written by hand has no counts, so every configuration is given one row. */
static Family *
counts_or_table(const ModelNode *node)
{
	Family *family = copy_array(Family, node->family, 1);

	if (family->counts == NULL && node->kind->factor == FACTOR_TABLE)
		family->counts = node->params;
	return family;
}

static double
edge_weight(const Model *model, const ModelNode *node, int parent)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Family *family = counts_or_table(node);
	double weight = NAN;

	if (family->counts != NULL)
		weight = family_information(family, model->schema, parent, node->pooled);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return weight;
}

/* NULL unless the structure was bootstrapped. */
static const double *
node_strengths(const Model *model, const ModelNode *node)
{
	const char *name = node_variable(model, node)->name;
	const double *strengths = meta_numbers(node->meta, "strengths", node->family->n_parents, name);

	for (int p = 0; strengths != NULL && p < node->family->n_parents; p++)
		if (!(strengths[p] >= 0 && strengths[p] <= 1))
			bad_value("the strengths of \"%s\" are not between 0 and 1", name);
	return strengths;
}

/* Adds to the edge's weight if the list has it already, at "from" or later. */
static void
add_edge(EdgeList *list, int from, Edge edge)
{
	for (int i = from; i < list->n; i++)
		if (list->edges[i].parent == edge.parent)
		{
			list->edges[i].weight += edge.weight;
			return;
		}
	reserve_array(CurrentMemoryContext, Edge, list->edges, list->capacity, list->n + 1);
	list->edges[list->n++] = edge;
}

Edge *
model_edges(const Model *model, int part, int *n)
{
	int n_parts = model_parts(model);
	ModelNode ***parts = new_array(ModelNode **, n_parts);
	EdgeList list = {0};

	if (model->kind->undirected)
		return undirected_edges(model, n);
	for (int c = 0; c < n_parts; c++)
		parts[c] = part < 0 || part == c ? model_part(model, c) : NULL;
	for (int v = 0; v < model->schema->n; v++)
	{
		int first = list.n;

		for (int c = 0; c < n_parts; c++)
		{
			const ModelNode *node = parts[c] != NULL ? parts[c][v] : NULL;
			double share = part < 0 && n_parts > 1 ? model->nodes[model->target]->params[c] : 1;
			const double *strengths;

			CHECK_FOR_INTERRUPTS();
			if (node == NULL)
				continue;
			strengths = node_strengths(model, node);
			/*
			 * With a network for each class, the class picks the parents too, so its edge has no
			 * weight.
			 */
			if (node->when >= 0)
				add_edge(&list, first, (Edge){model->target, v, NAN});
			for (int p = 0; p < node->family->n_parents; p++)
			{
				int parent = node->family->parents[p];
				double weight = strengths != NULL ? strengths[p] : edge_weight(model, node, parent);

				add_edge(&list, first, (Edge){parent, v, share * weight});
			}
		}
	}
	for (int v = 0; model->membership != NULL && v < model->n_nodes; v++)
		if (model->nodes[v]->covariate)
			add_edge(&list, list.n, (Edge){v, model->target, NAN});
	*n = list.n;
	return list.edges;
}
