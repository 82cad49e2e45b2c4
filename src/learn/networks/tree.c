/*
 * Chow and Liu (1968); Friedman, Geiger and Goldszmidt (1997).
 *
 * Floats are conditional Gaussian: a float's parent is a float or a categorical variable, and it
 * has no categorical child. So the best tree spans the categorical features first and then takes
 * in the floats. A float's variance is shared by the states of its tree parent, since a rare state
 * with its own variance would fit its few rows perfectly and all others not at all.
 */
#include "learn/networks/tree.h"

#include "data/schema/selection.h"
#include "learn/networks/skips.h"
#include "math/arborescence.h"
#include "model/class_prior.h"
#include "model/design/pair_design.h"

/* Information this close is a tie, which the earlier variable wins. */
#define INFORMATION_TIE 1e-12

/* A directed search rounds its gains to this many nats, so that their sums are exact. */
#define GAIN_UNIT 1e-9

const OptionSpec root_option[] = {{"root", OPTION_TEXT, "\"age\""}, {NULL}};
const OptionSpec per_class_option[] = {{"per_class", OPTION_BOOL, "true"}, {NULL}};

static int
pooled_parents(const Schema *schema, int parent, int child)
{
	return schema->vars[child]->kind == VAR_GAUSSIAN &&
		   schema->vars[parent]->kind == VAR_CATEGORICAL;
}

static Family *
in_class(Family *family, const Schema *schema, int class)
{
	return class >= 0 ? family_slice(family, schema, class) : family;
}

/*
 * The mutual information of two features, or -1 if no row knows both, so that they cannot be
 * joined.
 */
static double
pair_information(const Counts *counts, const double *categorical, int parent, int child, int class)
{
	const Schema *schema = counts->schema;
	Family *family;

	if (schema->vars[parent]->kind == VAR_CATEGORICAL &&
		schema->vars[child]->kind == VAR_CATEGORICAL)
		return categorical[pairs_index(counts->pairs, parent, child)];
	family = in_class(pairs_family(counts->pairs, parent, child), schema, class);
	if (family_total(family) == 0)
		return -1;
	return family_information(family, schema, parent, pooled_parents(schema, parent, child));
}

static int
chosen_root(const Counts *counts, const Json *options)
{
	const char *name = option_text(options, "root", NULL);
	const Schema *schema = counts->schema;
	int root;

	if (name == NULL)
		return -1;
	root = schema_require(schema, name, "option \"root\"");
	if (!is_feature(schema, root, counts->target))
		bad_argument(
			errmsg("\"%s\" cannot be the root of the tree", name),
			errhint("Option \"root\" takes a categorical or Gaussian column other than the "
					"target."));
	for (int v = 0; schema->vars[root]->kind == VAR_GAUSSIAN && v < schema->n; v++)
		if (v != counts->target && schema->vars[v]->kind == VAR_CATEGORICAL)
			bad_argument(errmsg("the Gaussian \"%s\" cannot be the root of a tree with categorical "
								"columns",
								name),
						 errhint("Give option \"root\" a categorical column, or give this one "
								 "\"bins\"."));
	return root;
}

/*
 * Of the features not yet in the tree, the one with the best edge, categorical ones first; or -1.
 */
static int
next_feature(const Schema *schema, const bool *waiting, const Edge *best)
{
	int next = -1;

	for (int v = 0; v < schema->n; v++)
	{
		if (!waiting[v])
			continue;
		if (next < 0 || schema->vars[v]->kind < schema->vars[next]->kind ||
			(schema->vars[v]->kind == schema->vars[next]->kind &&
			 best[v].weight > best[next].weight + INFORMATION_TIE))
			next = v;
	}
	return next;
}

/* Prim's algorithm, which also directs the edges away from the root. */
static Edge *
spanning_edges(const Counts *counts, const double *categorical, int root, int class, int *n)
{
	const Schema *schema = counts->schema;
	bool *waiting = new_array(bool, schema->n);
	Edge *best = new_array(Edge, schema->n);
	Edge *edges = new_array(Edge, schema->n);
	int added = root;
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bayes pair", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int v = 0; v < schema->n; v++)
	{
		waiting[v] = is_feature(schema, v, counts->target);
		best[v] = (Edge){-1, v, -1};
	}
	*n = 0;
	if (added < 0)
		added = next_feature(schema, waiting, best);
	for (; added >= 0; added = next_feature(schema, waiting, best))
	{
		waiting[added] = false;
		if (best[added].parent >= 0)
			edges[(*n)++] = best[added];
		for (int v = 0; v < schema->n; v++)
		{
			double information =
				waiting[v] ? pair_information(counts, categorical, added, v, class) : -1;

			CHECK_FOR_INTERRUPTS();
			if (information > best[v].weight + INFORMATION_TIE)
				best[v] = (Edge){added, v, information};
			MemoryContextReset(scratch);
		}
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return edges;
}

/*
 * What an edge adds to the log likelihood of an average row, in whole units and at least one; or
 * -INFINITY if it cannot be used.
 */
static double
edge_gain(const Counts *counts, Skips *skips, const double *categorical, Edge edge, int class)
{
	const Schema *schema = counts->schema;
	double information;
	double rows;

	if (schema->vars[edge.parent]->kind > schema->vars[edge.child]->kind)
		return -INFINITY;
	information = pair_information(counts, categorical, edge.parent, edge.child, class);
	if (information < 0 || skips_bar_edge(skips, edge.parent, edge.child, class))
		return -INFINITY;
	rows =
		family_total(in_class(pairs_family(counts->pairs, edge.parent, edge.child), schema, class));
	return 1 + rint(information * rows / totals_size(&counts->totals) / GAIN_UNIT);
}

/* The gains for heaviest_forest. Among equal forests, the one with the earliest roots wins. */
static double *
edge_gains(const Counts *counts, Skips *skips, const double *categorical, int root, int class)
{
	const int *features = counts->pairs->features;
	int n = counts->pairs->n_features;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;
	double *gains;

	memory_require((double) n * n * (sizeof(double) + sizeof(int)), "the search for a tree",
				   "use fewer columns");
	gains = new_array(double, (int64) n *n);
	caller = MemoryContextSwitchTo(scratch);
	for (int child = 0; child < n; child++)
		for (int parent = 0; parent < n; parent++)
		{
			Edge edge = {features[parent], features[child]};
			double *gain = &gains[(size_t) child * n + parent];

			CHECK_FOR_INTERRUPTS();
			if (parent == child)
				*gain = n - child;
			else if (edge.child == root)
				*gain = -INFINITY;
			else
				*gain = (n + 1) * edge_gain(counts, skips, categorical, edge, class);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return gains;
}

/* "parents" is by position among the features. */
static void
add_children(const Pairs *pairs, const int *parents, int var, Edge *edges, int *n)
{
	for (int i = 0; i < pairs->n_features; i++)
		if (parents[i] == pairs->positions[var])
			edges[(*n)++] = (Edge){var, pairs->features[i]};
}

/* The best forest of the edges that no skip pattern bars, parents first. */
static Edge *
directed_edges(const Counts *counts, Skips *skips, const double *categorical, int root, int class,
			   int *n)
{
	const Pairs *pairs = counts->pairs;
	double *gains = edge_gains(counts, skips, categorical, root, class);
	const int *parents = heaviest_forest(gains, pairs->n_features);
	Edge *edges = new_array(Edge, pairs->n_features);

	pfree(gains);
	*n = 0;
	for (int i = 0; i < pairs->n_features; i++)
		if (parents[i] < 0)
			add_children(pairs, parents, pairs->features[i], edges, n);
	for (int i = 0; i < *n; i++)
	{
		edges[i].weight =
			pair_information(counts, categorical, edges[i].parent, edges[i].child, class);
		add_children(pairs, parents, edges[i].child, edges, n);
	}
	return edges;
}

/* The spanning tree stands unless a skip pattern bars one of its edges. */
static Edge *
best_edges(const Counts *counts, Skips *skips, const Json *options, int class, int *n)
{
	int root = chosen_root(counts, options);
	double *categorical = pairs_information(counts->pairs, counts->families, class);
	Edge *edges = spanning_edges(counts, categorical, root, class, n);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	bool barred = false;

	for (int i = 0; !barred && i < *n; i++)
	{
		barred = skips_bar_edge(skips, edges[i].parent, edges[i].child, class);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	if (barred)
		edges = directed_edges(counts, skips, categorical, root, class, n);
	pfree(categorical);
	return edges;
}

Edge *
tree_edges(const Counts *counts, const Json *options, int *n)
{
	return best_edges(counts, skips_create(counts), options, -1, n);
}

/* Adds a node for each variable; the target's only once. */
static void
add_tree(Model *model, const Counts *counts, Skips *skips, const Json *options, int class)
{
	const Schema *schema = counts->schema;
	int *parents = new_array(int, schema->n);
	int n;
	const Edge *edges = best_edges(counts, skips, options, class, &n);

	memset(parents, -1, schema->n * sizeof(int));
	for (int i = 0; i < n; i++)
		parents[edges[i].child] = edges[i].parent;
	for (int v = 0; v < schema->n; v++)
	{
		Family *family = parents[v] >= 0 ? pair_family(counts, parents[v], v) : counts->families[v];
		ModelNode *node;

		if (v == counts->target)
		{
			if (class <= 0)
				model_add(model, family);
			continue;
		}
		node = model_add(model, in_class(family, schema, class));
		if (counts->target >= 0 && class <= 0 && family->kind == VAR_CATEGORICAL)
			json_set(
				node->meta, "information",
				json_number(family_information(counts->families[v], schema, counts->target, 0)));
		node->when = class;
		node->pooled = parents[v] >= 0 ? pooled_parents(schema, parents[v], v) : 0;
	}
}

Model *
fit_tree(const Counts *counts, const Json *options, Notices *notices)
{
	Model *model = model_create(counts->target >= 0 ? &tan_kind : &chow_liu_kind, counts->schema,
								counts->target, counts->totals);
	Skips *skips = skips_create(counts);

	if (!option_bool(options, "per_class", false))
		add_tree(model, counts, skips, options, -1);
	else if (counts->target < 0)
		bad_argument(errmsg("option \"per_class\" needs a target"),
					 errhint("Count the pairs with option \"target\"."));
	else
		for (int class = 0; class < counts->pairs->n_classes; class ++)
			add_tree(model, counts, skips, options, class);
	model_estimate(model, prior_of(options, LAPLACE_PRIOR));
	model_set_class_prior(model, options, notices);
	return model;
}

const Learner chow_liu_learner = {
	.name = "chow_liu",
	.gather = GATHER_PAIRS,
	.options =
		OPTION_LISTS(column_options, weight_options, design_options, prior_options, root_option),
	.fit = fit_tree};

const Learner tan_learner = {.name = "tan",
							 .argument = "target",
							 .gather = GATHER_PAIRS,
							 .options = OPTION_LISTS(column_options, weight_options, design_options,
													 prior_options, root_option, per_class_option,
													 class_prior_option, target_option),
							 .fit = fit_tree};

const Learner pair_counts_learner = {
	.name = "pair_counts",
	.gather = GATHER_PAIRS,
	.options = OPTION_LISTS(column_options, weight_options, design_options, prior_options,
							root_option, per_class_option, class_prior_option, target_option)};
