/*
 * Averages of models. The stored form has the members' nodes one after another, and for each member
 * its kind, target, meta, weight and number of nodes in "members".
 */
#include "model/kinds/average.h"

#include "math/special.h"
#include "model/stored/stored.h"

static int
observed_variables(const Model *model)
{
	int n = 0;

	for (int v = 0; v < model->schema->n; v++)
		n += !model->schema->vars[v]->hidden;
	return n;
}

/*
 * One reader serves all members, so they must code a row alike. A question is checked against the
 * first member's variables, so the others must have a distribution for the same ones.
 */
static void
require_alike(const Model *average, const Model *member, int index)
{
	if (member->kind->form != FORM_NETWORK)
		unsupported(
			errmsg("a model of kind \"%s\" cannot be part of an average", member->kind->name),
			errhint("Average networks, such as those of bayes.naive_bayes and bayes.tan."));
	for (int v = 0; v < average->schema->n; v++)
	{
		const Variable *var = average->schema->vars[v];
		int same = schema_find(member->schema, var->name);

		if (same < 0 || observed_variables(member) != average->schema->n ||
			!variables_code_alike(var, member->schema->vars[same]) ||
			variable_is_empty(var) != variable_is_empty(member->schema->vars[same]))
			bad_argument(
				errmsg("models 1 and %d of the average read the rows differently", index + 1),
				errdetail("They differ in their variables, or in \"%s\".", var->name),
				errhint("Learn them from the same columns, with the same options for those."));
	}
}

/* The target is the members' own, where all that have an observed one agree on it. */
Model *
average_create(Model **members, const double *weights, int n)
{
	Model *average = model_create(&average_kind, schema_create(), -1, members[0]->totals);
	bool agreed = true;

	average->schema->from_json = members[0]->schema->from_json;
	for (int v = 0; v < members[0]->schema->n; v++)
		if (!members[0]->schema->vars[v]->hidden)
			schema_share(average->schema, members[0]->schema->vars[v]);
	for (int i = 0; i < n; i++)
	{
		int target =
			members[i]->target < 0
				? -1
				: schema_find(average->schema, members[i]->schema->vars[members[i]->target]->name);

		require_alike(average, members[i], i);
		agreed &= target < 0 || average->target < 0 || target == average->target;
		average->target = Max(target, average->target);
	}
	average->target = agreed ? average->target : -1;
	average->n_members = n;
	average->members = members;
	average->member_weights = weights;
	return average;
}

static Stored *
average_store(const Model *average)
{
	Stored *stored = new_object(Stored);
	Json *meta = json_copy(average->meta);
	Json *members = json_new_array();
	int64 capacity = 0;

	stored->format = average->kind->format;
	for (int i = 0; i < average->n_members; i++)
	{
		const Stored *own = model_store(average->members[i]);
		Json *member = json_new_object();

		reserve_array(CurrentMemoryContext, StoredNode, stored->nodes, capacity,
					  stored->n_nodes + own->n_nodes);
		for (int n = 0; n < own->n_nodes; n++)
			stored->nodes[stored->n_nodes++] = own->nodes[n];
		stored->format = Max(stored->format, own->format);
		json_add(member, "kind", json_string(own->kind));
		json_add(member, "target", own->target != NULL ? json_string(own->target) : json_null());
		json_add(member, "nodes", json_number(own->n_nodes));
		json_add(member, "weight", json_number(average->member_weights[i]));
		json_add(member, "meta", own->meta);
		json_append(members, member);
	}
	json_set(meta, "members", members);
	stored->kind = average->kind->name;
	stored->target = average->target >= 0 ? average->schema->vars[average->target]->name : NULL;
	stored->meta = meta;
	return stored;
}

static Model *
average_load(const ModelKind *kind, const Stored *stored)
{
	const Json *list = meta_field(stored->meta, "members", JSON_ARRAY, "average");
	int n = list != NULL ? list->n : 0;
	Model **members = new_array(Model *, n);
	double *weights = new_array(double, n);
	int first = 0;
	Model *average;

	check_fit(stored->meta);
	for (int i = 0; i < n; i++)
	{
		const Json *member = list->items[i];
		Stored own = {.format = stored->format,
					  .kind = option_text(member, "kind", ""),
					  .target = option_text(member, "target", NULL),
					  .n_nodes = (int) meta_number(member, "nodes", 0, stored->n_nodes - first, 0,
												   "a member"),
					  .nodes = stored->nodes + first,
					  .meta = json_get(member, "meta")};

		if (strcmp(own.kind, kind->name) == 0)
			bad_value("an average holds another");
		members[i] = model_load(&own);
		weights[i] = meta_number(member, "weight", 0, 1, 0, "a member");
		first += own.n_nodes;
	}
	if (first != stored->n_nodes || !(fabs(sum_of(weights, n) - 1) < 1e-6))
		bad_value("the members of the average do not account for its nodes and weight");
	average = average_create(members, weights, n);
	average->meta = json_copy(stored->meta);
	average->target =
		stored->target != NULL ? schema_require(average->schema, stored->target, "its target") : -1;
	model_require_states(average);
	return average;
}

static double
average_parameters(const Model *average)
{
	return NAN;
}

const ModelKind average_kind = {
	.name = "average",
	.title = "Average of models",
	.form = FORM_AVERAGE,
	.format = 1,
	.noun = "an average of models",
	.hint = "Score, evaluate or compare it, or take its models from bayes.members.",
	.load = average_load,
	.store = average_store,
	.parameters = average_parameters};
