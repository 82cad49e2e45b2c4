/*
 * Option "nets": further rows of a crosstab, each of which adds up some states.
 */
#include "assess/crosstab/crosstab.h"

#include "data/schema/matching.h"
#include "data/schema/naming.h"

#define NETS_HINT errhint("For example: {\"nets\": {\"q1\": {\"top two\": [4, 5]}}}.")

static bool
key_names(const char *key, const Schema *schema, const Variable *var)
{
	if (!name_is_pattern(key) || schema_find(schema, key) >= 0)
		return strcmp(key, var->name) == 0;
	return var->kind == VAR_CATEGORICAL && pattern_matches(key, var->name);
}

/* UNKNOWN if nobody gave this answer. */
static int
state_if_any(const Variable *var, const char *label)
{
	if (variable_find(var, span_of(label)) == UNKNOWN &&
		matcher_find(matcher_create(var, CurrentMemoryContext), span_of(label)).state == UNKNOWN)
		return UNKNOWN;
	return state_require(var, label);
}

/* The first variable that a key names, and that has the state unless that is NULL. */
static const Variable *
first_named(const char *key, const Schema *schema, const char *state)
{
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		CHECK_FOR_INTERRUPTS();
		if (key_names(key, schema, var) && (state == NULL || state_if_any(var, state) != UNKNOWN))
			return var;
	}
	return NULL;
}

static void
check_key(const char *key, const Schema *schema)
{
	const Variable *var;

	if (!name_is_pattern(key))
		schema_require(schema, key, "option \"nets\"");
	var = first_named(key, schema, NULL);
	if (var == NULL)
		bad_argument(
			errmsg("\"%s\" in option \"nets\" matches no categorical variable", clipped(key)),
			errhint("In a pattern, * stands for any characters."));
	if (var->kind != VAR_CATEGORICAL)
		bad_argument(errmsg("option \"nets\" names \"%s\", which is not categorical", var->name),
					 var->kind == VAR_SET
						 ? errhint("Items overlap, so their shares do not add up. Learn from a "
								   "column such as items && '{a,b}'.")
						 : errhint("Learn with it in option \"categorical\" or \"bins\"."));
}

static void
check_net(const char *key, const char *name, const Json *states, const Schema *schema)
{
	bool listed = states->kind == JSON_ARRAY && states->n > 0;

	for (int i = 0; listed && i < states->n; i++)
		listed = states->items[i]->text != NULL;
	if (!listed)
		bad_argument(
			errmsg("net \"%s\" in option \"nets\" must be a list of states", clipped(name)),
			NETS_HINT);
	for (int i = 0; i < states->n; i++)
		if (first_named(key, schema, states->items[i]->text) == NULL)
			state_require(first_named(key, schema, NULL), states->items[i]->text);
}

/* Of the questions that a pattern matches, some may lack a state, but one must have it. */
void
nets_check(const Json *nets, const Schema *schema)
{
	for (int k = 0; nets != NULL && k < nets->n; k++)
	{
		const Json *own = nets->items[k];

		check_key(nets->keys[k], schema);
		if (own->kind != JSON_OBJECT)
			bad_argument(errmsg("option \"nets\" must give each net of \"%s\" a name",
								clipped(nets->keys[k])),
						 NETS_HINT);
		for (int i = 0; i < own->n; i++)
			check_net(nets->keys[k], own->keys[i], own->items[i], schema);
	}
}

static CrosstabRow
net_row(const Crosstab *table, const char *name, const Json *labels)
{
	const Variable *var = table->var;
	CrosstabRow row = {name, 0, new_array(int, labels->n)};
	bool *listed = new_array(bool, var->n_states);

	for (int r = 0; r < table->n_rows; r++)
		if (strcmp(table->rows[r].name, name) == 0)
			bad_argument(
				errmsg("\"%s\" already has a state or net called \"%s\"", var->name, clipped(name)),
				errhint("Give it another name in option \"nets\"."));
	for (int i = 0; i < labels->n; i++)
	{
		int state = state_if_any(var, labels->items[i]->text);

		CHECK_FOR_INTERRUPTS();
		if (state != UNKNOWN && !listed[state])
		{
			listed[state] = true;
			row.states[row.n_states++] = state;
		}
	}
	pfree(listed);
	return row;
}

/* A variable with none of a net's states is on some other scale, and does not get that net. */
void
crosstab_add_nets(Crosstab *table, const Json *nets)
{
	int64 capacity = table->n_rows;

	for (int k = 0; nets != NULL && k < nets->n; k++)
	{
		const Json *own = nets->items[k];

		if (!key_names(nets->keys[k], table->model->schema, table->var))
			continue;
		for (int i = 0; i < own->n; i++)
		{
			CrosstabRow row = net_row(table, own->keys[i], own->items[i]);

			reserve_array(CurrentMemoryContext, CrosstabRow, table->rows, capacity,
						  table->n_rows + 1);
			if (row.n_states > 0)
				table->rows[table->n_rows++] = row;
		}
	}
}
