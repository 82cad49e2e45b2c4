/*
 * One start, by each method of the EM family. The objective is the log likelihood plus the log
 * prior that smoothing stands for, or for variational Bayes the lower bound on the evidence.
 */
#include "learn/em/climb.h"

#include "model/nodes/conjugate.h"
#include "utils/timestamp.h"

#define REPORT_INTERVAL_MS 1000

void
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
filled_objective(Climb *climb, Filling filling)
{
	EmTask *task = climb->task;
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	double value = task->expect(task, filling, &climb->random);

	task->passes++;
	value += task->log_prior != NULL ? task->log_prior(task) : model_log_prior(task->model);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return isnan(value) ? -INFINITY : value;
}

/* Runs an E step, and returns the objective at the present parameters. */
double
climb_objective(Climb *climb)
{
	return filled_objective(climb, FILL_EXPECTED);
}

static void
maximize(EmTask *task)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	if (task->maximize != NULL)
		task->maximize(task);
	else
		model_update(task->model, node_estimate);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static void
report(Climb *climb, const char *ending)
{
	climb->reported = GetCurrentTimestamp();
	ereport(NOTICE, errmsg("start %d, iteration %d: objective %.4f%s", climb->start + 1,
						   climb->n - 1, climb_height(climb), ending));
}

void
climb_record(Climb *climb, double objective)
{
	CHECK_FOR_INTERRUPTS();
	climb->objectives[climb->n++] = objective;
	if (option_bool(climb->options, "progress", false) &&
		TimestampDifferenceExceeds(climb->reported, GetCurrentTimestamp(), REPORT_INTERVAL_MS))
		report(climb, "");
}

/*
 * EM closes in on its limit geometrically, often slowly, so a small step is not enough: the steps
 * still to come, by Aitken's estimate, must be small too. Methods whose steps vary in size must
 * pass this test several times running.
 */
void
climb_end_step(Climb *climb, int calm_steps_needed)
{
	double *steps = climb->steps;
	double gain;
	double rate;
	bool calm;

	steps[0] = steps[1];
	steps[1] = steps[2];
	steps[2] = climb_height(climb);
	if (++climb->n_steps < 2 || climb->tolerance == 0)
		return;
	gain = steps[2] == steps[1] ? 0 : steps[2] - steps[1];
	rate = climb->n_steps > 2 ? gain / (steps[1] - steps[0]) : 1;
	calm = fabs(gain) <= 1e-14 * fabs(steps[2]) || fabs(gain) <= 1e-3 * climb->tolerance ||
		   (rate < 1 && fabs(gain) <= climb->tolerance * (1 - fmax(rate, 0)));
	climb->calm_steps = calm ? climb->calm_steps + 1 : 0;
	climb->converged = climb->calm_steps >= calm_steps_needed;
}

static void
step_plainly(Climb *climb, Filling filling)
{
	maximize(climb->task);
	climb_record(climb, filled_objective(climb, filling));
}

/*
 * SQUAREM (Varadhan and Roland 2008): two EM steps give a parabola, and the jump along it is kept
 * only if it gains. "reach" limits the jump, and adapts.
 */
static void
step_by_squaring(Climb *climb, double *work, double *reach)
{
	EmTask *task = climb->task;
	double *x[] = {work, work + climb->size, work + 2 * climb->size};
	double *second_step = work + 3 * climb->size;
	double first = 0;
	double bend = 0;
	double length;
	double objective;

	climb->coordinates->read(task, x[0]);
	step_plainly(climb, FILL_EXPECTED);
	if (climb->n + 2 > climb->max_iterations)
		return;
	climb->coordinates->read(task, x[1]);
	maximize(task);
	climb->coordinates->read(task, x[2]);
	copy_parameters(task->model, second_step, true);
	for (int64 i = 0; i < climb->size; i++)
	{
		x[2][i] += x[0][i] - 2 * x[1][i];
		x[1][i] -= x[0][i];
		first += x[1][i] * x[1][i];
		bend += x[2][i] * x[2][i];
	}
	length = fmin(sqrt(first / bend), *reach);

	if (length > 1 && isfinite(first + bend))
	{
		for (int64 i = 0; i < climb->size; i++)
			x[0][i] += length * (2 * x[1][i] + length * x[2][i]);
		climb->coordinates->write(task, x[0]);
		objective = climb_objective(climb);
		if (objective >= climb_height(climb) && objective > -INFINITY)
		{
			*reach *= length == *reach ? 4 : 1;
			climb_record(climb, objective);
			step_plainly(climb, FILL_EXPECTED);
			return;
		}
		*reach = fmax(length / 2, 2);
		climb_record(climb, climb_height(climb));
		copy_parameters(task->model, second_step, false);
	}
	climb_record(climb, climb_objective(climb));
}

/* Acceleration is off by default when every iteration is to run, which asks for textbook steps. */
static void
climb_by_em(Climb *climb, Filling filling)
{
	bool accelerate =
		filling == FILL_EXPECTED && option_bool(climb->options, "accelerate", climb->tolerance > 0);
	double *work = new_array(double, accelerate ? 4 * climb->size : 0);
	double reach = 4;

	climb_record(climb, filled_objective(climb, filling));
	climb_end_step(climb, 1);
	while (climb_goes_on(climb))
	{
		if (accelerate)
			step_by_squaring(climb, work, &reach);
		else
			step_plainly(climb, filling);
		climb_end_step(climb, accelerate ? 2 : 1);
	}
	pfree(work);
}

/*
 * Stochastic EM. Its chain never settles, so the result is fitted to the mean counts of its second
 * half.
 */
static void
climb_by_drawing(Climb *climb)
{
	const Model *model = climb->task->model;
	Family **means = new_array(Family *, model->n_nodes);
	int kept = (climb->max_iterations + 1) / 2;

	for (int i = 0; i < model->n_nodes; i++)
	{
		means[i] = copy_array(Family, model->nodes[i]->family, 1);
		family_allocate(means[i], model->schema, false);
	}
	for (int left = climb->max_iterations; left > 0; left--)
	{
		climb_record(climb, filled_objective(climb, FILL_DRAWN));
		for (int i = 0; left <= kept && i < model->n_nodes; i++)
			family_add(means[i], model->nodes[i]->family, NULL, 1.0 / kept);
		for (int i = 0; left == 1 && i < model->n_nodes; i++)
			memcpy(model->nodes[i]->family->counts, means[i]->counts,
				   family_cells(means[i]) * sizeof(double));
		maximize(climb->task);
	}
	climb_record(climb, climb_objective(climb));
}

/*
 * Returns minus the divergence of the posterior from the prior. For a posterior that comes from
 * counts, that is their evidence less their expected log likelihood.
 */
static double
update_posterior(Model *model)
{
	double sum = 0;
	ModelNode view;

	model_update(model, node_variational);
	for (int i = 0; i < model->n_nodes; i++)
		if (free_node(model, i, &view))
			sum += node_log_evidence(&view, model->schema, view.alpha) - node_log_likelihood(&view);
	return sum;
}

/*
 * Variational Bayes. It ends with the parameters that smoothing would give the posterior's counts.
 */
static void
climb_variationally(Climb *climb)
{
	EmTask *task = climb->task;
	Model *model = task->model;
	MemoryContext outer = memory_context(CurrentMemoryContext);
	MemoryContext scratch = memory_context(outer);
	MemoryContext caller = MemoryContextSwitchTo(outer);

	climb_objective(climb);
	for (int i = 0; i < model->n_nodes; i++)
		model->nodes[i]->offsets = new_array(double, model->nodes[i]->family->n_configs);
	MemoryContextSwitchTo(scratch);
	while (climb_goes_on(climb))
	{
		double bound = update_posterior(model);

		task->passes++;
		climb_record(climb, bound + task->expect(task, FILL_EXPECTED, NULL));
		climb_end_step(climb, 1);
		MemoryContextReset(scratch);
	}
	for (int i = 0; i < model->n_nodes; i++)
		model->nodes[i]->offsets = NULL;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(outer);
	maximize(task);
}

/*
 * Gradient ascent keeps whatever is wrong with its start: slopes that should be pooled stay apart,
 * and a zero that smoothing forbids stays zero. One EM step mends the tables of option "init".
 */
static void
mend_initial_tables(Climb *climb)
{
	if (!climb->task->given.has_init || climb->start > 0 || climb->task->coordinates != NULL)
		return;
	climb_objective(climb);
	maximize(climb->task);
}

/* Runs one start to its end, from the model's present parameters. */
void
climb_run(Climb *climb)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	climb->n = climb->n_steps = climb->calm_steps = 0;
	climb->converged = false;
	if (option_is(climb->options, "method", "stochastic"))
		climb_by_drawing(climb);
	else if (option_is(climb->options, "method", "variational"))
		climb_variationally(climb);
	else if (option_is(climb->options, "method", "gradient"))
	{
		mend_initial_tables(climb);
		climb_by_gradient(climb);
	}
	else
		climb_by_em(climb,
					option_is(climb->options, "method", "hard") ? FILL_LIKELIEST : FILL_EXPECTED);
	if (option_bool(climb->options, "progress", false))
		report(climb, climb->converged ? ", converged" : ", stopped");
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
