/*
 * Tables given in options. They come as a model or as nodes, through to_jsonb, and are then matched
 * by the names of variables and states; or as an object from a name to its flat table.
 */
#include "learn/em/given.h"

#include "math/special.h"
#include "model/stored/stored.h"

const OptionSpec given_options[] = {
	{"init", OPTION_OBJECT | OPTION_ARRAY, "{\"coin\": [0.6, 0.4]}"},
	{"keep_zeros", OPTION_BOOL, "true"},
	{"fixed", OPTION_OBJECT | OPTION_ARRAY, "{\"coin\": [0.5, 0.5]}"},
	{"tied", OPTION_ARRAY, "[[\"rater1\", \"rater2\"]]"},
	{NULL}};

/* The tables of one option, with the states that they are laid out by. */
typedef struct Source
{
	const char *option;
	int n;
	StoredNode *nodes;
	Dictionary named; /* the variables whose states it gives */
	Strings *states;  /* by their place in that */
} Source;

static Source
read_source(const Json *options, const char *option)
{
	const Json *given = json_get(options, option);
	Source source = {option};

	if (json_get(given, "format") != NULL && json_get(given, "nodes") != NULL)
		given = json_get(given, "nodes");
	source.nodes = new_array(StoredNode, given != NULL ? given->n : 0);
	for (int i = 0; given != NULL && i < given->n; i++)
	{
		const Json *item = given->items[i];
		StoredNode *node = &source.nodes[source.n++];

		if (given->kind == JSON_ARRAY && item->kind == JSON_STRING)
			node->name = item->text;
		else if (item->kind == JSON_OBJECT)
			*node = node_from_json(item);
		else if (given->kind == JSON_OBJECT && item->kind == JSON_ARRAY)
			*node =
				(StoredNode){given->keys[i],
							 .params = {item->n, meta_numbers(given, given->keys[i], -1, option)}};
		else
			bad_argument(
				errmsg("option \"%s\" holds something other than a table", option),
				errhint("Give to_jsonb of a model or of an array of nodes, or an object from "
						"names to flat tables."));
	}
	dictionary_init(&source.named, CurrentMemoryContext);
	source.states = new_array(Strings, source.n);
	for (const StoredNode *node = source.nodes; node < source.nodes + source.n; node++)
		if (node->states.n > 0 && dictionary_find(&source.named, span_of(node->name)) < 0)
			source.states[dictionary_add(&source.named, span_of(node->name))] = node->states;
	return source;
}

/* For each state of the variable, its position in the source, or -1. */
static int *
source_states(const Source *source, const Variable *var, int *n)
{
	int *places = new_array(int, var->n_states);
	int index = dictionary_find(&source->named, span_of(var->name));
	const Strings *states = index >= 0 ? &source->states[index] : NULL;

	*n = states != NULL ? states->n : var->n_states;
	if (var->hidden && *n != var->n_states)
		bad_argument(errmsg("\"%s\" has %d states in option \"%s\", but %d here", var->name, *n,
							source->option, var->n_states),
					 errhint("Start from a model with the same number of hidden states."));
	for (int s = 0; s < var->n_states; s++)
		places[s] = states == NULL || var->hidden ? s : -1;
	for (int s = 0; states != NULL && !var->hidden && s < *n; s++)
	{
		int state = variable_find(var, span_of(states->items[s]));

		CHECK_FOR_INTERRUPTS();
		if (state >= 0)
			places[state] = s;
		else if (strcmp(source->option, "fixed") == 0)
			bad_argument(errmsg("option \"fixed\" has the state \"%s\" of \"%s\", which no row has",
								clipped(states->items[s]), var->name),
						 errhint("Declare the variable's states in option \"states\"."));
	}
	return places;
}

static bool
same_family(const Model *model, const ModelNode *node, const StoredNode *stored)
{
	bool same = strcmp(stored->kind, kind_names[node->family->kind]) == 0 &&
				stored->parents.n == node->family->n_parents;

	for (int p = 0; same && p < stored->parents.n; p++)
		same = strcmp(stored->parents.items[p],
					  model->schema->vars[node->family->parents[p]]->name) == 0;
	return same;
}

/* The stored table in the node's own layout. */
static double *
matched_table(const Model *model, const ModelNode *node, const Source *source,
			  const StoredNode *stored)
{
	const Family *family = node->family;
	double *params = new_array(double, node_cells(node));
	int *places[MAX_PARENTS];
	int sizes[MAX_PARENTS];
	int width = node_width(node);
	const int *own = kind_is_number(family->kind)
						 ? NULL
						 : source_states(source, node_variable(model, node), &width);
	double cells = width;

	for (int p = 0; p < family->n_given; p++)
	{
		places[p] = source_states(source, model->schema->vars[family->given[p]], &sizes[p]);
		cells *= sizes[p];
	}
	if (cells != (double) stored->params.n)
		bad_argument(
			errmsg("option \"%s\" must give \"%s\" a table of %.0f numbers, not " INT64_FORMAT,
				   source->option, stored->name, cells, stored->params.n),
			errhint("The variable's own state runs fastest, then the last parent. Declare the "
					"order of states in option \"states\"."));
	for (int config = 0; config < family->n_configs; config++)
	{
		int states[MAX_PARENTS];
		int64 start = 0;

		CHECK_FOR_INTERRUPTS();
		family_states(family, config, states);
		for (int p = 0; p < family->n_given && start >= 0; p++)
			start = places[p][states[p]] >= 0 ? start * sizes[p] + places[p][states[p]] : -1;
		for (int s = 0; s < node_width(node); s++)
		{
			int place = own != NULL ? own[s] : s;

			params[(size_t) config * node_width(node) + s] =
				start >= 0 && place >= 0 ? stored->params.items[start * width + place] : NAN;
		}
	}
	return params;
}

static void
check_table(const ModelNode *node, const StoredNode *stored)
{
	int width = stored->states.n > 0 ? stored->states.n : node_width(node);
	Family shape = *node->family;
	ModelNode given = {.kind = node->kind, .family = &shape, .params = stored->params.items};

	given.width = node->kind->has_probabilities ? width : node_width(node);
	shape.n_configs = (int) (stored->params.n / Max(width, 1));
	check_params(&given, stored->name);
}

/* An earlier model may have columns, or edges, that this one lacks; a fixed table must fit. */
static int
take_tables(Model *model, const Source *source, GivenTables *given)
{
	bool fixing = strcmp(source->option, "fixed") == 0;
	int taken = 0;

	for (const StoredNode *stored = source->nodes; stored < source->nodes + source->n; stored++)
	{
		int var = fixing || stored->kind == NULL
					  ? schema_require(model->schema, stored->name,
									   psprintf("option \"%s\"", source->option))
					  : schema_find(model->schema, stored->name);
		bool by_covariates = model->membership != NULL && var >= 0 &&
							 (var == model->target || model->nodes[var]->covariate);

		if (var < 0 || variable_is_empty(model->schema->vars[var]))
			continue;
		if (fixing && by_covariates)
			bad_argument(
				errmsg("with covariates, option \"fixed\" cannot hold \"%s\"", stored->name),
				errhint("Fix only the tables of the items."));
		/* A table that the learner itself has fixed, such as equal weights, needs no start. */
		if (!fixing && (model->nodes[var]->fixed || by_covariates))
		{
			taken++;
			continue;
		}
		model->nodes[var]->fixed |= fixing;
		if (stored->params.n == 0 ||
			(stored->kind != NULL && !same_family(model, model->nodes[var], stored)))
		{
			if (fixing && (stored->params.n > 0 || given->params[var] == NULL))
				bad_argument(
					errmsg("no table with the parents of \"%s\" is given to fix", stored->name),
					errhint(
						"Give it in option \"fixed\" or \"init\", with the parents in the order of the structure."));
			continue;
		}
		given->params[var] = matched_table(model, model->nodes[var], source, stored);
		check_table(model->nodes[var], stored);
		taken++;
	}
	return taken;
}

static void
tie_pair(Model *model, int leader, int follower)
{
	ModelNode *a = model->nodes[leader];
	ModelNode *b = model->nodes[follower];
	const Variable *first = node_variable(model, a);
	const Variable *second = node_variable(model, b);
	bool alike = nodes_are_alike(a, b);

	for (int s = 0; alike && first->order != ORDER_DECLARED && s < first->n_states; s++)
		alike = strcmp(first->states[s], second->states[s]) == 0;
	if (a == b || a->fixed || b->fixed || a->tied_to >= 0 || b->tied_to >= 0 || b->n_tied > 0)
		bad_argument(errmsg("\"%s\" or \"%s\" is fixed, or appears twice in option \"tied\"",
							first->name, second->name),
					 errhint("List each free table in one group."));
	if (!alike)
		bad_argument(
			errmsg(
				"the tables of \"%s\" and \"%s\" differ in shape or states, so they cannot be tied",
				first->name, second->name),
			errhint(
				"Give them the same states in option \"states\", and parents with as many states."));
	b->tied_to = leader;
	a->n_tied++;
}

static void
tie_nodes(Model *model, const Json *groups)
{
	for (int g = 0; groups != NULL && g < groups->n; g++)
	{
		const Json *names = groups->items[g];
		bool valid = names->kind == JSON_ARRAY;

		for (int i = 0; i < names->n; i++)
			valid &= names->items[i]->kind == JSON_STRING;
		if (!valid)
			bad_argument(errmsg("option \"tied\" must be an array of arrays of names"),
						 errhint("For example: {\"tied\": [[\"rater1\", \"rater2\"]]}."));
		for (int i = 1; i < names->n; i++)
			tie_pair(model, schema_require(model->schema, names->items[0]->text, "option \"tied\""),
					 schema_require(model->schema, names->items[i]->text, "option \"tied\""));
	}
}

/* Latent classes keep their numbers if some given table tells them apart; see number_classes. */
static bool
keeps_numbers(const Model *model, const GivenTables *given, int var)
{
	if (model->kind != &latent_class_kind || var != model->target)
		return false;
	for (int i = 0; i < model->n_nodes; i++)
		if (given->params[i] != NULL && model->nodes[i]->family->n_given > 0 &&
			model->nodes[i]->family->given[0] == var)
			return true;
	return false;
}

/* A refit keeps the labels of its start, except those of hidden states that may be renumbered. */
static void
inherit_wording(const Model *model, const GivenTables *given, const Source *source)
{
	for (const StoredNode *node = source->nodes; node < source->nodes + source->n; node++)
	{
		int var = schema_find(model->schema, node->name);

		if (var >= 0 && (!model->schema->vars[var]->hidden || keeps_numbers(model, given, var)))
			load_wording(model->schema->vars[var], node->meta);
	}
}

/* The given table of a node with probabilities of its own to learn; or NULL. */
static const double *
initial_probabilities(const GivenTables *given, const Model *model, int index)
{
	const ModelNode *node = model->nodes[index];

	return node->kind->has_probabilities && !node->fixed && node->tied_to < 0 ? given->params[index]
																			  : NULL;
}

/* NULL if there are none. A block whose only possible states no row has is left free. */
static bool *
zeros_of(const ModelNode *node, const double *params)
{
	int width = node_width(node);
	bool *zeros = new_array(bool, node_cells(node));
	bool any = false;

	for (int64 start = 0; start < node_cells(node); start += width)
		if (!node->kind->sums_to_one || sum_of(params + start, width) != 0)
			for (int64 cell = start; cell < start + width; cell++)
				any |= zeros[cell] = params[cell] == 0;
	return any ? zeros : NULL;
}

static void
hold_zeros(Model *model, GivenTables *given)
{
	if (!given->has_init)
		bad_argument(errmsg("option \"keep_zeros\" needs option \"init\""),
					 errhint("Give tables in \"init\", with 0 for what is impossible."));
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];
		const double *params = initial_probabilities(given, model, i);

		node->zeros = params != NULL ? zeros_of(node, params) : NULL;
		if (node->zeros != NULL && !node->kind->sums_to_one)
			unsupported(errmsg("option \"keep_zeros\" cannot hold the zeros of the set \"%s\"",
							   node_variable(model, node)->name),
						errhint("Give each such item a boolean column of its own."));
		if (node->zeros != NULL && node->ordinal != NULL)
			unsupported(
				errmsg("option \"keep_zeros\" cannot hold the zeros of the ordinal item \"%s\"",
					   node_variable(model, node)->name),
				errhint("Take it out of option \"ordinal\", or give its table in \"fixed\"."));
		given->holds_zeros |= node->zeros != NULL;
	}
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->tied_to >= 0)
			model->nodes[i]->zeros = model->nodes[model->nodes[i]->tied_to]->zeros;
}

GivenTables
given_tables(Model *model, const Json *options)
{
	GivenTables given = {json_get(options, "init") != NULL, json_get(options, "fixed") != NULL,
						 new_array(double *, model->n_nodes)};
	Source init = read_source(options, "init");
	Source fixed = read_source(options, "fixed");

	if (take_tables(model, &init, &given) == 0 && given.has_init)
		bad_argument(errmsg("no table in option \"init\" matches a variable and its parents"),
					 errhint("Start from a model of the same columns and structure."));
	take_tables(model, &fixed, &given);
	inherit_wording(model, &given, &init);
	inherit_wording(model, &given, &fixed);
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->fixed && given.params[i] != NULL &&
			isnan(sum_of(given.params[i], node_cells(model->nodes[i]))))
			bad_argument(errmsg("the fixed table of \"%s\" lacks a state that the rows have",
								node_variable(model, model->nodes[i])->name),
						 errhint("Add the state to the table, or list it in option \"missing\"."));
	tie_nodes(model, json_get(options, "tied"));
	if (option_bool(options, "keep_zeros", false))
		hold_zeros(model, &given);
	return given;
}

void
given_apply(const GivenTables *given, Model *model, bool init)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		if (given->params[i] == NULL || !(init || node->fixed))
			continue;
		for (int64 cell = 0; cell < node_cells(node); cell++)
			node->params[cell] =
				isnan(given->params[i][cell]) ? node->params[cell] : given->params[i][cell];
		for (int config = 0; node->kind->sums_to_one && config < node->family->n_configs; config++)
			normalize_sum(node_block(node, config), node_width(node));
		for (int config = 0; node->variance > 0 && config < node->family->n_configs; config++)
			node_block(node, config)[node->family->dimension] = node->variance;
	}
	model_copy_ties(model);
}

/* Either value of "keep_zeros" shows that the caller knows, and so does asking for noise. */
void
given_warn_of_zeros(const GivenTables *given, const Model *model, const Json *options,
					Notices *notices)
{
	if (json_get(options, "keep_zeros") != NULL || json_get(options, "antifreeze") != NULL)
		return;
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		const double *params = initial_probabilities(given, model, i);

		for (int64 cell = 0; params != NULL && node->alpha > 0 && cell < node_cells(node); cell++)
			if (params[cell] == 0 && node->params[cell] > 0)
			{
				if (notice_is_new(notices, "zeros", ""))
					ereport(
						WARNING, errcode(ERRCODE_WARNING),
						errmsg("smoothing has refilled the zeros that option \"init\" gives \"%s\"",
							   node_variable(model, node)->name),
						errhint("Set option \"keep_zeros\" to true if they stand for what is "
								"impossible, or to false if they were only a start."));
				return;
			}
	}
}
