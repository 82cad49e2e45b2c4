/*
 * From the stored form to a model or counts, checking as it goes.
 *
 * Stored values lie in users' tables and dumps, so they are never rewritten. A change that an older
 * reader would misread takes a new format. To add one, raise HIGHEST_FORMAT, give the new number
 * only to the values that need it, and convert the older meaning here, by stored->format. Then
 * describe it in docs/storage.md, freeze fixtures beside sql/format2/, and raise the number in the
 * tests that try an unknown format.
 */
#include "model/stored/stored.h"

#include "model/kinds/style.h"
#include "model/kinds/undirected.h"
#include "model/logit/membership.h"

/* Keys that Variable, ModelNode and Totals hold in fields of their own. */
static const char *const node_keys[] = {
	"zeros",   "order",	   "normalize", "missing_as_state", "hidden",  "truncated", "missing",
	"cuts",	   "margin",   "alpha",		"pooled",			"when",	   "base",		"fixed",
	"tied_to", "variance", "label",		"state_labels",		"squares", "scale",		"covariate",
	NULL};
static const char *const model_keys[] = {"rows",	  "weighting", "weight", "weight_squares",
										 "json_rows", "design",	   NULL};

static Json *
other_keys(const Json *meta, const char *const *keys, const char *owner)
{
	Json *others = json_new_object();

	if (meta != NULL && meta->kind != JSON_OBJECT)
		bad_value("the meta of \"%s\" is not an object", owner);
	for (int i = 0; meta != NULL && i < meta->n; i++)
	{
		const char *const *key = keys;

		while (*key != NULL && (**key != *meta->keys[i] || strcmp(*key, meta->keys[i]) != 0))
			key++;
		if (*key == NULL)
			json_add(others, meta->keys[i], meta->items[i]);
	}
	return others;
}

static bool
meta_flag(const Json *meta, const char *key, const char *owner)
{
	return meta_field(meta, key, JSON_BOOL, owner) != NULL && option_bool(meta, key, false);
}

static int
meta_choice(const Json *meta, const char *key, const char *const *names, int n, const char *owner)
{
	const Json *field = meta_field(meta, key, JSON_STRING, owner);

	return field != NULL ? name_position(field->text, names, n, key) : 0;
}

static void
load_cuts(Variable *var, const Json *meta)
{
	var->cuts = meta_numbers(meta, "cuts", -1, var->name);
	if (var->cuts == NULL)
		return;
	var->n_cuts = json_get(meta, "cuts")->n;
	if (var->kind != VAR_CATEGORICAL || var->order != ORDER_DECLARED ||
		var->n_states <= var->n_cuts)
		bad_value("the cut points of \"%s\" do not match its states", var->name);
	for (int i = 1; i < var->n_cuts; i++)
		if (var->cuts[i] <= var->cuts[i - 1])
			bad_value("the cut points of \"%s\" do not increase", var->name);
}

/* Gives the variable the stored label and state labels, where it has none of its own. */
void
load_wording(Variable *var, const Json *meta)
{
	const Json *label = meta_field(meta, "label", JSON_STRING, var->name);
	const Json *codes = meta_field(meta, "state_labels", JSON_OBJECT, var->name);

	if (codes != NULL && !is_object_of_strings(codes))
		bad_value("the state labels of \"%s\" must be strings", var->name);
	if (label != NULL && (var->wording == NULL || var->wording->label == NULL))
		wording_add_label(&var->wording, var->keys.context, label->text);
	if (var->wording == NULL || var->wording->codes.n == 0)
		wording_add_codes(&var->wording, var->keys.context, codes);
}

static void
load_variable(Schema *schema, const StoredNode *stored)
{
	const char *name = stored->name;
	const Json *meta = stored->meta;
	const Json *missing = meta_field(meta, "missing", JSON_ARRAY, name);
	Variable *var = schema_add(
		schema, name, name_position(stored->kind, kind_names, N_VAR_KINDS, "kind of node"));

	var->seen = true;
	var->order = meta_choice(meta, "order", order_names, N_ORDERS, name);
	var->normalize = meta_flag(meta, "normalize", name);
	var->missing_as_state = meta_flag(meta, "missing_as_state", name);
	var->hidden = meta_flag(meta, "hidden", name);
	var->truncated = meta_flag(meta, "truncated", name);
	for (int i = 0; missing != NULL && i < missing->n; i++)
	{
		if (missing->items[i]->kind != JSON_STRING)
			bad_value("the missing codes of \"%s\" must be strings", name);
		variable_add_missing(var, missing->items[i]->text);
	}
	if (kind_is_number(var->kind) && stored->states.n > 0)
		bad_value("\"%s\" is a number, so it can have no states", name);
	for (int s = 0; s < stored->states.n; s++)
		if (variable_intern(var, span_of(stored->states.items[s])) != s)
			bad_value("\"%s\" has the state \"%s\" twice", name, clipped(stored->states.items[s]));
	load_cuts(var, meta);
	load_wording(var, meta);
}

static Family *
load_shape(const Schema *schema, const StoredNode *stored)
{
	int var = schema_find(schema, stored->name);
	int parents[MAX_PARENTS];

	if (stored->parents.n > MAX_PARENTS)
		bad_value("\"%s\" has more than %d parents", stored->name, MAX_PARENTS);
	for (int p = 0; p < stored->parents.n; p++)
	{
		parents[p] = schema_find(schema, stored->parents.items[p]);
		if (parents[p] < 0)
			bad_value("\"%s\" has the parent \"%s\", which has no table", stored->name,
					  clipped(stored->parents.items[p]));
		for (int earlier = 0; earlier < p; earlier++)
			if (parents[earlier] == parents[p])
				bad_value("\"%s\" has the parent \"%s\" twice", stored->name,
						  stored->parents.items[p]);
	}
	return family_shape(schema, var, parents, stored->parents.n);
}

static void
load_margin(const Schema *schema, const Family *family, const StoredNode *stored)
{
	Variable *var = schema->vars[family->var];
	Family *margin;

	if (kind_is_bag(var->kind))
		return;
	margin = family_shape(schema, family->var, NULL, 0);
	margin->counts = meta_numbers(stored->meta, "margin", margin->width, var->name);
	if (margin->counts != NULL)
		check_counts(margin, var->name);
	else if (family->counts != NULL)
		margin->counts = family_margin(family);
	var->margin = margin->counts;
}

/* The parameters have been checked, so each block keeps a cell that is possible. */
static const bool *
load_zeros(const ModelNode *node, const StoredNode *stored)
{
	const double *places = meta_numbers(stored->meta, "zeros", -1, stored->name);
	int n = places != NULL ? json_get(stored->meta, "zeros")->n : 0;
	bool *zeros = n > 0 ? new_array(bool, node_cells(node)) : NULL;

	for (int i = 0; i < n; i++)
	{
		if (!node->kind->sums_to_one || places[i] < 0 || places[i] >= (double) node_cells(node) ||
			node->params[(int64) places[i]] != 0)
			bad_value("\"zeros\" in the meta of \"%s\" lists a cell that is not zero",
					  stored->name);
		zeros[(int64) places[i]] = true;
	}
	return zeros;
}

static void
load_node(Model *model, const StoredNode *stored)
{
	const char *name = stored->name;
	const Json *when = meta_field(stored->meta, "when", JSON_STRING, name);
	Family *family = load_shape(model->schema, stored);
	ModelNode *node = model_add(model, family);

	node->meta = other_keys(stored->meta, node_keys, name);
	node->alpha = meta_number(stored->meta, "alpha", 0, 1e15, 0, name);
	node->pooled = (int) meta_number(stored->meta, "pooled", 0, family->n_given, 0, name);
	node->fixed = meta_flag(stored->meta, "fixed", name);
	node->covariate = meta_flag(stored->meta, "covariate", name);
	node->variance = meta_number(stored->meta, "variance", 0, 1e200, 0, name);
	if (when != NULL && model->target >= 0 && model->target != family->var &&
		model->schema->vars[model->target]->kind == VAR_CATEGORICAL)
		node->when = variable_find(model->schema->vars[model->target], span_of(when->text));
	if (when != NULL && node->when < 0)
		bad_value("\"%s\" applies when the target is \"%s\", which is not one of its states", name,
				  clipped(when->text));

	if (model->kind != &counts_kind)
	{
		check_length(stored->params, node_cells(node), "parameters", name);
		node->params = stored->params.n > 0 ? stored->params.items : new_array(double, 0);
		if (model->kind->undirected)
			check_potential(model, node);
		else
		{
			check_params(node, name);
			node->zeros = load_zeros(node, stored);
			scale_load(node, stored);
		}
	}
	if (stored->counts.n > 0 || family_cells(family) == 0)
	{
		check_length(layers_load(family, stored, model->totals.design), family_cells(family),
					 "counts", name);
		family->counts = stored->counts.n > 0 ? stored->counts.items : new_array(double, 0);
		family->base = meta_numbers(stored->meta, "base", family->n_configs, name);
		check_counts(family, name);
	}
	if (model->n_nodes <= model->schema->n)
		load_margin(model->schema, family, stored);
	else if (family->kind != name_position(stored->kind, kind_names, N_VAR_KINDS, "kind of node") ||
			 (family->counts == NULL) != (model->nodes[family->var]->family->counts == NULL))
		bad_value("the tables of \"%s\" are not of one kind", name);
}

/* A tie to a table that is not in the model, as after picking nodes by hand, is dropped. */
static void
load_ties(Model *model, const Stored *stored)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		int leader =
			schema_find(model->schema, option_text(stored->nodes[i].meta, "tied_to", NULL));
		ModelNode *node = model->nodes[i];

		if (leader < 0)
			continue;
		if (json_get(stored->nodes[leader].meta, "tied_to") != NULL ||
			!nodes_are_alike(node, model->nodes[leader]) ||
			(node->family->counts == NULL) != (model->nodes[leader]->family->counts == NULL))
			bad_value("\"%s\" cannot be tied to \"%s\"", stored->nodes[i].name,
					  stored->nodes[leader].name);
		node->tied_to = leader;
		model->nodes[leader]->n_tied++;
	}
}

static Totals
load_totals(const Json *meta)
{
	Totals totals = {.weighting =
						 meta_choice(meta, "weighting", weighting_names, N_WEIGHTINGS, "model"),
					 .rows = meta_number(meta, "rows", 0, 1e18, 0, "model")};

	totals.weight = meta_number(meta, "weight", 0, 1e80, totals.rows, "model");
	totals.squares = meta_number(meta, "weight_squares", 0, 1e160, totals.rows, "model");
	totals.design = design_load(meta, totals.weighting);
	if (totals.rows != rint(totals.rows))
		bad_value("the number of rows is not whole");
	return totals;
}

/* Checks what a model's meta says of its prior and its fit. */
void
check_fit(const Json *meta)
{
	static const char *const tallies[] = {"iterations", "starts", "starts_at_best"};
	static const char *const figures[] = {"log_likelihood", "log_evidence", "entropy"};
	const char *prior = json_get(meta, "ess") != NULL ? "ess" : "alpha";

	if (json_get(meta, "alpha") != NULL && json_get(meta, "ess") != NULL)
		bad_value("its meta has both \"alpha\" and \"ess\"");
	meta_number(meta, option_is(meta, prior, "auto") ? "chosen" : prior, 0, 1e15, 0, "model");
	for (size_t i = 0; i < lengthof(tallies); i++)
		meta_number(meta, tallies[i], 0, INT_MAX, 0, "model");
	for (size_t i = 0; i < lengthof(figures); i++)
		if (isinf(option_number(meta, figures[i], 0)))
			bad_value("\"%s\" in the meta of \"model\" is out of range", figures[i]);
}

static Schema *
load_schema(const Stored *stored)
{
	Schema *schema = schema_create();

	schema->from_json = meta_flag(stored->meta, "json_rows", "model");
	for (int i = 0; i < stored->n_nodes; i++)
	{
		const StoredNode *node = &stored->nodes[i];

		if (node->name == NULL)
			bad_value("node %d has no name", i + 1);
		if (schema_find(schema, node->name) >= 0 && node->states.n > 0)
			bad_value("\"%s\" has two tables", node->name);
		if (schema_find(schema, node->name) >= 0)
			continue;
		if (i > schema->n)
			bad_value("\"%s\" has two tables", stored->nodes[schema->n].name);
		load_variable(schema, node);
	}
	return schema;
}

static void
check_format(const Stored *stored)
{
	if (stored->format < 1 || stored->format > HIGHEST_FORMAT)
		unsupported(
			errmsg("the value has format %d, but this version of bayes reads formats 1 to %d",
				   stored->format, HIGHEST_FORMAT),
			errhint("A value from a later version needs that version of the extension."));
}

static Model *
load_variables(const ModelKind *kind, const Stored *stored)
{
	Schema *schema = load_schema(stored);
	Model *model = model_create(kind, schema, -1, load_totals(stored->meta));

	model->meta = other_keys(stored->meta, model_keys, "model");
	check_fit(model->meta);
	if (stored->target != NULL)
		model->target = schema_require(model->schema, stored->target, "its target");
	for (int i = 0; i < stored->n_nodes; i++)
		load_node(model, &stored->nodes[i]);
	load_ties(model, stored);
	for (int part = model_parts(model) - 1; part >= 0; part--)
		part_order(model, model_part(model, part));
	return model;
}

static Model *
load(const ModelKind *kind, const Stored *stored)
{
	Stored variables = *stored;
	Model *model;

	variables.n_nodes = nodes_before_arrays(stored);
	model = load_variables(kind, &variables);
	arrays_load(model, stored);
	return model;
}

Model *
model_load_nodes(const ModelKind *kind, const Stored *stored)
{
	Model *model = load(kind, stored);

	if (model->n_nodes == 0)
		bad_value("it has no nodes");
	for (int v = 0; v < model->schema->n; v++)
		if (kind_has_steps(model->schema->vars[v]->kind))
			bad_value("\"%s\" is a whole sequence, which no table describes",
					  model->schema->vars[v]->name);
	model_require_states(model);
	for (int i = 0; i < model->n_nodes; i++)
		if (model->nodes[i]->when >= 0 && model->nodes[model->target]->family->n_parents > 0)
			bad_value("the target chooses the tables, so it can have no parents");
	style_set_scores(model);
	membership_load(model);
	return model;
}

Model *
model_load(const Stored *stored)
{
	const ModelKind *kind;

	check_format(stored);
	kind = model_kind_named(stored->kind);
	if (stored->format < kind->format)
		bad_value("format %d has no models of the kind \"%s\"", stored->format, kind->name);
	return kind->load(kind, stored);
}

/* Beside the pairs, each variable's own counts must have the target as their only parent. */
static void
load_pairs(Counts *counts, const Stored *stored)
{
	const Schema *schema = counts->schema;
	Pairs *pairs;

	for (int v = 0; v < schema->n; v++)
	{
		const Family *family = counts->families[v];

		if (family->n_parents != (counts->target >= 0 && v != counts->target) ||
			(family->n_parents > 0 && family->parents[0] != counts->target) ||
			(v == counts->target && family->kind != VAR_CATEGORICAL))
			bad_value("the counts of \"%s\" are not given the target", schema->vars[v]->name);
	}
	pairs = counts->pairs = pairs_shape(schema, counts->target);
	pair_layers_load(pairs, stored, counts->totals.design);
	check_length(stored->pair_rows, counts->totals.weighting != WEIGHTING_NONE ? pairs->n_cells : 0,
				 "numbers", "pair_rows");
	pairs->counts = pairs->n_cells > 0 ? stored->pairs.items : new_array(double, 0);
	if (counts->totals.weighting != WEIGHTING_NONE)
		pairs->base = pairs->n_cells > 0 ? stored->pair_rows.items : pairs->counts;
	check_weights(pairs->base, stored->pair_rows.n, "pair_rows");

	for (int j = 0; j < pairs->n_features; j++)
		for (int i = 0; i < j; i++)
		{
			int a = pairs->features[i];
			int b = pairs->features[j];
			Family *family = pair_stored_shape(schema, counts->target, a, b);

			CHECK_FOR_INTERRUPTS();
			family->counts = pairs->counts + pairs_offset(pairs, a, b);
			check_counts(family, "pairs");
			family->n_layers = 1;
			for (int layer = 0; layer < pairs->n_layers; layer++)
			{
				family->layers = pairs->layers + layer * pairs->n_cells + pairs_offset(pairs, a, b);
				check_layers(family, "pairs");
			}
			pfree(family);
		}
}

Counts *
counts_load(const Stored *stored, bool with_pairs)
{
	Counts *counts;

	check_format(stored);
	counts = counts_of_model(load(&counts_kind, stored));
	if (with_pairs)
		load_pairs(counts, stored);
	return counts;
}
