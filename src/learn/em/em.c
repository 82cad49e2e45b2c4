/*
 * Tables for a given structure by EM, from rows with gaps and hidden variables.
 *
 * An unknown variable with no known descendant is summed out, not filled in: it tells nothing, and
 * filling it in would only slow the climb. A row whose gaps are all of that sort adds the same
 * counts at every step, so it is counted once.
 */
#include "learn/em/em.h"

#include "data/schema/selection.h"
#include "data/schema/structure.h"
#include "infer/exact/star.h"
#include "learn/em/expectation.h"
#include "learn/learner.h"
#include "math/special.h"
#include "model/evidence/evidence.h"

#define STARTS_WITH_HIDDEN 10

/* Enough noise to leave a point where two states are interchangeable. */
#define FIRST_START_SPREAD 0.05

/* Stochastic EM fills in each copy of a row separately, up to this many. */
#define MOST_DRAWS 100

const OptionSpec e_step_option[] = {
	{"e_step", OPTION_TEXT, "\"mean_field\"", .choices = OPTION_CHOICES("exact", "mean_field")},
	{NULL}};

/* One pass over the rows with gaps. */
typedef struct Pass
{
	NetworkEm *em;
	Filling filling;
	Random *random;
	Value *row;
	Value *chosen;
	Value *filled;
} Pass;

static bool
knows_family(const NetworkEm *em, const Family *family, const Value *row)
{
	const Schema *schema = em->counts->schema;

	for (int p = -1; p < family->n_parents; p++)
	{
		int var = p < 0 ? family->var : family->parents[p];

		if (var >= schema->n || !value_is_known(row[var], schema->vars[var]->kind))
			return false;
	}
	return true;
}

static bool
needs_inference(void *argument, const Value *row, double weight, double repeats)
{
	NetworkEm *em = argument;
	const Schema *schema = em->counts->schema;
	bool open = false;

	for (int v = 0; v < schema->n && !open; v++)
		open =
			value_is_known(row[v], schema->vars[v]->kind) && !knows_family(em, em->settled[v], row);
	for (int v = 0; v < schema->n; v++)
	{
		Family *family = open ? em->available[v] : em->settled[v];

		if (!knows_family(em, family, row))
			continue;
		family_count_row(family, family_config(family, row), row, weight);
		if (family->base != NULL)
			family->base[family_config(family, row)] += repeats;
	}
	return open;
}

/* Chooses the row's unknown states and counts the result; unknown numbers are still averaged. */
static void
count_choice(const Pass *pass, double weight)
{
	Engine *engine = pass->em->engine;
	const Schema *schema = pass->em->task.model->schema;

	engine_choose(engine, pass->filling == FILL_DRAWN ? pass->random : NULL, pass->chosen);
	for (int v = 0; v < schema->n; v++)
		pass->filled[v] = schema->vars[v]->kind == VAR_CATEGORICAL ? pass->chosen[v] : pass->row[v];
	if (engine_collect(engine, &(Question){.row = pass->filled}) > -INFINITY)
		engine_expect(engine, weight);
}

static double
expect_row(const Pass *pass, double weight)
{
	Question question = {.row = pass->row,
						 .maximize = pass->filling == FILL_LIKELIEST,
						 .mean_field = pass->em->mean_field,
						 .remedy = "set option \"e_step\" to \"mean_field\""};
	int draws = pass->filling == FILL_DRAWN ? (int) fmax(fmin(rint(weight), MOST_DRAWS), 1) : 1;
	double log_probability = 0;

	for (int draw = 0; draw < draws; draw++)
	{
		CHECK_FOR_INTERRUPTS();
		log_probability = engine_collect(pass->em->engine, &question);
		if (log_probability == -INFINITY)
			break;
		if (pass->filling == FILL_EXPECTED)
			engine_expect(pass->em->engine, weight);
		else
			count_choice(pass, weight / draws);
	}
	return weight * log_probability;
}

/* Adds the counts of the rows with gaps, and returns their log likelihood. */
static double
expect_open_rows(NetworkEm *em, Filling filling, Random *random, bool unweighted)
{
	const Model *model = em->task.model;
	Pass pass = {em,
				 filling,
				 random,
				 unknown_row(model->schema),
				 unknown_row(model->schema),
				 unknown_row(model->schema)};
	Star *star = filling == FILL_EXPECTED ? star_create(model) : NULL;
	bool done[DATASET_BATCH_ROWS] = {0};
	double log_likelihood = 0;
	const Batch *next;

	engine_refresh(em->engine);
	for (int b = 0; (next = dataset_batch(em->open_rows, b)) != NULL; b++)
	{
		Batch batch = *next;

		batch.weights = unweighted ? batch.repeats : batch.weights;
		if (star != NULL)
			log_likelihood += star_expect(star, &batch, done);
		for (int r = 0; r < batch.n_rows; r++)
			if (!done[r] && batch.weights[r] > 0)
			{
				batch_row(&batch, r, pass.row);
				log_likelihood += expect_row(&pass, batch.weights[r]);
			}
	}
	if (star != NULL)
		star_finish(star);
	return log_likelihood;
}

static double
expect(EmTask *task, Filling filling, Random *random)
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
	return log_likelihood + expect_open_rows(em, filling, random, false);
}

/* The unweighted base of each configuration is its expected number of rows. */
void
network_em_count_bases(NetworkEm *em)
{
	const Model *model = em->task.model;
	double **counts = new_array(double *, model->n_nodes);

	for (int v = 0; v < model->n_nodes; v++)
	{
		counts[v] = model->nodes[v]->family->counts;
		family_allocate(model->nodes[v]->family, model->schema, true);
	}
	expect_open_rows(em, FILL_EXPECTED, NULL, true);
	for (int v = 0; v < model->n_nodes; v++)
	{
		Family *family = model->nodes[v]->family;

		for (int config = 0; config < family->n_configs; config++)
			family->base[config] = em->settled[v]->base[config] + family_weight(family, config);
		family->counts = counts[v];
	}
}

/* A row that knows nothing is not among the open rows, and has the entropy of the prior. */
double
network_em_entropy(NetworkEm *em)
{
	const Model *model = em->task.model;
	const ModelNode *class = model->nodes[model->target];
	Value *row = unknown_row(model->schema);
	Question question = {.row = row, .n_wanted = 1, .wanted = &model->target};
	double entropy = 0;
	const Batch *batch;

	if (em->counts->shards != NULL)
		return em->shard_entropy;
	for (int c = 0; c < node_width(class); c++)
		entropy -= (totals_size(&model->totals) - em->open_rows->weight) *
				   x_log_y(class->params[c], class->params[c]);
	for (int b = 0; (batch = dataset_batch(em->open_rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			const double *posterior;

			batch_row(batch, r, row);
			engine_collect(em->engine, &question);
			posterior = engine_marginal(em->engine, model->target);
			for (int c = 0; c < node_width(class); c++)
				entropy -= batch->weights[r] * x_log_y(posterior[c], posterior[c]);
		}
	return entropy;
}

/*
 * A start is what counting would give, or the margin where a parent is never known, with noise.
 * It is always smoothed, since EM cannot leave a zero.
 */
static void
start_node(const NetworkEm *em, ModelNode *node, int index, Random *random)
{
	const Schema *schema = em->task.model->schema;
	Family *family = node->family;
	int v = family->var;
	double alpha = node->alpha;
	bool guessed;

	family_clear(family);
	family_add(family, em->settled[v], NULL, 1);
	family_add(family, em->available[v], NULL, 1);
	guessed = family_total(family) == 0;
	for (int config = 0; guessed && v < em->counts->schema->n && family->dimension == 0 &&
						 config < family->n_configs;
		 config++)
		family_merge_block(family, family_block(family, config), em->counts->families[v]->counts,
						   1);
	node->alpha = 1;
	node_estimate(node, schema);
	node->alpha = alpha;
	if (!node->fixed)
		node_scatter(
			node, schema,
			(guessed && family->n_parents > 0) || (index > 0 && !guessed) ? 1 : FIRST_START_SPREAD,
			random);
}

static void
start(EmTask *task, int index, Random *random)
{
	NetworkEm *em = (NetworkEm *) task;

	for (int v = 0; v < task->model->n_nodes; v++)
		start_node(em, task->model->nodes[v], index, random);
	if (em->refine_start != NULL)
		em->refine_start(em, index, random);
	if (em->engine == NULL && em->open_rows != NULL)
		em->engine = engine_create(task->model, 0);
}

NetworkEm *
network_em_create(Model *model, const Counts *counts, const Json *options)
{
	NetworkEm *em = new_object(NetworkEm);
	const Schema *schema = model->schema;

	em->task = (EmTask){model, 1, 0, start, expect};
	em->counts = counts;
	em->mean_field = option_is(options, "e_step", "mean_field");
	if (em->mean_field &&
		(option_is(options, "method", "hard") || option_is(options, "method", "stochastic")))
		bad_argument(
			errmsg("method \"%s\" needs the exact E step", option_text(options, "method", "")),
			errhint("Leave out option \"e_step\" or \"method\"."));
	em->settled = new_array(Family *, schema->n);
	em->available = new_array(Family *, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		const Family *family = model->nodes[v]->family;

		em->settled[v] = family_create(schema, v, family->parents, family->n_parents,
									   counts->totals.weighting != WEIGHTING_NONE);
		em->available[v] = family_create(schema, v, family->parents, family->n_parents, false);
		if (v >= counts->schema->n ||
			(family_total(counts->families[v]) == 0 && !variable_is_empty(schema->vars[v])))
			em->task.default_starts = STARTS_WITH_HIDDEN;
	}
	model_require_states(model);
	if (counts->shards != NULL)
	{
		shards_begin(em);
		return em;
	}
	em->open_rows = dataset_build(counts->rows, needs_inference, em);
	em->n_open = (double) em->open_rows->n_rows;
	return em;
}

void
network_em_run(NetworkEm *em, const Json *options, Notices *notices)
{
	em_run(&em->task, options, notices);
	/* With nothing to fill in, the counts are observed ones. */
	if (em->n_open == 0 && json_get(options, "evidence") == NULL &&
		isfinite(conjugate_evidence(em->task.model).log))
		record_evidence(em->task.model, conjugate_evidence(em->task.model));
	if (em->mean_field)
		json_set(em->task.model->meta, "e_step", json_string("mean_field"));
	if (em->counts->shards != NULL)
		shards_finish(em);
	else if (em->counts->totals.weighting != WEIGHTING_NONE)
		network_em_count_bases(em);
}

/* Without a structure, the target is the parent of all. */
static Model *
fit_structure(const ModelKind *kind, const Counts *counts, const Json *options, Notices *notices)
{
	const Json *structure = json_get(options, "structure");
	Model *model = model_create(kind, counts->schema, counts->target, counts->totals);

	for (int v = 0; v < counts->schema->n; v++)
	{
		int n = v != counts->target;
		const int *parents = structure != NULL ? structure_parents(structure, counts->schema, v, &n)
											   : &counts->target;

		model_add(model, family_shape(counts->schema, v, parents, n));
	}
	em_allocate(model);
	model_set_prior(model, prior_of(options, LAPLACE_PRIOR));
	network_em_run(network_em_create(model, counts, options), options, notices);
	return model;
}

static Model *
fit_em(const Counts *counts, const Json *options, Notices *notices)
{
	return fit_structure(&em_kind, counts, options, notices);
}

Model *
fit_semi_supervised(const Counts *counts, const Json *options, Notices *notices)
{
	if (counts->schema->vars[counts->target]->kind != VAR_CATEGORICAL)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("the target \"%s\" is not categorical",
					counts->schema->vars[counts->target]->name),
			 errhint("List it in option \"categorical\", or give it \"bins\"."));
	return fit_structure(&naive_bayes_kind, counts, options, notices);
}

static const OptionSpec em_options[] = {{"hidden", OPTION_OBJECT, "{\"h\": 3}"}, {NULL}};

const Learner em_learner = {.name = "em",
							.argument = "structure",
							.gather = GATHER_ROWS,
							.options = OPTION_LISTS(column_options, weight_options, prior_options,
													target_option, structure_option,
													iteration_options, method_options,
													given_options, e_step_option, em_options),
							.fit = fit_em};
