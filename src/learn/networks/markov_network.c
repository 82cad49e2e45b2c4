/*
 * Potentials for given cliques, by iterative scaling (Deming and Stephan 1940) or by gradient.
 *
 * Both compare each clique's counts, with the rows clamped, to its margin in the free model.
 * Smoothing adds imaginary rows spread evenly over the joint table: only then do the smoothed
 * counts of cliques that overlap agree, so that some model can match them all.
 */
#include "data/rows/dataset.h"
#include "data/schema/selection.h"
#include "infer/exact/engine.h"
#include "learn/em/em_driver.h"
#include "learn/learner.h"
#include "learn/networks/scaling.h"
#include "math/special.h"

#define STARTS_WITH_HIDDEN 10
#define DEFAULT_PRIOR ((Prior){true, 1})

/* The coordinate that stands for a potential of zero. */
#define LOG_ZERO (-800.0)

#define CLIQUES_HINT "Give an array of arrays of names, as in '[[\"a\", \"b\"], [\"b\", \"c\"]]'."
#define FIT_REMEDY "use smaller cliques, or fewer loops among them"

typedef struct MarkovFit
{
	EmTask task;
	Engine *engine;
	Family **complete; /* the counts of the rows without gaps */
	Dataset *open_rows;
	double weight;
	double imaginary_rows;
	bool has_hidden;
} MarkovFit;

static bool
has_gaps(void *argument, const Value *row, double weight, double repeats)
{
	MarkovFit *fit = argument;
	const Model *model = fit->task.model;

	fit->weight += weight;
	for (int v = 0; v < model->schema->n; v++)
		if (row[v].code == UNKNOWN)
			return true;
	for (int i = 0; i < model->n_nodes; i++)
	{
		Family *family = fit->complete[i];
		int config = family_config(family, row);

		family_count_row(family, config, row, weight);
		if (family->base != NULL)
			family->base[config] += repeats;
	}
	return false;
}

/* Runs the model with nothing clamped, and returns the log of its normaliser. */
static double
run_free(const MarkovFit *fit)
{
	engine_refresh(fit->engine);
	return engine_run_free(fit->engine, FIT_REMEDY);
}

/* Adds the expected counts of the rows with gaps, and returns their unnormalised log likelihood. */
static double
expect_open_rows(const MarkovFit *fit, bool unweighted)
{
	Value *row = unknown_row(fit->task.model->schema);
	Question question = {.row = row, .relative = true, .remedy = FIT_REMEDY};
	double sum = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(fit->open_rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double weight = unweighted ? batch->repeats[r] : batch->weights[r];
			double log_product;

			CHECK_FOR_INTERRUPTS();
			if (weight == 0)
				continue;
			batch_row(batch, r, row);
			log_product = engine_collect(fit->engine, &question);
			if (log_product > -INFINITY)
				engine_expect(fit->engine, weight);
			sum += weight * log_product;
		}
	return sum;
}

static double
expect(EmTask *task, Filling filling, Random *random)
{
	const MarkovFit *fit = (MarkovFit *) task;
	double log_likelihood = -fit->weight * run_free(fit);

	for (int i = 0; i < task->model->n_nodes; i++)
	{
		ModelNode *node = task->model->nodes[i];

		memcpy(node->family->counts, fit->complete[i]->counts, node_cells(node) * sizeof(double));
		log_likelihood += node_log_likelihood(node);
	}
	return log_likelihood + expect_open_rows(fit, false);
}

/* The log likelihood of the imaginary rows that smoothing adds. */
static double
log_prior(const EmTask *task)
{
	const MarkovFit *fit = (const MarkovFit *) task;

	if (fit->imaginary_rows == 0)
		return 0;
	return model_log_prior(task->model) - fit->imaginary_rows * run_free(fit);
}

/* Sets a potential, scaled so that its largest cell is one. */
static void
set_potential(ModelNode *node, const double *logs)
{
	int64 n = node_cells(node);
	double largest = largest_of(logs, n);

	CHECK_FOR_INTERRUPTS();
	for (int64 cell = 0; cell < n; cell++)
		node->params[cell] = logs[cell] <= LOG_ZERO ? 0 : exp(logs[cell] - largest);
}

/* One sweep: each potential in turn is scaled so that its margin matches its counts. */
static void
scale_potentials(EmTask *task)
{
	const MarkovFit *fit = (MarkovFit *) task;
	double total = fit->weight + fit->imaginary_rows;

	for (int i = 0; i < task->model->n_nodes; i++)
	{
		ModelNode *node = task->model->nodes[i];
		int64 n = node_cells(node);
		double *cells = new_array(double, n);

		if (run_free(fit) == -INFINITY)
			return;
		engine_clique_margin(fit->engine, i, 1, cells);
		for (int64 cell = 0; cell < n; cell++)
		{
			double wanted = (node->family->counts[cell] + node->alpha) / total;

			cells[cell] = scaled_log(node->params[cell], wanted, cells[cell]);
		}
		set_potential(node, cells);
		pfree(cells);
	}
}

static void
read_logs(const EmTask *task, double *x)
{
	for (int i = 0; i < task->model->n_nodes; i++)
		for (int64 cell = 0; cell < node_cells(task->model->nodes[i]); cell++)
			*x++ = fmax(log(task->model->nodes[i]->params[cell]), LOG_ZERO);
}

static void
write_logs(EmTask *task, const double *x)
{
	for (int i = 0; i < task->model->n_nodes; i++)
	{
		set_potential(task->model->nodes[i], x);
		x += node_cells(task->model->nodes[i]);
	}
}

static void
clamped_minus_free(const EmTask *task, const double *x, double *gradient)
{
	const MarkovFit *fit = (const MarkovFit *) task;
	bool possible = run_free(fit) > -INFINITY;

	for (int i = 0; i < task->model->n_nodes; i++)
	{
		const ModelNode *node = task->model->nodes[i];

		for (int64 cell = 0; cell < node_cells(node); cell++)
			gradient[cell] = node->family->counts[cell] + node->alpha;
		if (possible)
			engine_clique_margin(fit->engine, i, -(fit->weight + fit->imaginary_rows), gradient);
		gradient += node_cells(node);
	}
}

static const Coordinates log_potentials = {read_logs, write_logs, clamped_minus_free};

/* Flat potentials would leave the states of a hidden variable interchangeable for ever. */
static void
start(EmTask *task, int index, Random *random)
{
	bool scatter = ((MarkovFit *) task)->has_hidden || index > 0;

	for (int i = 0; i < task->model->n_nodes; i++)
	{
		ModelNode *node = task->model->nodes[i];

		for (int64 cell = 0; cell < node_cells(node); cell++)
			node->params[cell] = scatter && node->family->n_parents > 0 ? random_normal(random) : 0;
		set_potential(node, node->params);
	}
}

/* The unweighted base of each configuration is its expected number of rows. */
static void
expect_bases(const MarkovFit *fit)
{
	const Model *model = fit->task.model;
	double **counts = new_array(double *, model->n_nodes);

	for (int i = 0; i < model->n_nodes; i++)
	{
		counts[i] = model->nodes[i]->family->counts;
		family_allocate(model->nodes[i]->family, model->schema, true);
	}
	expect_open_rows(fit, true);
	for (int i = 0; i < model->n_nodes; i++)
	{
		Family *family = model->nodes[i]->family;

		for (int config = 0; config < family->n_configs; config++)
			family->base[config] = fit->complete[i]->base[config] + family_weight(family, config);
		family->counts = counts[i];
	}
}

static void
add_potential(Model *model, const int *members, int n)
{
	ModelNode *node = model_add(model, family_shape(model->schema, members[n - 1], members, n - 1));

	json_set(node->meta, "potential", json_bool(true));
}

static Model *
model_of_cliques(const Counts *counts, const Json *cliques)
{
	Model *model =
		model_create(&markov_network_kind, counts->schema, counts->target, counts->totals);
	int members[MAX_PARENTS + 1];

	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		if (var->kind != VAR_CATEGORICAL)
			fail(
				ERRCODE_DATATYPE_MISMATCH,
				errmsg("\"%s\" is not categorical, so it cannot be in a Markov network", var->name),
				errhint("List it in option \"categorical\", or give it \"bins\"."));
		if (var->n_states == 0)
			bad_data(errmsg("\"%s\" has no known value, so it cannot be in a clique", var->name),
					 errhint("Declare its values in option \"states\", or leave it out."));
		add_potential(model, &v, 1);
	}
	for (int i = 0; i < cliques->n; i++)
	{
		const Json *clique = cliques->items[i];

		for (int m = 0; m < clique->n; m++)
			members[m] = schema_require(model->schema, clique->items[m]->text, "the cliques");
		if (clique->n > 1)
			add_potential(model, members, clique->n);
	}
	em_allocate(model);
	for (int i = 0; i < model->n_nodes; i++)
		model->nodes[i]->params = new_array(double, node_cells(model->nodes[i]));
	return model;
}

/* Returns the number of imaginary rows. Under "alpha", each cell of the largest table gets that. */
static double
spread_prior(Model *model, Prior prior)
{
	double rows = prior.count;

	model_set_prior(model, prior);
	for (int i = 0; !prior.spread && i < model->n_nodes; i++)
		rows = fmax(rows, prior.count * (double) node_cells(model->nodes[i]));
	if (rows > 1e15)
		bad_argument(errmsg("option \"alpha\" would add more than 1e15 imaginary rows"),
					 errhint("Lower it, or use option \"ess\"."));
	for (int i = 0; i < model->n_nodes; i++)
		model->nodes[i]->alpha = rows / (double) node_cells(model->nodes[i]);
	return rows;
}

static EmTask *
markov_task(const Counts *counts, const Json *options)
{
	Model *model = model_of_cliques(counts, json_get(options, "cliques"));
	bool weighted = counts->totals.weighting != WEIGHTING_NONE;
	MarkovFit *fit = new_object(MarkovFit);

	fit->task = (EmTask){model, 1, 0, start, expect, scale_potentials, log_prior, &log_potentials};
	fit->task.origin = (EmOrigin){"bayes_unpack_markov_network", counts, options};
	for (int v = 0; v < model->schema->n; v++)
		fit->has_hidden |= family_total(counts->families[v]) == 0;
	if (fit->has_hidden)
		fit->task.default_starts = STARTS_WITH_HIDDEN;
	fit->imaginary_rows = spread_prior(model, prior_of(options, DEFAULT_PRIOR));
	fit->complete = new_array(Family *, model->n_nodes);
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		fit->complete[i] =
			family_create(model->schema, family->var, family->parents, family->n_parents, weighted);
	}
	fit->open_rows = dataset_build(counts->rows, has_gaps, fit);
	fit->engine = engine_create(model, 0);
	return &fit->task;
}

WORK_UNPACKER(bayes_unpack_markov_network)
{
	return em_unpack_starts(state, markov_task);
}

static Model *
fit_markov_network(const Counts *counts, const Json *options, Notices *notices)
{
	EmTask *task = markov_task(counts, options);

	em_run(task, options, notices);
	if (counts->totals.weighting != WEIGHTING_NONE)
		expect_bases((MarkovFit *) task);
	return task->model;
}

static void
check_clique(const Json *clique, int number)
{
	bool valid = clique->kind == JSON_ARRAY && clique->n > 0;

	for (int m = 0; valid && m < clique->n; m++)
		valid = clique->items[m]->kind == JSON_STRING;
	if (!valid)
		bad_argument(errmsg("clique %d is not an array of one name or more", number),
					 errhint(CLIQUES_HINT));
	if (clique->n > MAX_PARENTS + 1)
		too_large(errmsg("clique %d has more than %d names", number, MAX_PARENTS + 1),
				  errhint("Split it into smaller cliques."));
	for (int m = 0; m < clique->n; m++)
		for (int earlier = 0; earlier < m; earlier++)
			if (strcmp(clique->items[earlier]->text, clique->items[m]->text) == 0)
				bad_argument(
					errmsg("clique %d names \"%s\" twice", number, clipped(clique->items[m]->text)),
					errhint("Name each variable once in a clique."));
}

static void
check_options(Json *options)
{
	const Json *cliques = json_get(options, "cliques");

	if (cliques == NULL || cliques->n == 0)
		bad_argument(errmsg("there are no cliques"), errhint(CLIQUES_HINT));
	for (int i = 0; i < cliques->n; i++)
		check_clique(cliques->items[i], i + 1);
	if (prior_of(options, DEFAULT_PRIOR).automatic)
		unsupported(errmsg("the smoothing of a Markov network cannot be \"auto\""),
					errhint("Give option \"alpha\" or \"ess\" a number."));
}

static const OptionSpec markov_options[] = {
	{"cliques", OPTION_ARRAY, "[[\"a\", \"b\"], [\"b\", \"c\"]]"},
	{"hidden", OPTION_OBJECT, "{\"h\": 3}"},
	{"method", OPTION_TEXT, "\"gradient\"", .choices = OPTION_CHOICES("scaling", "gradient")},
	{NULL}};

const Learner markov_network_learner = {
	.name = "markov_network",
	.argument = "cliques",
	.gather = GATHER_ROWS,
	.options = OPTION_LISTS(column_options, weight_options, design_options, prior_options,
							target_option, iteration_options, markov_options),
	.prepare = check_options,
	.fit = fit_markov_network};
