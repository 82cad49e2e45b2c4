/*
 * Chu and Liu (1965) and Edmonds (1967), in the quadratic form of Tarjan (1977). Each group of
 * nodes takes its best edge from outside, and a cycle of such edges becomes a new group.
 */
#include "math/arborescence.h"

typedef struct Group
{
	double *gains; /* of the best edge from each node */
	int *heads;	   /* the member that each of those edges enters */
	double root_gain;
	int root; /* the member that is best left without a parent */

	int from; /* the chosen edge; -1 for none */
	int to;
	double gain;
	int within; /* the group that took it in */
	bool overruled;
} Group;

static void
choose_edge(Group *group, int index, const int *owners, int n)
{
	group->from = -1;
	group->to = group->root;
	group->gain = group->root_gain;
	for (int v = 0; v < n; v++)
		if (owners[v] != index && group->gains[v] > group->gain)
		{
			group->from = v;
			group->to = group->heads[v];
			group->gain = group->gains[v];
		}
}

/* Only the groups up to "index" have chosen. */
static bool
closes_cycle(const Group *groups, int index, const int *owners)
{
	int at = index;

	do
		at = groups[at].from >= 0 ? owners[groups[at].from] : INT_MAX;
	while (at < index);
	return at == index;
}

/* An edge into the cycle is worth its gain less that of the edge which it displaces. */
static void
contract(Group *groups, int first, int index, int *owners, int n)
{
	Group *cycle = &groups[index];
	int at = first;

	*cycle = (Group){groups[first].gains, groups[first].heads, -INFINITY};
	do
	{
		Group *member = &groups[at];

		for (int v = 0; v < n; v++)
			if (at == first || member->gains[v] - member->gain > cycle->gains[v])
			{
				cycle->gains[v] = member->gains[v] - member->gain;
				cycle->heads[v] = member->heads[v];
			}
		if (member->root_gain - member->gain > cycle->root_gain)
		{
			cycle->root_gain = member->root_gain - member->gain;
			cycle->root = member->root;
		}
		member->within = index;
		at = owners[member->from];
	} while (at != first);
	for (int v = 0; v < n; v++)
		if (groups[owners[v]].within == index)
			owners[v] = index;
}

int *
heaviest_forest(double *weights, int n)
{
	Group *groups = new_array(Group, 2 * (int64) n);
	int *heads = new_array(int, (int64) n *n);
	int *owners = new_array(int, n);
	int *parents = new_array(int, n);
	int n_groups = n;

	for (int v = 0; v < n; v++)
	{
		size_t row = (size_t) v * n;

		groups[v] = (Group){weights + row, heads + row, weights[row + v], v};
		owners[v] = v;
		for (int from = 0; from < n; from++)
			heads[row + from] = v;
	}
	for (int g = 0; g < n_groups; g++)
	{
		CHECK_FOR_INTERRUPTS();
		choose_edge(&groups[g], g, owners, n);
		if (closes_cycle(groups, g, owners))
			contract(groups, g, n_groups++, owners, n);
	}
	for (int g = n_groups - 1; g >= 0; g--)
	{
		if (groups[g].overruled)
			continue;
		parents[groups[g].to] = groups[g].from;
		for (int inner = groups[g].to; inner != g; inner = groups[inner].within)
			groups[inner].overruled = true;
	}
	pfree(heads);
	return parents;
}
