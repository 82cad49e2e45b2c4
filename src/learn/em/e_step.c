/*
 * The passes over the rows that make up an E step.
 *
 * An unknown variable with no known descendant is summed out, not filled in: it tells nothing, and
 * filling it in would only slow the climb. A row whose gaps are all of that sort adds the same
 * counts at every step, so it is counted once.
 */
#include "learn/em/e_step.h"

#include "infer/exact/star.h"
#include "learn/em/em_shards.h"
#include "math/special.h"
#include "model/evidence/evidence.h"

/* Stochastic EM fills in each copy of a row separately, up to this many. */
#define MOST_DRAWS 100

/* The work of one node for one row, and of a request to the shards; see "pass_work" in EmTask. */
#define STAR_WORK 10.0
#define ENGINE_WORK 50.0
#define REQUEST_WORK 3e6

const OptionSpec e_step_option[] = {
	{"e_step", OPTION_TEXT, "\"mean_field\"", .choices = OPTION_CHOICES("exact", "mean_field")},
	{NULL}};

typedef struct Pass
{
	RowPass base;
	const char *name; /* as in option "pass" of bayes.expected_counts */
	EStep *step;
	Filling filling;
	Random *random;
	Focus focus;
	Slice slice; /* empty for all the rows */

	/* Work areas of a row each. */
	Value *row;
	Value *chosen;
	Value *filled;
} Pass;

static bool
knows_family(const EStep *step, const Family *family, const Value *row)
{
	const Schema *schema = step->counts->schema;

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
	EStep *step = argument;
	const Schema *schema = step->counts->schema;
	bool open = false;

	for (int v = 0; v < schema->n && !open; v++)
		open = value_is_known(row[v], schema->vars[v]->kind) &&
			   !knows_family(step, step->settled[v], row);
	for (int v = 0; v < schema->n; v++)
	{
		Family *family = open ? step->available[v] : step->settled[v];

		if (!knows_family(step, family, row))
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
	Engine *engine = pass->step->engine;
	const Schema *schema = pass->step->model->schema;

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
						 .mean_field = pass->step->mean_field,
						 .remedy = "set option \"e_step\" to \"mean_field\""};
	int draws = pass->filling == FILL_DRAWN ? (int) fmax(fmin(rint(weight), MOST_DRAWS), 1) : 1;
	double log_probability = 0;

	for (int draw = 0; draw < draws; draw++)
	{
		CHECK_FOR_INTERRUPTS();
		log_probability = engine_collect(pass->step->engine, &question);
		if (log_probability == -INFINITY)
			break;
		if (pass->filling == FILL_EXPECTED)
			engine_expect(pass->step->engine, weight);
		else
			count_choice(pass, weight / draws);
		if (pass->step->logit != NULL)
			class_logit_count(pass->step->logit, pass->row,
							  engine_marginal(pass->step->engine, pass->step->model->target),
							  weight);
	}
	return weight * log_probability;
}

/*
 * Marks the rows whose posteriors do not depend on the focus, and returns how many others there
 * are. Such a row knows the whole family, or is in another of its configurations.
 */
static int
skip_unfocused(const Schema *schema, Focus focus, const Batch *batch, bool *skipped)
{
	const Family *family = focus.node->family;
	int states[MAX_PARENTS];
	int kept = 0;

	CHECK_FOR_INTERRUPTS();
	family_states(family, Max(focus.config, 0), states);
	memset(skipped, true, batch->n_rows);
	for (int p = -1; p < family->n_parents; p++)
	{
		int var = p < 0 ? family->var : family->parents[p];

		for (int r = 0; r < batch->n_rows; r++)
			skipped[r] &= var < batch->n_vars &&
						  value_is_known(batch_column(batch, var)[r], schema->vars[var]->kind);
	}
	for (int p = 0; focus.config >= 0 && p < family->n_given; p++)
		for (int r = 0; family->given[p] < batch->n_vars && r < batch->n_rows; r++)
		{
			int code = batch_column(batch, family->given[p])[r].code;

			skipped[r] |= code != UNKNOWN && code != states[p];
		}
	for (int r = 0; r < batch->n_rows; r++)
		kept += !skipped[r];
	return kept;
}

Star *
e_step_star(const EStep *step)
{
	return step->logit != NULL ? star_with_covariates(step->model) : star_create(step->model);
}

const Pieces *
e_step_pieces(EStep *step, Filling filling)
{
	if (filling != FILL_EXPECTED || step->mean_field || step->logit != NULL)
		return NULL;
	if (step->may_cut)
	{
		MemoryContext caller = MemoryContextSwitchTo(step->context);

		step->pieces = pieces_create(step->model, step->rows->local);
		step->may_cut = false;
		MemoryContextSwitchTo(caller);
	}
	return step->pieces;
}

/* Adds the counts of the rows with gaps, and returns their log likelihood. */
static double
expect_open_rows(Pass *pass, Dataset *rows, bool unweighted)
{
	EStep *step = pass->step;
	const Model *model = step->model;
	Star *star = pass->filling == FILL_EXPECTED ? e_step_star(step) : NULL;
	const Pieces *pieces = star == NULL ? e_step_pieces(step, pass->filling) : NULL;
	bool done[DATASET_BATCH_ROWS] = {0};
	bool taken[DATASET_BATCH_ROWS];
	Slice slice = pass->slice.n > 0 ? pass->slice : WHOLE_PASS;
	double log_likelihood = 0;
	bool by_pieces = pieces != NULL && pieces_expect(pieces, slice, unweighted, &log_likelihood);
	int n_batches;

	if (pieces != NULL && !by_pieces && slice.n > 1)
		return NAN;
	if (by_pieces && pieces_take_all(pieces))
		return log_likelihood;
	pass->row = unknown_row(model->schema);
	pass->chosen = unknown_row(model->schema);
	pass->filled = unknown_row(model->schema);
	n_batches = spool_length(rows->pages);
	for (int b = slice_first(slice, n_batches); b < slice_end(slice, n_batches); b++)
	{
		Batch batch = *dataset_batch(rows, b);

		batch.weights = unweighted ? batch.repeats : batch.weights;
		if (star != NULL && step->logit != NULL)
			log_likelihood += patterns_expect(step->logit->patterns, star, &batch, b, done,
											  step->logit->node.family->counts);
		else if (star != NULL)
			log_likelihood += star_expect(star, &batch, done);
		else if (pass->focus.node != NULL)
			skip_unfocused(model->schema, pass->focus, &batch, done);
		else
			memset(done, false, sizeof(done));

		/* Pieces ignore the focus, so the engine must too when it stands in for them. */
		if (pieces != NULL)
			pieces_taken(pieces, b, taken);
		for (int r = 0; pieces != NULL && r < batch.n_rows; r++)
			done[r] = taken[r] ? by_pieces : done[r];
		for (int r = 0; r < batch.n_rows; r++)
			if (!done[r] && batch.weights[r] > 0)
			{
				batch_row(&batch, r, pass->row);
				log_likelihood += expect_row(pass, batch.weights[r]);
			}
	}
	if (star != NULL)
		star_finish(star);
	return log_likelihood;
}

void
e_step_refresh(EStep *step)
{
	if (step->engine == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(step->context);

		step->engine = engine_create(step->model, 0);
		MemoryContextSwitchTo(caller);
	}
	engine_refresh(step->engine);
}

double
e_step_begin(EStep *step)
{
	double log_likelihood = 0;

	if (step->logit != NULL)
		class_logit_begin(step->logit);
	e_step_refresh(step);
	for (int v = 0; v < step->model->n_nodes; v++)
	{
		ModelNode *node = step->model->nodes[v];

		memcpy(node->family->counts, step->settled[v]->counts,
			   family_cells(node->family) * sizeof(double));
		log_likelihood += node->covariate ? 0 : node_log_likelihood(node);
	}
	return log_likelihood;
}

double
e_step_count_slice(EStep *step, Filling filling, Focus focus, Slice slice)
{
	return expect_open_rows(
		&(Pass){.step = step, .filling = filling, .focus = focus, .slice = slice},
		step->rows->local, false);
}

static PassTotals
count_expected(RowPass *base, Dataset *rows)
{
	Pass *pass = (Pass *) base;
	double log_likelihood = e_step_begin(pass->step);

	return (PassTotals){.log_likelihood = log_likelihood + expect_open_rows(pass, rows, false)};
}

/* The unweighted base of each configuration is its expected number of rows. */
static void
count_bases(Pass *pass, Dataset *rows)
{
	const EStep *step = pass->step;
	const Model *model = step->model;
	double **counts = new_array(double *, model->n_nodes);

	for (int v = 0; v < model->n_nodes; v++)
	{
		counts[v] = model->nodes[v]->family->counts;
		family_allocate(model->nodes[v]->family, model->schema, true);
	}
	engine_refresh(step->engine);
	expect_open_rows(pass, rows, true);
	for (int v = 0; v < model->n_nodes; v++)
	{
		Family *family = model->nodes[v]->family;

		for (int config = 0; config < family->n_configs; config++)
			family->base[config] = step->settled[v]->base[config] + family_weight(family, config);
		family->counts = counts[v];
	}
}

/* A row that knows nothing is not among the open rows, and has the entropy of the prior. */
static double
class_entropy(const EStep *step, Dataset *rows)
{
	const Model *model = step->model;
	const ModelNode *class = model->nodes[model->target];
	Value *row = unknown_row(model->schema);
	Question question = {.row = row, .n_wanted = 1, .wanted = &model->target};
	Star *star = star_create(model);
	bool done[DATASET_BATCH_ROWS] = {0};
	double entropy = 0;
	const Batch *batch;

	for (int c = 0; c < node_width(class); c++)
		entropy -= (totals_size(&model->totals) - rows->weight) *
				   x_log_y(class->params[c], class->params[c]);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
	{
		if (star != NULL)
			entropy += star_entropy(star, batch, done);
		for (int r = 0; r < batch->n_rows; r++)
		{
			const double *posterior;

			if (done[r])
				continue;
			batch_row(batch, r, row);
			engine_collect(step->engine, &question);
			posterior = engine_marginal(step->engine, model->target);
			for (int c = 0; c < node_width(class); c++)
				entropy -= batch->weights[r] * x_log_y(posterior[c], posterior[c]);
		}
	}
	return entropy;
}

static bool
has_latent_class(const Model *model)
{
	return model->kind == &latent_class_kind && model->target >= 0 &&
		   model->schema->vars[model->target]->hidden &&
		   model->nodes[model->target]->family->kind == VAR_CATEGORICAL &&
		   model->nodes[model->target]->family->n_parents == 0;
}

static PassTotals
count_final(RowPass *base, Dataset *rows)
{
	Pass *pass = (Pass *) base;
	const EStep *step = pass->step;

	if (step->counts->totals.weighting != WEIGHTING_NONE)
		count_bases(pass, rows);
	return (PassTotals){.entropy = has_latent_class(step->model) ? class_entropy(step, rows) : 0};
}

/* needs_inference has counted the known cells already, while the rows were sorted. */
static PassTotals
count_known(RowPass *base, Dataset *rows)
{
	return (PassTotals){.open_rows = (double) rows->n_rows};
}

static const Model *
request_pass(RowPass *base, Json *options)
{
	const Pass *pass = (Pass *) base;
	Json *offsets = json_new_object();

	if (pass->filling == FILL_DRAWN)
		unsupported(errmsg("method \"stochastic\" cannot run on shards"),
					errhint("Its draws follow the order of all the rows. Use another \"method\"."));
	json_add(options, "pass", json_string(pass->name));
	json_add(options, "method", json_string(pass->filling == FILL_LIKELIEST ? "hard" : "em"));
	json_add(options, "e_step", json_string(pass->step->mean_field ? "mean_field" : "exact"));
	json_add(options, "offsets", offsets);
	return model_for_shards(pass->step->model, offsets);
}

static void
copy_counts(Family *into, const Model *sums)
{
	memcpy(into->counts, sums->nodes[into->var]->family->counts,
		   family_cells(into) * sizeof(double));
}

static void
receive_known(RowPass *base, const Model *sums)
{
	for (int v = 0; v < sums->n_nodes; v++)
		copy_counts(((Pass *) base)->step->available[v], sums);
}

static void
receive_expected(RowPass *base, const Model *sums)
{
	for (int v = 0; v < sums->n_nodes; v++)
		copy_counts(((Pass *) base)->step->model->nodes[v]->family, sums);
}

static void
receive_final(RowPass *base, const Model *sums)
{
	for (int v = 0; v < sums->n_nodes; v++)
		((Pass *) base)->step->model->nodes[v]->family->base = sums->nodes[v]->family->base;
}

static const RowPass known_pass = {count_known, "expected_counts", request_pass, receive_known};
static const RowPass expected_pass = {count_expected, "expected_counts", request_pass,
									  receive_expected};
static const RowPass final_pass = {count_final, "expected_counts", request_pass, receive_final};

static PassTotals
sum_rows(Pass pass)
{
	return pass.step->rows->sum(pass.step->rows, &pass.base);
}

EStep *
e_step_create(Model *model, const Counts *counts, const Json *options)
{
	EStep *step = new_object(EStep);
	const Schema *schema = model->schema;

	step->model = model;
	step->counts = counts;
	step->context = CurrentMemoryContext;
	step->may_cut = true;
	step->mean_field = option_is(options, "e_step", "mean_field");
	if (step->mean_field &&
		(option_is(options, "method", "hard") || option_is(options, "method", "stochastic")))
		bad_argument(
			errmsg("method \"%s\" needs the exact E step", option_text(options, "method", "")),
			errhint("Leave out option \"e_step\" or \"method\"."));
	step->settled = new_array(Family *, schema->n);
	step->available = new_array(Family *, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		const Family *family = model->nodes[v]->family;

		step->settled[v] = family_create(schema, v, family->parents, family->n_parents,
										 counts->totals.weighting != WEIGHTING_NONE);
		step->available[v] = family_create(schema, v, family->parents, family->n_parents, false);
	}
	model_require_states(model);
	step->rows = kept_rows_open(counts, needs_inference, step);
	step->open_rows = sum_rows((Pass){known_pass, "known", step, FILL_EXPECTED}).open_rows;
	return step;
}

double
e_step_run(EStep *step, Filling filling, Random *random, Focus focus)
{
	return sum_rows((Pass){expected_pass, "counts", step, filling, random, focus}).log_likelihood;
}

double
e_step_work(const EStep *step, bool is_star)
{
	return step->open_rows * step->model->n_nodes * (is_star ? STAR_WORK : ENGINE_WORK) +
		   (step->rows->local == NULL ? REQUEST_WORK : 0);
}

double
e_step_focus_share(const EStep *step, Focus focus)
{
	bool skipped[DATASET_BATCH_ROWS];
	double kept = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(step->rows->local, b)) != NULL; b++)
		kept += skip_unfocused(step->model->schema, focus, batch, skipped);
	return kept / fmax(step->open_rows, 1);
}

bool
e_step_count_row(EStep *step, const Value *row)
{
	Pass pass = {.step = step, .filling = FILL_EXPECTED, .row = unknown_row(step->model->schema)};

	memcpy(pass.row, row, step->counts->schema->n * sizeof(Value));
	if (step->logit != NULL)
		class_logit_isolate(step->logit, pass.row);
	return expect_row(&pass, 1) > -INFINITY;
}

double
e_step_finish(EStep *step)
{
	return sum_rows((Pass){final_pass, "all", step, FILL_EXPECTED}).entropy;
}
