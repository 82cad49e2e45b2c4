/*
 * Each worker has the model's graph and a copy of the open rows, or of their pieces, and is sent
 * the parameters for each pass. A slice is counted in the nodes' own tables, so the leader keeps
 * the sum apart until the pass ends.
 */
#include "learn/em/e_slices.h"

#include "base/workers.h"
#include "data/rows/row_parcels.h"
#include "math/vector.h"

/*
 * A slice has at least this much work, as e_step_work counts it, and more for each cell that it
 * must send. A star also prepares its tables for each slice.
 */
#define LEAST_WORK 1e6
#define WORK_PER_CELL 200
#define WORK_PER_STAR_CELL 2000

/* The parameters and their logs, the counts, and the copies that cross between processes. */
#define COPIES_OF_TABLES 8

struct ESlices
{
	Work work;
	EStep *step;
	int n; /* 0 until planned for the filling */
	Filling filling;
	Focus focus;

	/* The leader's sums in the present pass. */
	double **counts;
	double log_likelihood;
};

static void
run_slice(Work *work, int job, Parcel *result)
{
	const ESlices *slices = (ESlices *) work;
	const Model *model = slices->step->model;
	double log_likelihood;

	for (int v = 0; v < model->n_nodes; v++)
		set_zero(model->nodes[v]->family->counts, family_cells(model->nodes[v]->family));
	log_likelihood =
		e_step_count_slice(slices->step, slices->filling, slices->focus, (Slice){job, slices->n});
	parcel_value(result, log_likelihood);
	for (int v = 0; v < model->n_nodes; v++)
		parcel_bytes(result, model->nodes[v]->family->counts,
					 family_cells(model->nodes[v]->family) * sizeof(double));
}

static bool
collect_slice(Work *work, int job, Parcel *result)
{
	ESlices *slices = (ESlices *) work;
	const Model *model = slices->step->model;
	double log_likelihood = 0;

	parcel_value(result, log_likelihood);
	slices->log_likelihood += log_likelihood;
	for (int v = 0; v < model->n_nodes; v++)
	{
		Family sum = *model->nodes[v]->family;
		double *counts = new_array(double, family_cells(&sum));

		sum.counts = slices->counts[v];
		parcel_bytes(result, counts, family_cells(&sum) * sizeof(double));
		for (int config = 0; config < sum.n_configs; config++)
			family_merge_block(&sum, family_block(&sum, config),
							   counts + (size_t) config * sum.width, 1);
		pfree(counts);
	}
	return true;
}

static void
parcel_pass(Work *work, Parcel *request)
{
	ESlices *slices = (ESlices *) work;
	const Model *model = slices->step->model;
	int focus =
		!request->is_read && slices->focus.node != NULL ? slices->focus.node->family->var : -1;

	parcel_value(request, focus);
	parcel_value(request, slices->focus.config);
	for (int v = 0; v < model->n_nodes; v++)
	{
		ModelNode *node = model->nodes[v];

		parcel_bytes(request, node->params, node_cells(node) * sizeof(double));
		parcel_array(request, node->offsets, node->family->n_configs);
	}
	if (!request->is_read)
		return;
	slices->focus.node = focus >= 0 ? model->nodes[focus] : NULL;
	e_step_refresh(slices->step);
}

/* Inference needs the variables' shapes, and not their labels or how they are read. */
static Schema *
parcel_shapes(Parcel *state, const Schema *given)
{
	Schema *schema = state->is_read ? schema_create() : unconstify(Schema *, given);
	int n = schema->n;

	parcel_value(state, n);
	for (int v = 0; v < n; v++)
	{
		Variable shape = state->is_read ? (Variable){0} : *schema->vars[v];
		Variable *var;

		parcel_string(state, &shape.name);
		parcel_value(state, shape.kind);
		parcel_value(state, shape.n_states);
		if (state->is_read)
			variable_number_states(schema_add(schema, shape.name, shape.kind), shape.n_states);
		var = schema->vars[v];
		parcel_value(state, var->hidden);
		parcel_array(state, var->margin, margin_width(var));
	}
	return schema;
}

/* A model in the middle of a fit would not pass the checks of the stored form. */
static Model *
parcel_graph(Parcel *state, Model *model)
{
	const char *kind = state->is_read ? NULL : model->kind->name;
	Schema *schema = parcel_shapes(state, state->is_read ? NULL : model->schema);

	parcel_string(state, &kind);
	if (state->is_read)
		model = model_create(model_kind_named(kind), schema, -1, (Totals){0});
	parcel_value(state, model->target);
	for (int v = 0; v < schema->n; v++)
	{
		Family shape = state->is_read ? (Family){0} : *model->nodes[v]->family;
		ModelNode *node;

		parcel_value(state, shape.n_parents);
		parcel_array(state, shape.parents, shape.n_parents);
		if (!state->is_read)
			continue;
		node = model_add(model, family_create(schema, v, shape.parents, shape.n_parents, false));
		node->params = new_array(double, node_cells(node));
	}
	return model;
}

static bool
reads_rows(const ESlices *slices)
{
	return slices->filling != FILL_EXPECTED || slices->step->pieces == NULL ||
		   !pieces_take_all(slices->step->pieces);
}

static void
parcel_slices(Work *work, Parcel *state)
{
	ESlices *slices = (ESlices *) work;
	EStep *step = slices->step;
	Dataset **rows = &step->rows->local;

	parcel_value(state, slices->n);
	parcel_value(state, slices->filling);
	parcel_value(state, step->mean_field);
	step->model = parcel_graph(state, step->model);
	parcel_pieces(state, &step->pieces, step->model);
	if (reads_rows(slices))
		parcel_dataset(state, rows, parcel_shapes(state, state->is_read ? NULL : (*rows)->schema),
					   rows_copy_budget());
}

WORK_UNPACKER(bayes_unpack_e_slices)
{
	EStep *step = new_object(EStep);
	ESlices *slices = e_slices_create(step);

	step->context = CurrentMemoryContext;
	step->rows = new_object(KeptRows);
	parcel_slices(&slices->work, state);
	return &slices->work;
}

ESlices *
e_slices_create(EStep *step)
{
	ESlices *slices = new_object(ESlices);

	*slices = (ESlices){
		{"bayes_unpack_e_slices", parcel_slices, run_slice, collect_slice, parcel_pass}, step};
	slices->work.rounds_ahead = LIKELY_PASSES;
	return slices;
}

/* What a worker needs depends on the filling, so those that serve another are stopped. */
static void
plan_slices(ESlices *slices, Filling filling)
{
	EStep *step = slices->step;
	bool is_star = filling == FILL_EXPECTED && e_step_star(step) != NULL;
	const Pieces *pieces = is_star ? NULL : e_step_pieces(step, filling);
	double work = e_step_work(step, is_star);
	double cells = 0;

	e_slices_end(slices);
	for (int v = 0; v < step->model->n_nodes; v++)
		cells += (double) family_cells(step->model->nodes[v]->family);
	if (pieces != NULL)
		work = pieces_work(pieces) + work * pieces_rows_left(pieces) / step->open_rows;
	slices->filling = filling;
	slices->n =
		slice_count(work, LEAST_WORK + cells * (is_star ? WORK_PER_STAR_CELL : WORK_PER_CELL));
	slices->work.bytes = COPIES_OF_TABLES * sizeof(double) * cells +
						 fmin(spool_bytes(step->rows->local->pages), rows_copy_budget()) +
						 (step->pieces != NULL ? pieces_bytes(step->pieces) : 0);
}

/* Draws follow the order of all the rows, and the logit of covariates keeps sums of its own. */
static bool
can_slice(const EStep *step, Filling filling)
{
	return step->rows->local != NULL && step->open_rows > DATASET_BATCH_ROWS &&
		   filling != FILL_DRAWN && step->logit == NULL;
}

double
e_slices_run(ESlices *slices, Filling filling, Random *random, Focus focus)
{
	EStep *step = slices->step;
	const Model *model = step->model;

	if (can_slice(step, filling) && (slices->n == 0 || slices->filling != filling))
		plan_slices(slices, filling);
	if (!can_slice(step, filling) || slices->n == 1)
		return e_step_run(step, filling, random, focus);

	slices->focus = focus;
	slices->log_likelihood = e_step_begin(step);
	slices->counts = new_array(double *, model->n_nodes);
	for (int v = 0; v < model->n_nodes; v++)
		slices->counts[v] = copy_array(double, model->nodes[v]->family->counts,
									   family_cells(model->nodes[v]->family));
	work_run(&slices->work, slices->n);
	for (int v = 0; v < model->n_nodes; v++)
	{
		set_equal(model->nodes[v]->family->counts, slices->counts[v],
				  family_cells(model->nodes[v]->family));
		pfree(slices->counts[v]);
	}
	pfree(slices->counts);
	return isnan(slices->log_likelihood) ? e_step_run(step, filling, random, focus)
										 : slices->log_likelihood;
}

void
e_slices_end(ESlices *slices)
{
	work_end(&slices->work);
}
