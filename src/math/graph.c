/*
 * Topological order.
 */
#include "math/graph.h"

#include "lib/stringinfo.h"

enum
{
	UNSEEN,
	ON_PATH,
	PLACED
};

/* The path runs from child to parent, and its last vertex has "closing" as a parent. */
static void
report_cycle(const int *path, int depth, int closing, const char *const *names)
{
	StringInfoData cycle;

	initStringInfo(&cycle);
	appendStringInfo(&cycle, "\"%s\"", clipped(names[closing]));
	do
		appendStringInfo(&cycle, " -> \"%s\"", clipped(names[path[--depth]]));
	while (path[depth] != closing);
	bad_argument(errmsg("the structure has a cycle through \"%s\"", clipped(names[closing])),
				 errdetail("The cycle is %s.", cycle.data),
				 errhint("Remove or reverse one of these edges."));
}

int *
graph_order(const Parents *parents, int n, const char *const *names)
{
	int *order = new_array(int, n);
	int *path = new_array(int, n);
	int *visited = new_array(int, n);
	char *mark = new_array(char, n);
	int placed = 0;

	for (int start = 0; start < n; start++)
	{
		int depth = 0;

		CHECK_FOR_INTERRUPTS();
		if (mark[start] == UNSEEN)
			path[depth++] = start;
		while (depth > 0)
		{
			int vertex = path[depth - 1];
			int parent;

			mark[vertex] = ON_PATH;
			if (visited[vertex] == parents[vertex].n)
			{
				mark[vertex] = PLACED;
				order[placed++] = vertex;
				depth--;
				continue;
			}
			parent = parents[vertex].list[visited[vertex]++];
			if (mark[parent] == ON_PATH)
				report_cycle(path, depth, parent, names);
			if (mark[parent] == UNSEEN)
				path[depth++] = parent;
		}
	}
	pfree(path);
	pfree(visited);
	pfree(mark);
	return order;
}
