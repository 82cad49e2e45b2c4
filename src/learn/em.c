/*
 * Tables for a given structure by EM, from rows with gaps and hidden variables.
 *
 * An unknown variable with no known descendant is summed out, not filled in: it tells nothing, and
 * filling it in would only slow the climb. A row whose gaps are all of that sort adds the same
 * counts at every step, so it is counted once.
 */
#include "data/dataset.h"
#include "data/selection.h"
#include "data/structure.h"
#include "infer/engine.h"
#include "learn/em_driver.h"
#include "learn/learner.h"
#include "math/special.h"

#define STARTS_WITH_HIDDEN 10

/* Enough noise to leave a point where two states are interchangeable. */
#define FIRST_START_SPREAD 0.05

typedef struct NetworkEm
{
	EmTask task;
	const Counts *counts;
	Family **settled;	/* the counts of the rows that need no inference */
	Family **available; /* and of every row, in the families that it knows */
	Dataset *open_rows;
	Engine *engine;
} NetworkEm;

static bool
knows_parents(const Schema *schema, const Family *family, const Value *row)
{
	for (int p = 0; p < family->n_parents; p++)
		if (!value_is_known(row[family->parents[p]], schema->vars[family->parents[p]]->kind))
			return false;
	return true;
}

static bool
needs_inference(void *argument, const Value *row, double weight, double repeats)
{
	NetworkEm *em = argument;
	const Schema *schema = em->counts->schema;
	bool open = false;

	for (int v = 0; v < schema->n; v++)
		open |= value_is_known(row[v], schema->vars[v]->kind) &&
				!knows_parents(schema, em->settled[v], row);
	for (int v = 0; v < schema->n; v++)
	{
		Family *family = open ? em->available[v] : em->settled[v];
		int config;

		if (!value_is_known(row[v], family->kind) || !knows_parents(schema, family, row))
			continue;
		config = family_config(family, row);
		family_count_row(family, config, row, weight);
		if (family->base != NULL)
			family->base[config] += repeats;
	}
	return open;
}

/* Adds the expected counts of the rows with gaps, and returns their log likelihood. */
static double
expect_open_rows(NetworkEm *em, bool unweighted)
{
	Value *row = new_array(Value, em->counts->schema->n);
	Question question = {.row = row};
	double log_likelihood = 0;
	const Batch *batch;

	engine_refresh(em->engine);
	for (int b = 0; (batch = dataset_batch(em->open_rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double weight = unweighted ? batch->repeats[r] : batch->weights[r];
			double log_probability;

			CHECK_FOR_INTERRUPTS();
			batch_row(batch, r, row);
			log_probability = engine_collect(em->engine, &question);
			log_likelihood += weight * log_probability;
			if (log_probability > -INFINITY)
				engine_expect(em->engine, weight);
		}
	pfree(row);
	return log_likelihood;
}

static double
expect(EmTask *task)
{
	NetworkEm *em = (NetworkEm *) task;
	double log_likelihood = 0;

	for (int v = 0; v < task->model->n_nodes; v++)
	{
		ModelNode *node = task->model->nodes[v];

		memcpy(node->family->counts, em->settled[v]->counts,
			   family_cells(node->family) * sizeof(double));
		log_likelihood += node_log_likelihood(node);
	}
	return log_likelihood + expect_open_rows(em, false);
}

/* The unweighted base of each configuration is its expected number of rows. */
static void
expect_bases(NetworkEm *em)
{
	const Model *model = em->task.model;
	double **counts = new_array(double *, model->n_nodes);

	for (int v = 0; v < model->n_nodes; v++)
	{
		counts[v] = model->nodes[v]->family->counts;
		family_allocate(model->nodes[v]->family, model->schema, true);
	}
	expect_open_rows(em, true);
	for (int v = 0; v < model->n_nodes; v++)
	{
		Family *family = model->nodes[v]->family;

		for (int config = 0; config < family->n_configs; config++)
			family->base[config] = em->settled[v]->base[config] + family_weight(family, config);
		family->counts = counts[v];
	}
}

/*
 * A start is what counting would give, or the margin where a parent is never known, with noise.
 * It is always smoothed, since EM cannot leave a zero.
 */
static void
start(EmTask *task, int index, Random *random)
{
	NetworkEm *em = (NetworkEm *) task;
	const Model *model = task->model;

	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model->nodes[v];
		Family *family = node->family;
		double alpha = node->alpha;
		bool guessed;

		family_clear(family);
		family_add(family, em->settled[v], NULL, 1);
		family_add(family, em->available[v], NULL, 1);
		guessed = family_total(family) == 0;
		for (int config = 0; guessed && family->dimension == 0 && config < family->n_configs;
			 config++)
			family_merge_block(family, family_block(family, config),
							   em->counts->families[v]->counts, 1);
		node->alpha = 1;
		node_estimate(node, model->schema);
		node->alpha = alpha;
		node_scatter(
			node, model->schema,
			(guessed && family->n_parents > 0) || (index > 0 && !guessed) ? 1 : FIRST_START_SPREAD,
			random);
	}
	if (em->engine == NULL)
		em->engine = engine_create(model, 0);
}

static Model *
fit_em(const Counts *counts, const Doc *options, Notices *notices)
{
	Schema *schema = counts->schema;
	Model *model = model_create("em", schema, counts->target, counts->totals);
	bool weighted = counts->totals.weighting != WEIGHTING_NONE;
	NetworkEm em = {{model, 1, start, expect}, counts};

	em.settled = new_array(Family *, schema->n);
	em.available = new_array(Family *, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		int n;
		const int *parents = structure_parents(doc_get(options, "structure"), schema, v, &n);

		model_add(model, family_create(schema, v, parents, n, false));
		em.settled[v] = family_create(schema, v, parents, n, weighted);
		em.available[v] = family_create(schema, v, parents, n, false);
		if (family_total(counts->families[v]) == 0)
			em.task.default_starts = STARTS_WITH_HIDDEN;
	}
	model_require_states(model);
	model_set_prior(model, prior_of(options, LAPLACE_PRIOR));
	em.open_rows = dataset_build(counts->rows, needs_inference, &em);
	em_run(&em.task, options, notices);
	if (weighted)
		expect_bases(&em);
	return model;
}

static const OptionSpec em_options[] = {{"hidden", OPTION_OBJECT, "{\"h\": 3}"}, {NULL}};

const Learner em_learner = {.name = "em",
							.argument = "structure",
							.gather = GATHER_ROWS,
							.options = OPTION_LISTS(column_options, weight_options, prior_options,
													target_option, structure_option,
													iteration_options, em_options),
							.fit = fit_em};
