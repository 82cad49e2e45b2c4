/*
 * Building and walking trees.
 */
#include "model/logit/forest.h"

#include "math/vector.h"

Forest *
forest_create(int width)
{
	Forest *forest = new_object(Forest);

	forest->width = width;
	return forest;
}

static int
add_leaf(Forest *forest)
{
	int node = forest->n_nodes++;

	reserve_array(CurrentMemoryContext, TreeNode, forest->nodes, forest->capacities[0], node + 1);
	reserve_array(CurrentMemoryContext, double, forest->values, forest->capacities[1],
				  (int64) (node + 1) * forest->width);
	forest->nodes[node] = (TreeNode){{-1}};
	set_zero(node_values(forest, node), forest->width);
	return node;
}

int
forest_add_root(Forest *forest)
{
	reserve_array(CurrentMemoryContext, int, forest->roots, forest->capacities[2],
				  forest->n_trees + 1);
	return forest->roots[forest->n_trees++] = add_leaf(forest);
}

int
forest_add_children(Forest *forest, int parent, const Split *split, double share)
{
	int first = add_leaf(forest);

	add_leaf(forest);
	forest->nodes[parent] = (TreeNode){*split, first, share};
	return first;
}

void
forest_graft(Forest *forest, int leaf, const Forest *tree)
{
	int offset = forest->n_nodes - 1;

	for (int i = 0; i < tree->n_nodes; i++)
	{
		int node = i == 0 ? leaf : add_leaf(forest);

		forest->nodes[node] = tree->nodes[i];
		if (tree->nodes[i].split.input >= 0)
			forest->nodes[node].children += offset;
		set_equal(node_values(forest, node), node_values(tree, i), forest->width);
	}
}

void
forest_keep(Forest *forest, int n_trees)
{
	if (n_trees < forest->n_trees)
	{
		forest->n_nodes = forest->roots[n_trees];
		forest->n_trees = n_trees;
	}
}

void
forest_average(Forest *forest)
{
	for (int i = forest->n_nodes - 1; i >= 0; i--)
	{
		const TreeNode *node = &forest->nodes[i];

		if (node->split.input < 0)
			continue;
		set_zero(node_values(forest, i), forest->width);
		add_scaled(node_values(forest, i), node_values(forest, node->children), 1 - node->share,
				   forest->width);
		add_scaled(node_values(forest, i), node_values(forest, node->children + 1), node->share,
				   forest->width);
	}
}

void
forest_add_scores(const Forest *forest, const uint8 *places, double *scores)
{
	for (int tree = 0; tree < forest->n_trees; tree++)
	{
		const TreeNode *node = &forest->nodes[forest->roots[tree]];

		while (node->split.input >= 0)
			node =
				&forest
					 ->nodes[node->children + split_side(&node->split, places[node->split.input])];
		add_scaled(scores, node_values(forest, (int) (node - forest->nodes)), 1, forest->width);
	}
}

static void
credit_below(const Forest *forest, int at, double reach, const uint8 *places, double *credits)
{
	for (const TreeNode *node; (node = &forest->nodes[at])->split.input >= 0;)
	{
		int place = places[node->split.input];
		double *credit = credits + (size_t) node->split.input * forest->width;

		if (place == NO_PLACE)
		{
			credit_below(forest, node->children + 1, reach * node->share, places, credits);
			reach *= 1 - node->share;
			at = node->children;
			continue;
		}
		add_scaled(credit, node_values(forest, at), -reach, forest->width);
		at = node->children + split_side(&node->split, place);
		add_scaled(credit, node_values(forest, at), reach, forest->width);
	}
}

void
forest_add_credits(const Forest *forest, const uint8 *places, double *credits)
{
	for (int tree = 0; tree < forest->n_trees; tree++)
		credit_below(forest, forest->roots[tree], 1, places, credits);
}
