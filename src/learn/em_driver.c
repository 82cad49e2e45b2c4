/*
 * The EM loop. The objective is the log likelihood plus the log prior that smoothing stands for.
 */
#include "learn/em_driver.h"

#include "math/special.h"

#define DEFAULT_ITERATIONS 1000
#define DEFAULT_TOLERANCE 1e-8

/* A later start must win by more than this share of the objective, which rounding cannot give. */
#define CLEAR_WIN 1e-10

const OptionSpec iteration_options[] = {SEED_OPTION,
										{"restarts", OPTION_INTEGER, "20", 0, 1e6},
										{"max_iterations", OPTION_INTEGER, "500", 1, 1e6},
										{"tolerance", OPTION_NUMBER, "1e-8", 0, 1e6},
										{NULL}};

/* The course of one start. */
typedef struct Climb
{
	int n;
	double *objectives; /* at the start, and after each iteration */
	bool converged;
} Climb;

static int64
parameter_cells(const Model *model)
{
	int64 cells = 0;

	for (int i = 0; i < model->n_nodes; i++)
		cells += node_cells(model->nodes[i]);
	return cells;
}

static void
copy_parameters(const Model *model, double *saved, bool saving)
{
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];

		memcpy(saving ? saved : node->params, saving ? node->params : saved,
			   node_cells(node) * sizeof(double));
		saved += node_cells(node);
	}
}

static double
objective(EmTask *task)
{
	double value = task->expect(task);

	for (int i = 0; i < task->model->n_nodes; i++)
		value += node_log_prior(task->model->nodes[i]);
	return value;
}

/*
 * EM closes in on its limit geometrically, often slowly, so a small step is not enough: the steps
 * still to come, by Aitken's estimate, must be small too.
 */
static bool
has_converged(const Climb *climb, double tolerance)
{
	const double *last = climb->objectives + climb->n - 1;
	double gain = last[0] - last[-1];
	double rate = climb->n > 2 ? gain / (last[-1] - last[-2]) : 1;

	if (fabs(gain) <= 1e-14 * fabs(last[0]))
		return true;
	return rate < 1 && fabs(gain) <= tolerance * (1 - fmax(rate, 0));
}

static void
run_start(EmTask *task, const Doc *options, Climb *climb)
{
	const Model *model = task->model;
	int iterations = option_int(options, "max_iterations", DEFAULT_ITERATIONS);
	double tolerance =
		option_number(options, "tolerance", DEFAULT_TOLERANCE) * totals_size(&model->totals);

	climb->objectives[0] = objective(task);
	climb->converged = false;
	for (climb->n = 1; climb->n <= iterations && !climb->converged;)
	{
		for (int i = 0; i < model->n_nodes; i++)
			node_estimate(model->nodes[i], model->schema);
		climb->objectives[climb->n++] = objective(task);
		climb->converged = tolerance > 0 && has_converged(climb, tolerance);
	}
}

void
em_run(EmTask *task, const Doc *options, Notices *notices)
{
	Model *model = task->model;
	int starts = Max(option_int(options, "restarts", task->default_starts), 1);
	int64 length = 1 + (int64) option_int(options, "max_iterations", DEFAULT_ITERATIONS);
	double *saved = new_array(double, parameter_cells(model));
	Climb best = {.objectives = new_array(double, length)};
	Climb climb = {.objectives = new_array(double, length)};
	double highest = -INFINITY;

	for (int index = 0; index < starts; index++)
	{
		Random random = random_stream(option_seed(options), index);
		Climb beaten = best;

		task->start(task, index, &random);
		run_start(task, options, &climb);
		if (index > 0 && !(climb.objectives[climb.n - 1] > highest + CLEAR_WIN * fabs(highest)))
			continue;
		highest = climb.objectives[climb.n - 1];
		best = climb;
		climb = beaten;
		copy_parameters(model, saved, true);
	}

	copy_parameters(model, saved, false);
	doc_set(model->meta, "log_likelihood", doc_number(task->expect(task)));
	doc_set(model->meta, "iterations", doc_number(best.n - 1));
	doc_set(model->meta, "converged", doc_bool(best.converged));
	doc_set(model->meta, "trace", doc_numbers(best.objectives, best.n));
	if (!best.converged && option_number(options, "tolerance", 1) > 0 &&
		notice_is_new(notices, "converged", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the fit has not converged after %d iterations", best.n - 1),
				errhint("Raise option \"max_iterations\"."));
}

void
node_scatter(ModelNode *node, const Schema *schema, double spread, Random *random)
{
	const Variable *var = schema->vars[node->family->var];
	int n = node_width(node);

	for (int config = 0; config < node->family->n_configs; config++)
	{
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		if (var->kind == VAR_GAUSSIAN)
		{
			params[0] += spread * sqrt(params[n - 1]) * random_normal(random);
			continue;
		}
		for (int s = 0; s < n; s++)
		{
			double factor = exp(spread * random_normal(random));

			params[s] *= var->kind == VAR_SET ? factor / (1 + params[s] * (factor - 1)) : factor;
		}
		if (var->kind == VAR_CATEGORICAL || var->kind == VAR_WORDS)
			normalize_sum(params, n);
	}
}
