/*
 * The E step of the EM driver when shards hold the rows: the model goes out, and its expected
 * counts come back. Starts, acceleration, convergence and the trace are the driver's own.
 */
#include "learn/em/expectation.h"

#include "math/special.h"

/* Variational tables sum to less than one, and a stored table cannot; the offset makes up for it.
 */
static Json *
normalize_into_offsets(ModelNode *node)
{
	const Family *family = node->family;
	double *offsets = copy_array(double, node->offsets, family->n_configs);

	if ((family->kind == VAR_CATEGORICAL || family->kind == VAR_WORDS) && node_width(node) > 0)
		for (int config = 0; config < family->n_configs; config++)
		{
			offsets[config] = log(sum_of(node_block(node, config), node_width(node)));
			normalize_sum(node_block(node, config), node_width(node));
		}
	return json_numbers(offsets, family->n_configs);
}

/* A copy without counts. A model that has not started yet gets parameters that will not be used. */
static Model *
model_to_send(const Model *model, Json *offsets)
{
	Model *copy = model_create(model->kind, model->schema, model->target, model->totals);

	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model_add(copy, NULL);

		*node = *model->nodes[v];
		node->family = copy_array(Family, node->family, 1);
		if (node->params == NULL)
			node_estimate(node, model->schema);
		else
			node->params = copy_array(double, node->params, node_cells(node));
		if (node->offsets != NULL)
			json_add(offsets, model->schema->vars[v]->name, normalize_into_offsets(node));
		node->family->counts = node->family->base = NULL;
	}
	return copy;
}

static Expectation *
ask_shards(const NetworkEm *em, const char *pass, Filling filling)
{
	const Shards *shards = em->counts->shards;
	Json *options = json_new_object();
	Json *offsets = json_new_object();
	const Model *model = model_to_send(em->task.model, offsets);
	Expectation *result;

	if (filling == FILL_DRAWN)
		unsupported(errmsg("method \"stochastic\" cannot run on shards"),
					errhint("Its draws follow the order of all the rows. Use another \"method\"."));
	json_add(options, "pass", json_string(pass));
	json_add(options, "method", json_string(filling == FILL_LIKELIEST ? "hard" : "em"));
	json_add(options, "e_step", json_string(em->mean_field ? "mean_field" : "exact"));
	json_add(options, "offsets", offsets);
	result = shards->expect(shards, model, options);
	if (result == NULL || result->model->totals.rows != model->totals.rows)
		fail(
			ERRCODE_T_R_SERIALIZATION_FAILURE,
			errmsg("the shards' rows changed during the run, from %.0f to %.0f", model->totals.rows,
				   result != NULL ? result->model->totals.rows : 0),
			errhint("EM reads the rows once for each iteration. Train while nothing writes them."));
	expectation_require_model(result, model);
	return result;
}

static void
take_counts(Family *into, const Expectation *from)
{
	memcpy(into->counts, from->model->nodes[into->var]->family->counts,
		   family_cells(into) * sizeof(double));
}

static double
expect_on_shards(EmTask *task, Filling filling, Random *random)
{
	const Expectation *result = ask_shards((NetworkEm *) task, "counts", filling);

	for (int v = 0; v < task->model->n_nodes; v++)
		take_counts(task->model->nodes[v]->family, result);
	return result->log_likelihood;
}

/* No row is settled here: the shards add theirs at every step. */
void
shards_begin(NetworkEm *em)
{
	const Expectation *known = ask_shards(em, "known", FILL_EXPECTED);

	for (int v = 0; v < em->task.model->n_nodes; v++)
		take_counts(em->available[v], known);
	em->n_open = known->open_rows;
	em->task.expect = expect_on_shards;
}

/* Fetches the unweighted bases and the entropy, for the final parameters. */
void
shards_finish(NetworkEm *em)
{
	const Expectation *result = ask_shards(em, "all", FILL_EXPECTED);

	for (int v = 0; v < em->task.model->n_nodes; v++)
		em->task.model->nodes[v]->family->base = result->model->nodes[v]->family->base;
	em->shard_entropy = result->entropy;
}
