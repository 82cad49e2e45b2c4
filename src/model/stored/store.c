/*
 * From a model or counts to the stored form. Meta leaves out whatever has its default.
 */
#include "model/stored/stored.h"

static void
set_flag(Json *meta, const char *key, bool flag)
{
	if (flag)
		json_set(meta, key, json_bool(true));
}

static bool
margin_follows_from_counts(const Variable *var, const Family *family)
{
	const double *derived = family->counts != NULL ? family_margin(family) : NULL;

	for (int i = 0; derived != NULL && i < margin_width(var); i++)
		if (fabs(derived[i] - var->margin[i]) > 1e-12 * fabs(var->margin[i]))
			return false;
	return derived != NULL;
}

static void
describe_variable(Json *meta, const Variable *var, const Family *family)
{
	if (var->order != ORDER_TEXT)
		json_set(meta, "order", json_string(order_names[var->order]));
	set_flag(meta, "normalize", var->normalize);
	set_flag(meta, "missing_as_state", var->missing_as_state);
	set_flag(meta, "hidden", var->hidden);
	set_flag(meta, "truncated", var->truncated);
	if (var->n_missing > 0)
		json_set(meta, "missing", json_strings(var->missing, var->n_missing));
	wording_store(var->wording, meta);
	if (var->cuts != NULL)
		json_set(meta, "cuts", json_numbers(var->cuts, var->n_cuts));
	if (var->margin != NULL && !margin_follows_from_counts(var, family))
		json_set(meta, "margin", json_numbers(var->margin, margin_width(var)));
}

static Json *
zero_places(const ModelNode *node)
{
	Json *places = json_new_array();

	for (int64 cell = 0; cell < node_cells(node); cell++)
		if (node->zeros[cell])
			json_append(places, json_number((double) cell));
	return places;
}

static StoredNode
store_node(const Model *model, int index, int *format)
{
	const ModelNode *node = model->nodes[index];
	const Family *family = node->family;
	const Variable *var = node_variable(model, node);
	Json *meta = json_copy(node->meta);
	StoredNode stored = {.name = var->name, .kind = kind_names[var->kind], .meta = meta};
	int needed;

	stored.parents = (Strings){family->n_parents, new_array(const char *, family->n_parents)};
	for (int p = 0; p < family->n_parents; p++)
		stored.parents.items[p] = model->schema->vars[family->parents[p]]->name;
	if (node->params != NULL)
		stored.params = (Numbers){node_cells(node), node->params};
	if (family->counts != NULL)
		stored.counts = (Numbers){family_cells(family), family->counts};
	needed = layers_store(&stored, meta, family, model->totals.design);
	*format = Max(*format, needed);
	needed = scale_store(meta, node);
	*format = Max(*format, needed);

	/* Only a variable's first node describes it. */
	if (index < model->schema->n)
	{
		stored.states = (Strings){var->n_states, var->states};
		describe_variable(meta, var, family);
	}
	if (node->alpha > 0)
		json_set(meta, "alpha", json_number(node->alpha));
	set_flag(meta, "fixed", node->fixed);
	set_flag(meta, "covariate", node->covariate);
	if (node->zeros != NULL)
		json_set(meta, "zeros", zero_places(node));
	if (node->tied_to >= 0)
		json_set(meta, "tied_to", json_string(model->schema->vars[node->tied_to]->name));
	if (node->variance > 0)
		json_set(meta, "variance", json_number(node->variance));
	if (node->pooled > 0)
		json_set(meta, "pooled", json_number(node->pooled));
	if (node->when >= 0)
		json_set(meta, "when", json_string(model->schema->vars[model->target]->states[node->when]));
	if (family->base != NULL)
		json_set(meta, "base", json_numbers(family->base, family->n_configs));
	return stored;
}

Stored *
model_store_nodes(const Model *model)
{
	Stored *stored = new_object(Stored);
	Json *meta = json_copy(model->meta);

	stored->format = model->kind->format;
	stored->kind = model->kind->name;
	stored->target = model->target >= 0 ? model->schema->vars[model->target]->name : NULL;
	stored->n_nodes = model->n_nodes;
	stored->nodes = new_array(StoredNode, model->n_nodes);
	for (int i = 0; i < model->n_nodes; i++)
		stored->nodes[i] = store_node(model, i, &stored->format);
	arrays_store(stored, model);

	if (model->totals.rows > 0)
		json_set(meta, "rows", json_number(model->totals.rows));
	if (model->totals.weighting != WEIGHTING_NONE)
	{
		json_set(meta, "weighting", json_string(weighting_names[model->totals.weighting]));
		json_set(meta, "weight", json_number(model->totals.weight));
		json_set(meta, "weight_squares", json_number(model->totals.squares));
	}
	design_store(meta, model->totals.design);
	set_flag(meta, "json_rows", model->schema->from_json);
	stored->meta = meta;
	return stored;
}

Stored *
model_store(const Model *model)
{
	return model->kind->store(model);
}

Stored *
counts_store(const Counts *counts, const Json *meta)
{
	Model *model = model_of_counts(&counts_kind, counts);
	const Pairs *pairs = counts->pairs;
	Stored *stored;

	model->meta = json_copy(meta);
	stored = model_store_nodes(model);
	if (pairs != NULL)
	{
		stored->pairs = (Numbers){pairs->n_cells, pairs->counts};
		stored->pair_rows = (Numbers){pairs->base != NULL ? pairs->n_cells : 0, pairs->base};
		pair_layers_store(stored, pairs, counts->totals.design);
	}
	return stored;
}
