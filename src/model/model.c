/*
 * Building a model, and reading its graph.
 */
#include "model/model.h"

#include "math/graph.h"
#include "math/special.h"
#include "model/logit/membership.h"
#include "model/stored/stored.h"
#include "model/kinds/undirected.h"

Model *
model_create(const ModelKind *kind, Schema *schema, int target, Totals totals)
{
	Model *model = new_object(Model);

	model->kind = kind;
	model->schema = schema;
	model->target = target;
	model->totals = totals;
	model->meta = json_new_object();
	return model;
}

/* The node has no parameters yet. */
ModelNode *
model_add(Model *model, Family *family)
{
	ModelNode *node = new_object(ModelNode);

	*node = node_of_family(family);
	node->meta = json_new_object();
	reserve_array(CurrentMemoryContext, ModelNode *, model->nodes, model->capacity,
				  model->n_nodes + 1);
	model->nodes[model->n_nodes++] = node;
	return node;
}

/* Tables that each fit may be too large together, so all are shaped before any is allocated. */
void
model_require_tables(const Model *model, int copies, const char *what)
{
	const ModelNode *largest = NULL;
	double bytes = 0;

	for (int i = 0; i < model->n_nodes; i++)
	{
		bytes += (double) node_cells(model->nodes[i]) * copies * sizeof(double);
		if (largest == NULL || node_cells(model->nodes[i]) > node_cells(largest))
			largest = model->nodes[i];
	}
	if (largest != NULL && bytes > memory_limit())
		memory_require(bytes, what,
					   psprintf("give \"%s\" fewer parents or states",
								clipped(node_variable(model, largest)->name)));
}

Model *
model_of_counts(const ModelKind *kind, const Counts *counts)
{
	Model *model = model_create(kind, counts->schema, counts->target, counts->totals);

	for (int v = 0; v < counts->schema->n; v++)
		model_add(model, counts->families[v]);
	return model;
}

Counts *
counts_of_model(const Model *model)
{
	Counts *counts = new_object(Counts);

	counts->schema = model->schema;
	counts->target = model->target;
	counts->totals = model->totals;
	counts->families = new_array(Family *, model->schema->n);
	for (int v = 0; v < model->schema->n; v++)
	{
		Family *family = model->nodes[v]->family;

		if (family->counts == NULL || model->n_nodes > model->schema->n ||
			(family->base != NULL) != (model->totals.weighting != WEIGHTING_NONE))
			bad_value("\"%s\" does not have the counts of its rows", model->schema->vars[v]->name);
		counts->families[v] = family;
	}
	return counts;
}

/* A model with a network for each class has that many parts; any other has one. */
int
model_parts(const Model *model)
{
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->when >= 0)
			return model->schema->vars[model->target]->n_states;
	return 1;
}

/* The node of each variable in one part. That leaves out the cliques of a Markov network. */
ModelNode **
model_part(const Model *model, int part)
{
	ModelNode **nodes = new_array(ModelNode *, model->schema->n);
	int n_nodes = model->kind->undirected ? model->schema->n : model->n_nodes;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		if (node->when >= 0 && node->when != part)
			continue;
		if (nodes[node->family->var] != NULL)
			bad_value("\"%s\" has two tables", node_variable(model, node)->name);
		nodes[node->family->var] = node;
	}
	for (int v = 0; v < model->schema->n; v++)
		if (nodes[v] == NULL)
			bad_value("\"%s\" lacks a table for one class", model->schema->vars[v]->name);
	return nodes;
}

/* The variables of a part, parents first. */
int *
part_order(const Model *model, ModelNode *const *nodes)
{
	Parents *parents = new_array(Parents, model->schema->n);

	for (int v = 0; v < model->schema->n; v++)
		parents[v] = (Parents){nodes[v]->family->n_parents, nodes[v]->family->parents};
	return graph_order(parents, model->schema->n, model->schema->names.words);
}

/* With a network for each class, a variable has the target and all its parents in any class. */
Json *
model_structure(const Model *model)
{
	const char *const *names = model->schema->names.words;
	Json **lists = new_array(Json *, model->schema->n);
	Json *structure = json_new_object();

	if (model->kind->undirected)
		return undirected_cliques(model);
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		if (lists[family->var] == NULL)
			json_add(structure, names[family->var], lists[family->var] = json_new_array());
		for (int p = model->nodes[i]->when >= 0 ? -1 : 0; p < family->n_parents; p++)
		{
			const char *parent = names[p < 0 ? model->target : family->parents[p]];

			if (!json_lists(lists[family->var], parent))
				json_append(lists[family->var], json_string(parent));
		}
	}
	for (int v = 0; model->membership != NULL && v < model->n_nodes; v++)
		if (model->nodes[v]->covariate)
			json_append(lists[model->target], json_string(names[v]));
	return structure;
}

static void
require_values(const Variable *var, const char *role)
{
	if (variable_is_empty(var))
		bad_data(errmsg("\"%s\" has no known value, so it cannot be %s", var->name, role),
				 errhint("Declare its values in option \"states\", or leave it out."));
}

/* A variable that no row knew can stay in a model only as a leaf. */
void
model_require_states(const Model *model)
{
	if (model->target >= 0)
		require_values(model->schema->vars[model->target], "the target");
	for (int i = 0; i < model->n_nodes; i++)
		for (int p = 0; p < model->nodes[i]->family->n_parents; p++)
			require_values(model->schema->vars[model->nodes[i]->family->parents[p]], "a parent");
}

/* Whether the target is the one parent of every other variable, as in naive Bayes. */
bool
model_is_star(const Model *model)
{
	bool star = model->target >= 0 && model->schema->vars[model->target]->kind == VAR_CATEGORICAL &&
				model->n_nodes == model->schema->n && !model->kind->undirected;

	for (int v = 0; star && v < model->n_nodes; v++)
	{
		const Family *family = model->nodes[v]->family;

		star = v == model->target ? family->n_parents == 0
								  : family->n_parents == 1 && family->parents[0] == model->target;
	}
	return star;
}

/* The variable that option "target" names, or else the model's; -1 if there is neither. */
int
model_target(const Model *model, const Json *options, bool required)
{
	const char *name = option_text(options, "target", NULL);
	int target =
		name != NULL ? schema_require(model->schema, name, "option \"target\"") : model->target;

	if (required && target < 0)
		bad_argument(errmsg("the model has no target"),
					 errhint("Name the variable to predict in option \"target\"."));
	if (required && variable_is_empty(model->schema->vars[target]))
		bad_argument(
			errmsg("\"%s\" was unknown in every training row", model->schema->vars[target]->name),
			errhint("Choose another target."));
	return target;
}

Variable *
require_categorical(const Model *model, int index)
{
	Variable *var = model->schema->vars[index];

	if (var->kind != VAR_CATEGORICAL)
		fail(ERRCODE_DATATYPE_MISMATCH, errmsg("\"%s\" is not categorical", var->name),
			 errhint("Give it \"bins\" in training. For the mean of a number, use bayes.expect."));
	return var;
}

/* The free parameters of a model whose nodes are all that it has. */
double
table_parameters(const Model *model)
{
	double parameters = 0;

	for (int i = 0; i < model->n_nodes; i++)
		if (!variable_is_empty(node_variable(model, model->nodes[i])) && !model->nodes[i]->fixed &&
			model->nodes[i]->tied_to < 0)
			parameters += node_parameters(model->nodes[i]);
	/* The logit's constants take the place of the classes' shares. */
	if (model->membership != NULL && model->nodes[model->target]->kind == &table_node)
		parameters += model->membership->size - (model->membership->k - 1);
	return parameters;
}

/*
 * False if some row knew a variable but not one of its parents. Counting leaves such a cell out,
 * so the likelihood of the counts is then not that of the rows.
 */
bool
model_counts_every_row(const Model *model)
{
	double *counted = new_array(double, model->schema->n);

	for (int i = 0; i < model->n_nodes; i++)
		counted[model->nodes[i]->family->var] += family_total(model->nodes[i]->family);
	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		if (var->margin != NULL &&
			counted[v] <
				(1 - 1e-10) * sum_of(var->margin, kind_is_number(var->kind) ? 1 : var->n_states))
			return false;
	}
	return true;
}

/* How many different complete rows there can be; infinite with a number or a bag. */
double
model_patterns(const Model *model)
{
	double patterns = 1;

	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		if (!var->hidden && !variable_is_empty(var))
			patterns *= var->kind == VAR_CATEGORICAL ? (double) var->n_states : INFINITY;
	}
	return patterns;
}

/* Prepares the densities of a model that will not change, for all its engines to share. */
void
model_freeze(Model *model)
{
	for (int i = 0; i < model->n_members; i++)
		model_freeze(model->members[i]);
	for (int i = 0; model->kind->form == FORM_NETWORK && i < model->n_nodes; i++)
	{
		Density *density = new_object(Density);

		density_init(density, model->nodes[i]);
		model->nodes[i]->density = density;
	}
}
