/*
 * A link is an edge between two items, beside the class's edges to both. So each class has its own
 * table of the pair, or its own covariance (Hagenaars 1988).
 */
#include "learn/em/linked.h"

#define EXAMPLE "[[\"q1\", \"q2\"], [\"q5\", \"q6\"]]"

const OptionSpec linked_option[] = {{"linked", OPTION_ARRAY, EXAMPLE}, {NULL}};

/* The items that some pair names, in the order of the columns. */
typedef struct Links
{
	int n;
	int *vars;
	bool *joined; /* n by n */
} Links;

static bool *
joined(const Links *links, int a, int b)
{
	return &links->joined[(size_t) a * links->n + b];
}

void
linked_check(const Json *options)
{
	const Json *pairs = json_get(options, "linked");

	for (int i = 0; pairs != NULL && i < pairs->n; i++)
	{
		const Json *pair = pairs->items[i];

		if (pair->kind != JSON_ARRAY || pair->n != 2 || pair->items[0]->kind != JSON_STRING ||
			pair->items[1]->kind != JSON_STRING)
			bad_argument(errmsg("option \"linked\" must be an array of pairs of names"),
						 errhint("For example: \"linked\": %s.", EXAMPLE));
		if (strcmp(pair->items[0]->text, pair->items[1]->text) == 0)
			bad_argument(
				errmsg("option \"linked\" pairs \"%s\" with itself", clipped(pair->items[0]->text)),
				errhint("Name two different items in each pair."));
	}
}

static int
linkable_item(const Model *model, const char *name)
{
	int v = schema_require(model->schema, name, "option \"linked\"");
	const ModelNode *node = model->nodes[v];
	const Family *family = node->family;

	if (model->schema->vars[v]->hidden || family->n_given == 0 || family->given[0] != model->target)
		bad_argument(errmsg("\"%s\" in option \"linked\" is not an item", name),
					 errhint("Pair two of the columns that define the classes."));
	if (variable_is_empty(model->schema->vars[v]))
		bad_data(errmsg("\"%s\" in option \"linked\" has no known value", name),
				 errhint("Leave out its pair."));
	if (node->kind != &table_node && node->kind != &gaussian_node)
		unsupported(errmsg("\"%s\" cannot be linked", name),
					errhint("Option \"linked\" takes floats and categorical items."));
	if (node->variance > 0)
		bad_argument(errmsg("\"%s\" has a known variance, so it cannot be linked", name),
					 errhint("Leave out option \"variance\" or its pair in option \"linked\"."));
	return v;
}

static Links
read_links(const Model *model, const Json *pairs)
{
	const Schema *schema = model->schema;
	int *ends = new_array(int, 2 * (int64) pairs->n);
	int *places = new_array(int, schema->n);
	bool *named = new_array(bool, schema->n);
	Links links = {0, new_array(int, schema->n)};

	for (int i = 0; i < 2 * pairs->n; i++)
	{
		ends[i] = linkable_item(model, pairs->items[i / 2]->items[i % 2]->text);
		named[ends[i]] = true;
	}
	for (int v = 0; v < schema->n; v++)
		if (named[v])
		{
			places[v] = links.n;
			links.vars[links.n++] = v;
		}
	memory_require((double) links.n * links.n, "option \"linked\"", "link fewer items");
	links.joined = new_array(bool, (int64) links.n *links.n);
	for (int i = 0; i < 2 * pairs->n; i += 2)
	{
		int a = ends[i];
		int b = ends[i + 1];

		if (schema->vars[a]->kind != schema->vars[b]->kind)
			unsupported(errmsg("\"%s\" and \"%s\" cannot be linked, as only one is categorical",
							   schema->vars[a]->name, schema->vars[b]->name),
						errhint("Give the float \"bins\"."));
		*joined(&links, places[a], places[b]) = *joined(&links, places[b], places[a]) = true;
	}
	return links;
}

static void
add_parent(Model *model, int var, int parent)
{
	ModelNode *node = model->nodes[var];
	int n = node->family->n_parents;
	int parents[MAX_PARENTS + 1];

	for (int p = 0; p < n; p++)
		if ((parents[p] = node->family->parents[p]) == parent)
			return;
	if (n >= MAX_PARENTS)
		too_large(errmsg("\"%s\" is linked to too many items", model->schema->vars[var]->name),
				  errhint("Link fewer pairs, or use more classes."));
	parents[n] = parent;
	node->family = family_shape(model->schema, var, parents, n + 1);
	node->width = node->kind->width(node->family);
}

/*
 * Floats that are linked, even through others, form a block of the covariance matrix: a chain of
 * regressions in the order of the columns.
 */
static void
link_floats(Model *model, const Links *links)
{
	int *blocks = new_array(int, links->n);

	for (int a = 0; a < links->n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		blocks[a] = a;
		for (int b = 0; b < a; b++)
		{
			int old = blocks[b];

			if (*joined(links, a, b) && old != a)
				for (int i = 0; i < a; i++)
					blocks[i] = blocks[i] == old ? a : blocks[i];
		}
	}
	for (int a = 0; a < links->n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int b = 0; b < a && model->nodes[links->vars[a]]->kind == &gaussian_node; b++)
			if (blocks[a] == blocks[b])
				add_parent(model, links->vars[a], links->vars[b]);
	}
}

/*
 * Each item's parents are its partners that come earlier in a maximum cardinality search (Tarjan
 * and Yannakakis 1984). Unless the links make a ring of four or more, those parents are linked to
 * each other, so the fit does not depend on the order of the columns.
 */
static void
link_tables(Model *model, const Links *links)
{
	bool *placed = new_array(bool, links->n);
	int *partners = new_array(int, links->n);

	for (int step = 0; step < links->n; step++)
	{
		int next = -1;

		CHECK_FOR_INTERRUPTS();
		for (int a = 0; a < links->n; a++)
			if (!placed[a] && (next < 0 || partners[a] > partners[next]))
				next = a;
		placed[next] = true;
		for (int a = 0; a < links->n; a++)
		{
			if (!*joined(links, next, a) || model->nodes[links->vars[a]]->kind != &table_node)
				continue;
			partners[a]++;
			if (placed[a])
				add_parent(model, links->vars[next], links->vars[a]);
		}
	}
}

void
link_items(Model *model, const Json *options)
{
	const Json *pairs = json_get(options, "linked");
	Links links;

	if (pairs == NULL)
		return;
	links = read_links(model, pairs);
	link_floats(model, &links);
	link_tables(model, &links);
}
