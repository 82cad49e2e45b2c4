/*
 * Markov blankets, and d-separation by the Bayes ball (Shachter 1998). A model with a network for
 * each class is read as the union of them, which claims no independence that one class lacks.
 */
#include "model/separation.h"

#include "model/kinds/undirected.h"

/* The node's parents, and the target if the node belongs to one class. */
static int
node_parents(const Model *model, const ModelNode *node, int *parents)
{
	int n = node->family->n_parents;

	memcpy(parents, node->family->parents, n * sizeof(int));
	if (node->when >= 0)
		parents[n++] = model->target;
	return n;
}

bool *
markov_blanket(const Model *model, int var)
{
	bool *blanket = new_array(bool, model->schema->n);

	for (int i = 0; i < model->n_nodes; i++)
	{
		int members[MAX_PARENTS + 2];
		int n = node_parents(model, model->nodes[i], members);
		bool involved = false;

		members[n++] = model->nodes[i]->family->var;
		for (int m = 0; m < n; m++)
			involved |= members[m] == var;
		for (int m = 0; involved && m < n; m++)
			blanket[members[m]] = members[m] != var;
	}
	return blanket;
}

static bool
mark(bool *flag, bool reached)
{
	bool is_new = reached && !*flag;

	*flag |= reached;
	return is_new;
}

bool *
d_connected(const Model *model, const bool *sources, const bool *given)
{
	int n_vars = model->schema->n;
	bool *from_child = copy_array(bool, sources, n_vars);
	bool *from_parent = new_array(bool, n_vars);
	bool *connected = new_array(bool, n_vars);

	if (model->kind->undirected)
		return undirected_connected(model, sources, given);
	for (bool moved = true; moved;)
	{
		CHECK_FOR_INTERRUPTS();
		moved = false;
		for (int i = 0; i < model->n_nodes; i++)
		{
			int parents[MAX_PARENTS + 1];
			int n = node_parents(model, model->nodes[i], parents);
			int child = model->nodes[i]->family->var;

			for (int p = 0; p < n; p++)
			{
				int parent = parents[p];

				moved |= mark(&from_parent[child],
							  !given[parent] && (from_child[parent] || from_parent[parent]));
				moved |= mark(&from_child[parent],
							  given[child] ? from_parent[child] : from_child[child]);
			}
		}
	}
	for (int v = 0; v < n_vars; v++)
		connected[v] = !given[v] && (from_child[v] || from_parent[v]);
	return connected;
}
