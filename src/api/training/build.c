/*
 * Models from stored counts, and from tables written by hand.
 */
#include "api/convert/output.h"
#include "api/training/training.h"
#include "learn/networks/tree.h"
#include "math/special.h"
#include "model/class_prior.h"

/* Probabilities typed to three digits, such as 0.333, are scaled to sum to one. */
#define TYPED_SUM_TOLERANCE 0.0021

/* The options given now replace those that the counts were made with. */
static Json *
with_options(const Json *stored, Json *given)
{
	bool has_prior = json_get(given, "alpha") != NULL || json_get(given, "ess") != NULL;

	for (int i = 0; i < stored->n; i++)
	{
		bool is_prior =
			strcmp(stored->keys[i], "alpha") == 0 || strcmp(stored->keys[i], "ess") == 0;

		if (json_get(given, stored->keys[i]) == NULL && !(is_prior && has_prior))
			json_add(given, stored->keys[i], stored->items[i]);
	}
	return given;
}

SQL_FUNCTION(bayes_fit)
{
	Json *given = options_argument(
		fcinfo, 1, OPTION_LISTS(prior_options, root_option, per_class_option, class_prior_option));
	Json *stored;
	const Counts *counts = counts_from_datum(PG_GETARG_DATUM(0), &stored);

	return model_to_datum(fit_tree(counts, with_options(stored, given), NULL));
}

SQL_FUNCTION(bayes_chow_liu_edges)
{
	Json *given = options_argument(fcinfo, 1, OPTION_LISTS(root_option));
	Json *stored;
	const Counts *counts = counts_from_datum(PG_GETARG_DATUM(0), &stored);
	int n;
	const Edge *edges = tree_edges(counts, with_options(stored, given), &n);

	return return_edges(fcinfo, counts->schema, edges, n);
}

SQL_FUNCTION(bayes_cpt)
{
	StoredNode node = {.kind = kind_names[VAR_CATEGORICAL]};
	Json *meta = json_new_object();

	for (int i = 0; i < PG_NARGS(); i++)
		if (PG_ARGISNULL(i) && i != 2)
			fail(ERRCODE_NULL_VALUE_NOT_ALLOWED,
				 errmsg("the name, states and probabilities of a table must not be NULL"),
				 errhint("For example: bayes.cpt('coin', '{heads,tails}', '{}', '{0.5,0.5}')."));
	node.name = string_argument(fcinfo, 0);
	node.states =
		strings_from_datum(PG_GETARG_DATUM(1), psprintf("the states of \"%s\"", node.name));
	if (!PG_ARGISNULL(2))
		node.parents =
			strings_from_datum(PG_GETARG_DATUM(2), psprintf("the parents of \"%s\"", node.name));
	node.params =
		numbers_from_datum(PG_GETARG_DATUM(3), psprintf("the table of \"%s\"", node.name));
	if (node.states.n == 0 || node.params.n == 0 || node.params.n % node.states.n != 0 ||
		(node.parents.n == 0 && node.params.n != node.states.n))
		bad_argument(
			errmsg("the table of \"%s\" has " INT64_FORMAT " probabilities for %d states",
				   node.name, node.params.n, node.states.n),
			errhint("Give one for each state, for each combination of the parents' states, "
					"with the last parent changing fastest."));
	for (int64 start = 0; start < node.params.n; start += node.states.n)
	{
		double *row = node.params.items + start;
		double sum = sum_of(row, node.states.n);

		for (int s = 0; s < node.states.n; s++)
			sum = row[s] >= 0 ? sum : NAN;
		if (!(fabs(sum - 1) <= TYPED_SUM_TOLERANCE))
			bad_argument(errmsg("row " INT64_FORMAT " of the table of \"%s\" is not a distribution",
								start / node.states.n + 1, node.name),
						 errhint("Each run of %d probabilities must be at least 0 and sum to 1.",
								 node.states.n));
		if (fabs(sum - 1) > 1e-14)
			normalize_sum(row, node.states.n);
	}
	json_add(meta, "order", json_string(order_names[ORDER_DECLARED]));
	node.meta = meta;
	return node_to_datum(&node);
}

typedef struct Assembly
{
	Stored stored;
	int64 capacity;
} Assembly;

SQL_FUNCTION(bayes_assemble_step)
{
	MemoryContext context = aggregate_context(fcinfo);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Assembly *assembly = PG_ARGISNULL(0) ? new_object(Assembly) : (Assembly *) PG_GETARG_POINTER(0);
	Stored *stored = &assembly->stored;
	const char *target = PG_NARGS() > 2 && !PG_ARGISNULL(2) ? string_argument(fcinfo, 2) : NULL;

	if (!PG_ARGISNULL(0) &&
		(target == NULL || stored->target == NULL ? target != stored->target
												  : strcmp(target, stored->target) != 0))
		bad_argument(errmsg("the target of bayes.assemble differs between rows"),
					 errhint("Give the same target for every table of a model."));
	stored->target = target;
	if (!PG_ARGISNULL(1))
	{
		reserve_array(context, StoredNode, stored->nodes, assembly->capacity, stored->n_nodes + 1);
		stored->nodes[stored->n_nodes++] = node_from_datum(PG_GETARG_DATUM(1));
	}
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(assembly);
}

SQL_FUNCTION(bayes_assemble_final)
{
	Stored stored = ((Assembly *) PG_GETARG_POINTER(0))->stored;

	if (stored.n_nodes == 0)
		PG_RETURN_NULL();
	stored.format = network_kind.format;
	stored.kind = network_kind.name;
	return model_to_datum(model_load(&stored));
}
