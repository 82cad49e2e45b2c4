/*
 * Starts, and the choice among them.
 */
#include "learn/em/em_driver.h"

#include "learn/em/climb.h"

#include "math/special.h"
#include "model/nodes/conjugate.h"
#include "model/nodes/scale.h"
#include "utils/timestamp.h"

#define DEFAULT_ITERATIONS 2000
#define STOCHASTIC_ITERATIONS 200
#define DEFAULT_TOLERANCE 1e-8
#define AGREEING_STARTS 3
#define MAX_THAWS 10
#define MAX_PRIOR_ROUNDS 20

/* A later start must win by more than this share of the objective, which rounding cannot give. */
#define CLEAR_WIN 1e-10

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

typedef struct Contest
{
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

/* Climbs from the present parameters, and keeps the result if it is the best yet. */
static void
climb_and_keep_best(Contest *contest)
{
	const Model *model = contest->climb.task->model;
	double *spare = contest->best.objectives;
	double highest = contest->best.n > 0 ? climb_height(&contest->best) : -INFINITY;
	const char *collapse;

	climb_run(&contest->climb);
	collapse = collapsed_variable(model);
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
run_starts(Contest *contest)
{
	Climb *climb = &contest->climb;
	EmTask *task = climb->task;
	const Json *options = climb->options;
	int starts =
		Max(option_int(options, "restarts", task->given.has_init ? 1 : task->default_starts), 1);
	bool open_ended = json_get(options, "restarts") == NULL && !task->given.has_init &&
					  climb->tolerance > 0 && !option_is(options, "method", "stochastic") &&
					  !option_is(options, "method", "hard");

	for (climb->start = 0;
		 climb->start < starts || (open_ended && climb->start < task->most_starts &&
								   starts_at_best(contest) < AGREEING_STARTS);
		 climb->start++)
	{
		climb->random = random_stream(option_seed(options), climb->start);
		task->start(task, climb->start, &climb->random);
		given_apply(&task->given, task->model, climb->start == 0);
		thaw(task->model, antifreeze(options), &climb->random);
		if (climb->start == 0 && option_bool(options, "check_gradient", false))
			json_set(task->model->meta, "gradient_error", json_number(gradient_error(climb)));
		climb_and_keep_best(contest);
		reserve_array(CurrentMemoryContext, double, contest->heights, contest->capacity,
					  contest->n_starts + 1);
		contest->heights[contest->n_starts++] = climb_height(climb);
	}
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
		climb_and_keep_best(contest);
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
		climb_and_keep_best(contest);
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
	model_require_tables(model, 8, "the tables of an iterative fit");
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

void
em_run(EmTask *task, const Json *options, Notices *notices)
{
	Model *model = task->model;
	Prior prior = prior_of(model->meta, (Prior){0});
	Contest contest = {
		{task, options, task->coordinates != NULL ? task->coordinates : &node_coordinates}};
	Climb *climb = &contest.climb;
	int agreeing;

	task->given = given_tables(model, options);
	if (task->log_prior == NULL)
		set_prior(task, prior, options);
	for (int i = 0; i < model->n_nodes; i++)
		climb->size += node_cells(model->nodes[i]);
	require_tables(model);
	climb->max_iterations = option_int(
		options, "max_iterations",
		option_is(options, "method", "stochastic") ? STOCHASTIC_ITERATIONS : DEFAULT_ITERATIONS);
	climb->tolerance =
		option_number(options, "tolerance", DEFAULT_TOLERANCE) * totals_size(&model->totals);
	climb->reported = GetCurrentTimestamp();
	climb->objectives = new_array(double, climb->max_iterations + 1);
	contest.best.objectives = new_array(double, climb->max_iterations + 1);
	contest.best_params = new_array(double, climb->size);

	run_starts(&contest);
	run_thaws(&contest);
	agreeing = starts_at_best(&contest);
	run_priors(&contest, prior);
	copy_parameters(model, contest.best_params, false);
	climb_evidence(&contest.best, notices);
	record(&contest, agreeing);
	warn(&contest, notices);
	given_warn_of_zeros(&task->given, model, options, notices);
}
