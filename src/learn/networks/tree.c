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

/* Information this close is a tie, which the earlier variable wins. */
#define INFORMATION_TIE 1e-12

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
Edge *
tree_edges(const Counts *counts, const Json *options, int class, int *n)
{
	const Schema *schema = counts->schema;
	bool *waiting = new_array(bool, schema->n);
	Edge *best = new_array(Edge, schema->n);
	Edge *edges = new_array(Edge, schema->n);
	int added = chosen_root(counts, options);
	double *categorical = pairs_information(counts->pairs, class);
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
	pfree(categorical);
	return edges;
}

/* Adds a node for each variable; the target's only once. */
static void
add_tree(Model *model, const Counts *counts, const Json *options, int class)
{
	const Schema *schema = counts->schema;
	int *parents = new_array(int, schema->n);
	int n;
	const Edge *edges = tree_edges(counts, options, class, &n);

	memset(parents, -1, schema->n * sizeof(int));
	for (int i = 0; i < n; i++)
		parents[edges[i].child] = edges[i].parent;
	for (int v = 0; v < schema->n; v++)
	{
		Family *family =
			parents[v] >= 0 ? pairs_family(counts->pairs, parents[v], v) : counts->families[v];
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

	if (!option_bool(options, "per_class", false))
		add_tree(model, counts, options, -1);
	else if (counts->target < 0)
		bad_argument(errmsg("option \"per_class\" needs a target"),
					 errhint("Count the pairs with option \"target\"."));
	else
		for (int class = 0; class < counts->pairs->n_classes; class ++)
			add_tree(model, counts, options, class);
	model_estimate(model, prior_of(options, LAPLACE_PRIOR));
	return model;
}

const Learner chow_liu_learner = {
	.name = "chow_liu",
	.gather = GATHER_PAIRS,
	.options = OPTION_LISTS(column_options, weight_options, prior_options, root_option),
	.fit = fit_tree};

const Learner tan_learner = {.name = "tan",
							 .argument = "target",
							 .gather = GATHER_PAIRS,
							 .options = OPTION_LISTS(column_options, weight_options, prior_options,
													 root_option, per_class_option, target_option),
							 .fit = fit_tree};

const Learner pair_counts_learner = {.name = "pair_counts",
									 .gather = GATHER_PAIRS,
									 .options = OPTION_LISTS(column_options, weight_options,
															 prior_options, root_option,
															 per_class_option, target_option)};
