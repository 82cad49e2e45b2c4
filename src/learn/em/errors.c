/*
 * Whether a fit gets sampling errors, and keeping them in its nodes.
 */
#include "learn/em/errors.h"

#include "infer/by_class.h"
#include "learn/em/information.h"
#include "model/nodes/estimates.h"

/* The work is the cube of this. */
#define MAX_PARAMETERS 3000

/* Unless they were asked for, the errors may take this much work, or as much as the fit took. */
#define FREE_WORK 1e9

/* A fit that gains less than this for each row is near enough to its peak. */
#define SETTLED_GAIN 1e-7

static bool
is_climbing(const Model *model)
{
	const Json *trace = json_get(model->meta, "trace");

	return !option_bool(model->meta, "converged", true) &&
		   (trace->n < 2 ||
			fabs(trace->items[trace->n - 1]->number - trace->items[trace->n - 2]->number) >
				SETTLED_GAIN * totals_size(&model->totals));
}

static int64
count_estimates(const Model *model)
{
	int64 n = 0;

	for (int i = 0; i < model->n_nodes; i++)
		n += node_estimates(model->nodes[i]);
	return n;
}

/* Four square matrices, two with a line for each estimate, and the totals of a design's layers. */
static double
bytes_needed(const Model *model)
{
	const Design *design = model->totals.design;
	double n = model_parameters(model);
	double layers = design != NULL ? design_layers(design) + design->stratum_names.n : 0;

	return n * (5 * n + 2 * (double) count_estimates(model) + layers) * sizeof(double);
}

static ErrorSource
choose_source(const EmTask *task, const Counts *counts, const Json *options)
{
	const Model *model = task->model;
	bool designed = counts->totals.design != NULL;

	if (task->is_complete && !designed)
		return ERRORS_COUNTS;
	if (!option_bool(options, "intervals", true))
		return ERRORS_DECLINED;
	if (!task->is_complete &&
		(option_is(options, "method", "hard") || option_is(options, "e_step", "mean_field")))
		return ERRORS_APPROXIMATE;
	if (is_climbing(model))
		return ERRORS_UNCONVERGED;
	if (designed && counts->shards != NULL)
		return ERRORS_SHARDED;
	if (model_parameters(model) > MAX_PARAMETERS || bytes_needed(model) > memory_limit())
		return ERRORS_TOO_LARGE;
	return designed ? ERRORS_SANDWICH : ERRORS_INFORMATION;
}

/* The lower triangle of the covariance of one node's estimates, followed by the classes' shares. */
static Json *
class_covariances(const Spread *spread, int64 first, int64 n, int64 first_class, int k)
{
	Json *triangle = json_new_array();

	for (int64 a = 0; a < n + k; a++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int64 b = 0; b <= a; b++)
		{
			double covariance = spread_covariance(spread, a < n ? first + a : first_class + a - n,
												  b < n ? first + b : first_class + b - n);

			json_append(triangle, json_number(isfinite(covariance) ? covariance : 0));
		}
	}
	return triangle;
}

/* "of_shares" is NULL, or adds to the covariance of the classes' shares. */
static void
record_spread(const Model *model, Spread *spread, const double *of_shares)
{
	int64 first_class = 0;
	int64 first = 0;

	for (int i = 0; i < model->target; i++)
		first_class += node_estimates(model->nodes[i]);
	if (of_shares != NULL)
		spread_widen(spread, first_class, node_width(model->nodes[model->target]), of_shares);
	for (int i = 0; i < model->n_nodes; first += node_estimates(model->nodes[i++]))
	{
		ModelNode *node = model->nodes[i];
		Json *variances = json_new_array();

		if (node->fixed || variable_is_empty(node_variable(model, node)))
			continue;
		for (int64 e = first; e < first + node_estimates(node); e++)
		{
			double variance = spread_covariance(spread, e, e);

			json_append(variances, json_number(isfinite(variance) ? fmax(variance, 0) : -1));
		}
		node->meta = json_copy(node->meta);
		json_set(node->meta, "variances", variances);
		if (keeps_covariances(model, node))
			json_set(node->meta, "covariances",
					 class_covariances(spread, first, node_estimates(node), first_class,
									   node_width(model->nodes[model->target])));
	}
}

static void
estimates_by_class(const Model *model, double *estimates)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	model_estimates(model_by_class(model), estimates);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* A crosstab shows the items by class alone, so it needs the errors of those averages. */
static void
record_by_class(const Model *model, Information *information, const double *of_shares)
{
	const Model *averaged = model_by_class(model);

	if (averaged == model)
		return;
	record_spread(averaged,
				  information_spread(information, estimates_by_class, count_estimates(averaged)),
				  of_shares);
	for (int v = 0; v < model->n_nodes; v++)
		if (averaged->nodes[v] != model->nodes[v])
			json_set(model->nodes[v]->meta, BY_CLASS, averaged->nodes[v]->meta);
}

static void
record_estimates(EmTask *task, Information *information)
{
	const Model *model = task->model;
	const double *of_shares = NULL;

	em_turn(task);
	if (task->record_logit != NULL)
		of_shares = task->record_logit(task, information);
	record_spread(model, information_spread(information, model_estimates, count_estimates(model)),
				  of_shares);
	record_by_class(model, information, of_shares);
	em_turn(task);
}

void
em_record_errors(EmTask *task, const Counts *counts, const Json *options)
{
	Model *model = task->model;
	ErrorSource source = choose_source(task, counts, options);

	if (source == ERRORS_INFORMATION || source == ERRORS_SANDWICH)
	{
		Information *information = information_create(task, counts);
		bool wanted = option_bool(options, "intervals", design_is_declared(counts->totals.design));

		if (information_plan(information,
							 wanted ? INFINITY : fmax(FREE_WORK, task->passes * task->pass_work)))
		{
			double freedom = information_solve(information);

			record_estimates(task, information);
			if (isfinite(freedom))
				json_set(model->meta, "freedom", json_number(freedom));
		}
		else
			source = ERRORS_SLOW;
	}
	/* Observed counts keep their own intervals, unless those would ignore strata or clusters. */
	if (source > ERRORS_SANDWICH && task->is_complete && !design_is_declared(counts->totals.design))
		source = ERRORS_COUNTS;
	json_set(model->meta, "intervals", json_string(error_source_names[source]));
}
