/*
 * Which edges a search may use, and which it must.
 */
#include "learn/search/search.h"

#include "math/graph.h"

/* The matrices of the constraints, the gains and the graphs that are kept. */
#define BYTES_FOR_A_PAIR 20

static void
check_lists(const Json *options, const char *name, bool pairs)
{
	const Json *lists = json_get(options, name);

	for (int i = 0; lists != NULL && i < lists->n; i++)
	{
		const Json *list = lists->items[i];
		bool valid = list->kind == JSON_ARRAY && (!pairs || list->n == 2);

		for (int j = 0; valid && j < list->n; j++)
			valid = list->items[j]->kind == JSON_STRING;
		if (!valid)
			bad_argument(errmsg("each item of option \"%s\" must be %s", name,
								pairs ? "a parent and a child" : "an array of names"),
						 errhint("Write it as \"%s\": [[\"a\", \"b\"], [\"c\", \"d\"]].", name));
	}
}

void
constraints_check(const Json *options)
{
	check_lists(options, "require", true);
	check_lists(options, "forbid", true);
	check_lists(options, "tiers", false);
}

/* Lists a child's parents in order of variable, and returns their number. */
int
graph_parents(const bool *graph, int n, int child, int *parents)
{
	int n_parents = 0;

	for (int v = 0; v < n; v++)
		if (graph[EDGE(n, v, child)])
			parents[n_parents++] = v;
	return n_parents;
}

/* Each variable's tier, numbered from 1; 0 for a variable in no tier. */
static int *
read_tiers(const Schema *schema, const Json *lists)
{
	int *tiers = new_array(int, schema->n);

	for (int i = 0; lists != NULL && i < lists->n; i++)
		for (int j = 0; j < lists->items[i]->n; j++)
		{
			int v = schema_require(schema, lists->items[i]->items[j]->text, "option \"tiers\"");

			if (tiers[v] > 0)
				bad_argument(
					errmsg("\"%s\" is listed twice in option \"tiers\"", schema->vars[v]->name),
					errhint("Put each column in one tier."));
			tiers[v] = i + 1;
		}
	return tiers;
}

static void
set_edges(bool *graph, const Schema *schema, const Json *options, const char *name, bool value)
{
	const Json *pairs = json_get(options, name);
	const char *where = psprintf("option \"%s\"", name);

	for (int i = 0; pairs != NULL && i < pairs->n; i++)
	{
		int parent = schema_require(schema, pairs->items[i]->items[0]->text, where);
		int child = schema_require(schema, pairs->items[i]->items[1]->text, where);

		graph[EDGE(schema->n, parent, child)] = value;
	}
}

static void
check_required(const Constraints *constraints, const Schema *schema)
{
	int n = schema->n;
	Parents *parents = new_array(Parents, n);
	int *list = new_array(int, n);

	for (int v = 0; v < n; v++)
	{
		parents[v].n = graph_parents(constraints->required, n, v, list);
		parents[v].list = copy_array(int, list, parents[v].n);
		if (parents[v].n > constraints->max_parents)
			bad_argument(errmsg("option \"require\" gives \"%s\" more than %d parents",
								schema->vars[v]->name, constraints->max_parents),
						 errhint("Require fewer edges, or raise \"max_parents\"."));
		/* Called only for the error that it raises at a parent of the wrong kind. */
		family_shape(schema, v, list, parents[v].n);
	}
	graph_order(parents, n, schema->names.words);
	for (int v = 0; v < n; v++)
		for (int i = 0; i < parents[v].n; i++)
		{
			int parent = parents[v].list[i];

			if (!constraints->allowed[EDGE(n, parent, v)])
				bad_argument(
					errmsg("the required edge from \"%s\" to \"%s\" is not allowed",
						   schema->vars[parent]->name, schema->vars[v]->name),
					constraints->unobserved[parent] || constraints->unobserved[v]
						? errhint("One of the columns has no values: remove the edge.")
						: errhint("Make \"require\" agree with \"forbid\" and \"tiers\"."));
		}
}

static bool
may_be_parent(VarKind parent, VarKind child)
{
	return parent == VAR_CATEGORICAL || (parent == VAR_GAUSSIAN && child == VAR_GAUSSIAN);
}

double
search_bytes(int n)
{
	return 4.0 * BYTES_FOR_A_PAIR * n * n;
}

Constraints *
constraints_create(const Counts *counts, const Json *options)
{
	const Schema *schema = counts->schema;
	int n = schema->n;
	const int *tiers = read_tiers(schema, json_get(options, "tiers"));
	Constraints *constraints = new_object(Constraints);
	bool *unobserved = new_array(bool, n);

	memory_require(search_bytes(n), "the structure search", "use fewer columns");
	*constraints =
		(Constraints){n, option_int(options, "max_parents", MAX_PARENTS),
					  new_array(bool, (int64) n *n), new_array(bool, (int64) n *n), unobserved};
	for (int v = 0; v < n; v++)
		unobserved[v] = family_total(counts->families[v]) == 0;
	for (int child = 0; child < n; child++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int parent = 0; parent < n; parent++)
			constraints->allowed[EDGE(n, parent, child)] =
				parent != child && !unobserved[parent] && !unobserved[child] &&
				may_be_parent(schema->vars[parent]->kind, schema->vars[child]->kind) &&
				(tiers[child] == 0 || tiers[parent] <= tiers[child]);
	}
	set_edges(constraints->allowed, schema, options, "forbid", false);
	set_edges(constraints->required, schema, options, "require", true);
	check_required(constraints, schema);
	return constraints;
}
