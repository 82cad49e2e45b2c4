/*
 * Greedy elimination orders. No one rule is best on every network, so each is tried (Kjaerulff
 * 1990).
 */
#include "infer/exact/elimination.h"

#include "nodes/bitmapset.h"

/* A variable with more neighbours than this would make a clique that fits no memory. */
#define HOPELESS_DEGREE 48
/* No memory holds this many cells, so an order that has reached it is finished without care. */
#define HOPELESS_CELLS 1e12

/* An order this cheap is not worth improving. */
#define CHEAP_CELLS 2000

typedef enum Rule
{
	FEWEST_NEW_EDGES,
	LIGHTEST_NEW_EDGES,
	SMALLEST_CLIQUE,
	N_RULES
} Rule;

typedef struct Graph
{
	int n;
	const int *sizes;
	Bitmapset **neighbours;
	int *degrees;
	double *costs; /* NaN when out of date */
} Graph;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the first argument is declared */
#define for_each_member(v, set) for (int v = -1; ((v) = bms_next_member(set, v)) >= 0;)

static void
link_pair(Graph *graph, int a, int b)
{
	if (a == b || bms_is_member(b, graph->neighbours[a]))
		return;
	graph->neighbours[a] = bms_add_member(graph->neighbours[a], b);
	graph->neighbours[b] = bms_add_member(graph->neighbours[b], a);
	graph->degrees[a]++;
	graph->degrees[b]++;
}

static double
clique_cells(const Graph *graph, int var)
{
	double cells = graph->sizes[var];

	for_each_member(other, graph->neighbours[var]) cells *= graph->sizes[other];
	return cells;
}

static double
cost_of(const Graph *graph, int var, Rule rule)
{
	int around[HOPELESS_DEGREE];
	int degree = 0;
	double cost = 0;

	if (graph->degrees[var] > HOPELESS_DEGREE)
		return 1e100 * graph->degrees[var];
	for_each_member(other, graph->neighbours[var]) around[degree++] = other;
	for (int i = 0; rule != SMALLEST_CLIQUE && i < degree; i++)
		for (int j = 0; j < i; j++)
			if (!bms_is_member(around[j], graph->neighbours[around[i]]))
				cost += rule == FEWEST_NEW_EDGES
							? 1
							: (double) graph->sizes[around[i]] * graph->sizes[around[j]];
	/* The size of the clique breaks ties. */
	return cost + log(clique_cells(graph, var)) / 1000;
}

static void
eliminate(Graph *graph, int var)
{
	const Bitmapset *around = graph->neighbours[var];

	for_each_member(a, around)
	{
		int before = graph->degrees[a];

		for_each_member(b, around) link_pair(graph, a, b);
		if (graph->degrees[a] > before)
			for_each_member(b, graph->neighbours[a]) graph->costs[b] = NAN;
		graph->neighbours[a] = bms_del_member(graph->neighbours[a], var);
		graph->degrees[a]--;
		graph->costs[a] = NAN;
	}
	graph->costs[var] = INFINITY;
}

static double
greedy_order(Graph *graph, Rule rule, int *order)
{
	double total = 0;

	for (int step = 0; step < graph->n; step++)
	{
		int best = 0;

		CHECK_FOR_INTERRUPTS();
		if (total > HOPELESS_CELLS)
		{
			for (int var = 0; var < graph->n; var++)
				if (!isinf(graph->costs[var]))
					order[step++] = var;
			break;
		}
		for (int var = 0; var < graph->n; var++)
		{
			if (isnan(graph->costs[var]))
				graph->costs[var] = cost_of(graph, var, rule);
			if (graph->costs[var] < graph->costs[best])
				best = var;
		}
		order[step] = best;
		total += clique_cells(graph, best);
		if (graph->degrees[best] > HOPELESS_DEGREE)
			graph->costs[best] = INFINITY;
		else
			eliminate(graph, best);
	}
	return total;
}

double
elimination_order(int n, const int *sizes, const Scope *scopes, int n_scopes, int *order)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	double least = INFINITY;

	for (Rule rule = 0; rule < N_RULES && least > CHEAP_CELLS + 8.0 * n; rule++)
	{
		Graph graph = {n, sizes, new_array(Bitmapset *, n), new_array(int, n),
					   new_array(double, n)};
		int *tried = new_array(int, n);
		double total;

		for (int var = 0; var < n; var++)
			graph.costs[var] = NAN;
		for (int s = 0; s < n_scopes; s++)
			for (int i = 0; i < scopes[s].n; i++)
				for (int j = 0; j < i; j++)
					link_pair(&graph, scopes[s].vars[i], scopes[s].vars[j]);
		total = greedy_order(&graph, rule, tried);
		if (rule == 0 || total < least)
		{
			least = total;
			memcpy(order, tried, n * sizeof(int));
		}
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return least;
}
