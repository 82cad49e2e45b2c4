/*
 * Starts, and the choice among them.
 */
#include "learn/em/em_driver.h"

#include "learn/em/climb.h"

#include "data/rows/row_parcels.h"
#include "math/special.h"
#include "model/nodes/conjugate.h"
#include "model/nodes/ordinal.h"
#include "model/nodes/scale.h"
#include "model/stored/model_parcels.h"
#include "utils/timestamp.h"

#define DEFAULT_ITERATIONS 2000
#define STOCHASTIC_ITERATIONS 200
#define DEFAULT_TOLERANCE 1e-8
#define AGREEING_STARTS 3
#define MAX_THAWS 10
#define MAX_PRIOR_ROUNDS 20

/* A later start must win by more than this share of the objective, which rounding cannot give. */
#define CLEAR_WIN 1e-10

/* The copies of the parameters that a fit may hold. */
#define TABLE_COPIES 8

/* A low guess at the time of a start, for each byte of its rows. */
#define START_SECONDS_PER_BYTE 1e-8

const OptionSpec iteration_options[] = {
	SEED_OPTION,
	{"restarts", OPTION_INTEGER, "20", 0, 1e6},
	{"max_iterations", OPTION_INTEGER, "500", 1, 1e6},
	{"tolerance", OPTION_NUMBER, "1e-8", 0, 1e6},
	{"accelerate", OPTION_BOOL, "false"},
	{"progress", OPTION_BOOL, "true"},
	{"check_gradient", OPTION_BOOL, "true"},
	{"evidence", OPTION_TEXT, "\"laplace\"",
	 .choices = OPTION_CHOICES("variational", "laplace", "bic")},
	{NULL}};

const OptionSpec method_options[] = {
	{"method", OPTION_TEXT, "\"variational\"",
	 .choices = OPTION_CHOICES("em", "hard", "stochastic", "variational", "gradient")},
	{"antifreeze", OPTION_BOOL | OPTION_NUMBER, "0.1", 0, 1},
	{"intervals", OPTION_BOOL, "false"},
	{NULL}};

/* Each start is a job. */
typedef struct Contest
{
	Work work;
	int first_start; /* of this round of jobs */
	int fewest_starts;
	Climb climb;
	Climb best;
	double *best_params;
	const char *best_collapse; /* see collapsed_variable */
	int n_starts;
	int64 capacity;
	double *heights;
} Contest;

/*
 * A Gaussian that has shrunk onto one value has a likelihood limited only by the variance floor.
 * Such a fit beats every honest one, so it ranks below them all. Returns its name, or NULL.
 */
static const char *
collapsed_variable(const Model *model)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		const Variable *var = node_variable(model, node);

		if (node->kind != &gaussian_node || node->fixed || node->variance > 0 ||
			var->margin[2] == 0)
			continue;
		for (int config = 0; config < node->family->n_configs; config++)
			if (node_block(node, config)[node->family->dimension] <= 2 * variance_floor(var))
				return var->name;
	}
	return NULL;
}

/* Two starts this close have found the same fit. */
static double
agreement(const Contest *contest)
{
	return fmax(0.01, 10 * contest->climb.tolerance);
}

/* Keeps the present climb, which has ended, if it is the best yet. */
static void
keep_best(Contest *contest)
{
	const Model *model = contest->climb.task->model;
	double *spare = contest->best.objectives;
	double highest = contest->best.n > 0 ? climb_height(&contest->best) : -INFINITY;
	const char *collapse = collapsed_variable(model);

	if (contest->best.n > 0 &&
		((collapse == NULL) != (contest->best_collapse == NULL)
			 ? collapse != NULL
			 : !(climb_height(&contest->climb) >
				 highest + (isfinite(highest) ? CLEAR_WIN * fabs(highest) : 0))))
		return;
	contest->best = contest->climb;
	contest->best_collapse = collapse;
	contest->climb.objectives =
		memcpy(spare, contest->best.objectives, contest->best.n * sizeof(double));
	copy_parameters(model, contest->best_params, true);
}

/* Mixes each free table with a random one, so that no probability is zero unless held there. */
static void
thaw(Model *model, double share, Random *random)
{
	for (int i = 0; share > 0 && i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];
		int n = node_width(node);
		double *noise;

		if (node->fixed || !node->kind->has_probabilities)
			continue;
		noise = new_array(double, n);
		for (int config = 0; config < node->family->n_configs; config++)
		{
			CHECK_FOR_INTERRUPTS();
			for (int s = 0; s < n; s++)
				noise[s] = random_uniform(random);
			if (node->kind->sums_to_one)
				normalize_sum(noise, n);
			for (int s = 0; s < n; s++)
				node_block(node, config)[s] += share * (noise[s] - node_block(node, config)[s]);
		}
		pfree(noise);
	}
	for (int i = 0; i < model->n_nodes; i++)
		node_restore_zeros(model->nodes[i]);
	model_copy_ties(model);
}

static double
antifreeze(const Json *options)
{
	return option_number(options, "antifreeze",
						 option_bool(options, "antifreeze", false) ? 0.1 : 0);
}

static int
starts_at_best(const Contest *contest)
{
	int n = 0;

	for (int i = 0; i < contest->n_starts; i++)
		n += fabs(contest->heights[i] - climb_height(&contest->best)) <= agreement(contest);
	return Max(n, 1);
}

static void
set_start(EmTask *task, int index, Random *random)
{
	for (int i = 0; i < task->model->n_nodes; i++)
		if (task->model->nodes[i]->ordinal != NULL)
			ordinal_forget(task->model->nodes[i]);
	task->start(task, index, random);
	given_apply(&task->given, task->model, index == 0);
}

/* What a start leaves: its history, and the model's parameters. */
static void
parcel_climb(Parcel *parcel, Climb *climb, double *passes, double *error)
{
	const Model *model = climb->task->model;

	parcel_value(parcel, *passes);
	parcel_value(parcel, *error);
	parcel_value(parcel, climb->start);
	parcel_value(parcel, climb->random);
	parcel_value(parcel, climb->converged);
	parcel_value(parcel, climb->n);
	parcel_bytes(parcel, climb->objectives, climb->n * sizeof(double));
	for (int i = 0; i < model->n_nodes; i++)
		parcel_bytes(parcel, model->nodes[i]->params, node_cells(model->nodes[i]) * sizeof(double));
}

static bool
checks_gradient(const Climb *climb)
{
	return climb->start == 0 && option_bool(climb->options, "check_gradient", false);
}

static void
run_start(Work *work, int job, Parcel *result)
{
	Contest *contest = (Contest *) work;
	Climb *climb = &contest->climb;
	EmTask *task = climb->task;
	double earlier = task->passes;
	double passes;
	double error;

	climb->start = contest->first_start + job;
	climb->random = random_stream(option_seed(climb->options), climb->start);
	set_start(task, climb->start, &climb->random);
	thaw(task->model, antifreeze(climb->options), &climb->random);
	error = checks_gradient(climb) ? gradient_error(climb) : 0;
	climb_run(climb);
	passes = task->passes - earlier;
	task->passes = earlier;
	parcel_climb(result, climb, &passes, &error);
}

static bool
needs_more_starts(const Contest *contest)
{
	return contest->n_starts < contest->fewest_starts || starts_at_best(contest) < AGREEING_STARTS;
}

static bool
collect_start(Work *work, int job, Parcel *result)
{
	Contest *contest = (Contest *) work;
	Climb *climb = &contest->climb;
	double passes = 0;
	double error = 0;
	double height;

	parcel_climb(result, climb, &passes, &error);
	height = climb_height(climb);
	climb->task->passes += passes;
	if (checks_gradient(climb))
		json_set(climb->task->model->meta, "gradient_error", json_number(error));
	keep_best(contest);
	reserve_array(CurrentMemoryContext, double, contest->heights, contest->capacity,
				  contest->n_starts + 1);
	contest->heights[contest->n_starts++] = height;
	return needs_more_starts(contest);
}

static void
request_starts(Work *work, Parcel *request)
{
	parcel_value(request, ((Contest *) work)->first_start);
}

/* The driver's options can differ from the learner's. */
static void
parcel_origin(Parcel *parcel, EmOrigin *origin, const Json **options)
{
	Counts *counts = parcel_counts(parcel, origin->counts);

	parcel_rows(parcel, &counts->rows, counts->schema);
	origin->counts = counts;
	parcel_json(parcel, &origin->options);
	parcel_json(parcel, options);
}

static void
pack_starts(Work *work, Parcel *state)
{
	Climb *climb = &((Contest *) work)->climb;

	parcel_origin(state, &climb->task->origin, &climb->options);
}

double
em_bytes(const Model *model)
{
	double cells = 0;

	for (int i = 0; i < model->n_nodes; i++)
		cells += (double) node_cells(model->nodes[i]);
	return cells * TABLE_COPIES * sizeof(double);
}

/* A process holds the rows as gathered and as sorted. Rows on shards cannot be sent. */
static void
allow_workers(Contest *contest)
{
	const EmOrigin *origin = &contest->climb.task->origin;
	double rows;

	if (origin->unpacker == NULL || origin->counts->shards != NULL)
		return;
	rows = rows_bytes(origin->counts->rows);
	contest->work.unpacker = origin->unpacker;
	contest->work.bytes = 2 * rows + em_bytes(contest->climb.task->model);
	contest->work.job_seconds = rows * START_SECONDS_PER_BYTE;
}

static void
run_starts(Contest *contest)
{
	Climb *climb = &contest->climb;
	EmTask *task = climb->task;
	const Json *options = climb->options;
	bool open_ended = json_get(options, "restarts") == NULL && !task->given.has_init &&
					  climb->tolerance > 0 && !option_is(options, "method", "stochastic") &&
					  !option_is(options, "method", "hard");

	contest->fewest_starts =
		Max(option_int(options, "restarts", task->given.has_init ? 1 : task->default_starts), 1);
	allow_workers(contest);
	work_run(&contest->work, contest->fewest_starts);
	contest->first_start = contest->n_starts;
	if (open_ended && needs_more_starts(contest))
		work_run(&contest->work, task->most_starts - contest->n_starts);
	work_end(&contest->work);

	/* What follows must not depend on which starts ran in this process. */
	if (contest->n_starts > 1)
		set_start(task, 0, copy_array(Random, &climb->random, 1));
	climb->start = contest->n_starts;
}

/*
 * EM cannot leave a probability near zero, even one that it has reached itself. So this thaws the
 * best fit and climbs again, for as long as that gains.
 */
static void
run_thaws(Contest *contest)
{
	Climb *climb = &contest->climb;

	for (int round = 0; round < MAX_THAWS && antifreeze(climb->options) > 0;
		 round++, climb->start++)
	{
		double before = climb_height(&contest->best);

		copy_parameters(climb->task->model, contest->best_params, false);
		thaw(climb->task->model, antifreeze(climb->options), &climb->random);
		climb_run(climb);
		keep_best(contest);
		if (!(climb_height(&contest->best) > before + agreement(contest)))
			break;
	}
}

/*
 * Puts the prior on every table, the target's included, for the methods that integrate over the
 * parameters.
 */
void
use_full_prior(Model *model, const char *method)
{
	Prior prior = prior_of(model->meta, (Prior){0});

	if (prior.count == 0)
		bad_argument(errmsg("variational Bayes and Laplace's method need a proper prior"),
					 errhint("Give option \"alpha\" or \"ess\" a value above 0."));
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		node->alpha = prior_alpha(model, prior, node);
		if (strcmp(method, "variational") == 0 && !node->fixed && !node_allows_variational(node))
			unsupported(
				errmsg("variational Bayes cannot fit \"%s\"", node_variable(model, node)->name),
				errhint(
					"Proportions, known variances and Gaussians with Gaussian parents need another \"method\"."));
	}
}

static void
set_prior(EmTask *task, Prior prior, const Json *options)
{
	model_set_prior(task->model, prior);
	if (option_is(options, "method", "variational"))
		use_full_prior(task->model, "variational");
}

/* Takes turns choosing the smoothing for the expected counts, and climbing under it. */
static void
run_priors(Contest *contest, Prior prior)
{
	Climb *climb = &contest->climb;
	Model *model = climb->task->model;

	for (int round = 0; round < MAX_PRIOR_ROUNDS && prior.automatic; round++, climb->start++)
	{
		double before = prior.count;

		copy_parameters(model, contest->best_params, false);
		climb_objective(climb);
		prior.count = best_prior_count(model, prior);
		if (fabs(log(prior.count / before)) < 0.01)
			break;
		set_prior(climb->task, prior, climb->options);
		contest->best.n = 0;
		climb_run(climb);
		keep_best(contest);
	}
}

static void
warn(const Contest *contest, Notices *notices)
{
	const Climb *best = &contest->best;

	if (!best->converged && best->tolerance > 0 &&
		!option_is(best->options, "method", "stochastic") &&
		notice_is_new(notices, "converged", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the fit has not converged after %d iterations", best->n - 1),
				errhint("Raise option \"max_iterations\"."));
	if (contest->best_collapse != NULL &&
		notice_is_new(notices, "collapsed", contest->best_collapse))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg(
				"the variance of \"%s\" has collapsed in part of the model, which inflates the likelihood",
				contest->best_collapse),
			errhint("Use fewer classes or parents, or give the column \"bins\"."));
}

static void
record(const Contest *contest, int agreeing)
{
	const Climb *best = &contest->best;
	Json *meta = best->task->model->meta;
	double log_likelihood = best->task->expect(best->task, FILL_EXPECTED, NULL);

	if (!isfinite(log_likelihood))
		bad_data(
			errmsg("some rows are impossible under the tables in option \"fixed\" or \"init\""),
			errhint("Check those tables. Option \"antifreeze\" frees the zeros in \"init\"%s.",
					option_bool(best->options, "keep_zeros", false)
						? ", but not under \"keep_zeros\""
						: ""));
	json_set(meta, "log_likelihood", json_number(log_likelihood));
	json_set(meta, "iterations", json_number(best->n - 1));
	if (!option_is(best->options, "method", "stochastic"))
		json_set(meta, "converged", json_bool(best->converged));
	json_set(meta, "trace", json_numbers(best->objectives, best->n));
	json_set(meta, "starts", json_number(contest->n_starts));
	json_set(meta, "starts_at_best", json_number(agreeing));
	if (json_get(best->options, "method") != NULL && !option_is(best->options, "method", "em"))
		json_set(meta, "method", json_get(best->options, "method"));
}

static void
require_tables(const Model *model)
{
	model_require_tables(model, TABLE_COPIES, "the tables of an iterative fit");
}

/*
 * Allocates the counts of a model's families, after checking that the whole fit would have room in
 * memory.
 */
void
em_allocate(Model *model)
{
	require_tables(model);
	for (int i = 0; i < model->n_nodes; i++)
		family_allocate(model->nodes[i]->family, model->schema, false);
}

static Contest *
contest_create(EmTask *task, const Json *options)
{
	Model *model = task->model;
	Contest *contest = new_object(Contest);
	Climb *climb = &contest->climb;

	contest->work = (Work){NULL, pack_starts, run_start, collect_start, request_starts};
	*climb =
		(Climb){task, options, task->coordinates != NULL ? task->coordinates : &node_coordinates};
	task->given = given_tables(model, options);
	if (task->log_prior == NULL)
		set_prior(task, prior_of(model->meta, (Prior){0}), options);
	require_tables(model);
	for (int i = 0; i < model->n_nodes; i++)
	{
		ModelNode *node = model->nodes[i];

		climb->size += node_cells(node);
		if (node->params == NULL)
			node->params = new_array(double, node_cells(node));
	}
	climb->max_iterations = option_int(
		options, "max_iterations",
		option_is(options, "method", "stochastic") ? STOCHASTIC_ITERATIONS : DEFAULT_ITERATIONS);
	climb->tolerance =
		option_number(options, "tolerance", DEFAULT_TOLERANCE) * totals_size(&model->totals);
	climb->reported = GetCurrentTimestamp();
	climb->objectives = new_array(double, climb->max_iterations + 1);
	return contest;
}

Work *
em_unpack_starts(Parcel *state, EmTask *(*create)(const Counts *counts, const Json *options))
{
	EmOrigin origin = {0};
	const Json *options = NULL;

	parcel_origin(state, &origin, &options);
	return &contest_create(create(origin.counts, origin.options), options)->work;
}

void
em_run(EmTask *task, const Json *options, Notices *notices)
{
	Model *model = task->model;
	Prior prior = prior_of(model->meta, (Prior){0});
	Contest *contest = contest_create(task, options);
	int agreeing;

	contest->best.objectives = new_array(double, contest->climb.max_iterations + 1);
	contest->best_params = new_array(double, contest->climb.size);
	run_starts(contest);
	run_thaws(contest);
	agreeing = starts_at_best(contest);
	run_priors(contest, prior);
	copy_parameters(model, contest->best_params, false);
	climb_evidence(&contest->best, notices);
	record(contest, agreeing);
	warn(contest, notices);
	given_warn_of_zeros(&task->given, model, options, notices);
}
