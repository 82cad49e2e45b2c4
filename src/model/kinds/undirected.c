/*
 * The cliques of a Markov network, and the graph that they make.
 */
#include "model/kinds/undirected.h"

#include "math/special.h"
#include "model/stored/stored.h"

#include "nodes/pg_list.h"

/* The variable's position among the members, or -1. */
static int
member_index(const Family *family, int var)
{
	for (int m = 0; m <= family->n_parents; m++)
		if (clique_member(family, m) == var)
			return m;
	return -1;
}

static void
check_clique(const Model *model, const ModelNode *node)
{
	const Family *family = node->family;
	const Variable *var = node_variable(model, node);

	if (var->kind != VAR_CATEGORICAL || var->n_states == 0)
		bad_value("\"%s\" is in a Markov network, so it must be categorical and have states",
				  var->name);
	if (model->n_nodes <= model->schema->n && family->n_parents > 0)
		bad_value("the first node of \"%s\" in a Markov network can have no parents", var->name);
	if (member_index(family, family->var) < family->n_parents)
		bad_value("\"%s\" is in one clique twice", var->name);
	if (node->when >= 0)
		bad_value("a potential of \"%s\" applies to only one class", var->name);
}

void
check_potential(const Model *model, ModelNode *node)
{
	const char *name = node_variable(model, node)->name;
	const double *given = node->params;
	int64 n = node_cells(node);
	double largest = largest_of(given, n);

	check_clique(model, node);
	for (int64 cell = 0; cell < n; cell++)
		if (!(given[cell] >= 0 && given[cell] < INFINITY))
			bad_value("\"%s\" has the potential %s", name, number_text(given[cell]));
	if (!(largest > 0))
		bad_value("a potential of \"%s\" is zero everywhere", name);
	node->params = new_array(double, n);
	for (int64 cell = 0; cell < n; cell++)
	{
		node->params[cell] = given[cell] / largest;
		if (given[cell] > 0 && node->params[cell] == 0)
			bad_value("the cells of a potential of \"%s\" are too far apart", name);
	}
}

void
refuse_potential(const Json *meta, const char *name)
{
	if (json_get(meta, "potential") != NULL)
		unsupported(errmsg("the node \"%s\" is a potential of a Markov network, not a table", name),
					errhint("Keep it in a model of kind \"markov_network\"."));
}

/*
 * A node's subsets that no earlier node holds. Members with one state add nothing, and without
 * them there are no more subsets than cells. "bits" is zero for each variable, before and after.
 * "holders" lists each variable's earlier nodes, and gains this one.
 */
static double
new_parameters(const Model *model, int index, int *bits, List **holders)
{
	const Family *family = model->nodes[index]->family;
	int freedoms[MAX_PARENTS + 1];
	int n = 0;
	double total = 0;
	bool *held;

	for (int m = 0; m <= family->n_parents; m++)
	{
		int var = clique_member(family, m);

		freedoms[n] = model->schema->vars[var]->n_states - 1;
		if (freedoms[n] > 0)
			bits[var] = 1 << n++;
	}
	held = new_array(bool, 1 << n);
	for (int own = 0; own <= family->n_parents; own++)
	{
		List **earlier = &holders[clique_member(family, own)];

		for (int i = 0; i < list_length(*earlier); i++)
		{
			const Family *other = model->nodes[list_nth_int(*earlier, i)]->family;
			int shared = 0;

			for (int m = 0; m <= other->n_parents; m++)
				shared |= bits[clique_member(other, m)];
			held[shared] = true;
		}
		*earlier = lappend_int(*earlier, index);
	}
	for (int subset = (1 << n) - 1; subset > 0; subset--)
	{
		double product = 1;

		CHECK_FOR_INTERRUPTS();
		for (int m = 0; m < n; m++)
			if (subset & (1 << m))
			{
				held[subset ^ (1 << m)] |= held[subset];
				product *= freedoms[m];
			}
		total += held[subset] ? 0 : product;
	}
	for (int m = 0; m <= family->n_parents; m++)
		bits[clique_member(family, m)] = 0;
	pfree(held);
	return total;
}

/* The free parameters of the hierarchical log-linear model: a term for each subset of a clique. */
static double
undirected_parameters(const Model *model)
{
	int *bits = new_array(int, model->schema->n);
	List **holders = new_array(List *, model->schema->n);
	double total = 0;

	for (int i = 0; i < model->n_nodes; i++)
		total += new_parameters(model, i, bits, holders);
	return total;
}

/* The cliques as bayes.markov_network takes them. A variable in none is a clique of its own. */
Json *
undirected_cliques(const Model *model)
{
	const char *const *names = model->schema->names.words;
	bool *listed = new_array(bool, model->schema->n);
	Json *cliques = json_new_array();

	for (int i = model->schema->n; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;
		Json *clique = json_new_array();

		for (int m = 0; m <= family->n_parents; m++)
		{
			json_append(clique, json_string(names[clique_member(family, m)]));
			listed[clique_member(family, m)] = true;
		}
		json_append(cliques, clique);
	}
	for (int v = 0; v < model->schema->n; v++)
		if (!listed[v])
			json_append(cliques, json_strings(&names[v], 1));
	return cliques;
}

/* The mutual information of two members in the clique's counts; NaN without counts. */
static double
pair_information(const Schema *schema, const Family *clique, int first, int second)
{
	int parent = clique_member(clique, first);
	int states[MAX_PARENTS + 1];
	int *last = &states[clique->n_parents];
	Family *pair;

	if (clique->counts == NULL)
		return NAN;
	pair = family_create(schema, clique_member(clique, second), &parent, 1, false);
	for (int config = 0; config < clique->n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		family_states(clique, config, states);
		for (*last = 0; *last < clique->width; (*last)++)
			family_block(pair, states[first])[states[second]] +=
				family_block(clique, config)[*last];
	}
	return family_information(pair, schema, parent, 0);
}

/* Each pair that shares a clique comes once, with the earlier variable as its parent. */
Edge *
undirected_edges(const Model *model, int *n)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Edge *edges = NULL;
	int64 capacity = 0;

	*n = 0;
	for (int v = 0; v < model->schema->n; v++)
	{
		bool *joined = new_array(bool, model->schema->n);

		CHECK_FOR_INTERRUPTS();
		for (int i = model->schema->n; i < model->n_nodes; i++)
		{
			const Family *family = model->nodes[i]->family;
			int own = member_index(family, v);

			for (int m = 0; own >= 0 && m <= family->n_parents; m++)
			{
				int other = clique_member(family, m);

				if (other >= v || joined[other])
					continue;
				joined[other] = true;
				reserve_array(caller, Edge, edges, capacity, *n + 1);
				edges[(*n)++] = (Edge){other, v, pair_information(model->schema, family, m, own)};
			}
		}
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return edges;
}

/* The variables that a path joins to a source without meeting one that is given. */
bool *
undirected_connected(const Model *model, const bool *sources, const bool *given)
{
	bool *connected = new_array(bool, model->schema->n);

	for (int v = 0; v < model->schema->n; v++)
		connected[v] = sources[v] && !given[v];
	for (bool moved = true; moved;)
	{
		CHECK_FOR_INTERRUPTS();
		moved = false;
		for (int i = model->schema->n; i < model->n_nodes; i++)
		{
			const Family *family = model->nodes[i]->family;
			bool reached = false;

			for (int m = 0; m <= family->n_parents; m++)
				reached |= connected[clique_member(family, m)];
			for (int m = 0; reached && m <= family->n_parents; m++)
			{
				int var = clique_member(family, m);

				if (!connected[var] && !given[var])
					moved = connected[var] = true;
			}
		}
	}
	return connected;
}

const ModelKind markov_network_kind = {.name = "markov_network",
									   .title = "Markov network",
									   .form = FORM_NETWORK,
									   .format = 1,
									   .undirected = true,
									   .load = model_load_nodes,
									   .store = model_store_nodes,
									   .parameters = undirected_parameters};
