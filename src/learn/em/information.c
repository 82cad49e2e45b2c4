/*
 * The observed information is what the expected counts would give if they had been observed, less
 * what is missing: how fast they follow the parameters (Oakes 1999). Both are differences of the
 * gradient, and the second takes an E step for each axis, over the rows that the axis can move.
 * Smoothing counts as observed rows, which keeps the information finite near a probability of 0.
 */
#include "learn/em/information.h"

#include "learn/em/climb.h"
#include "math/special.h"
#include "math/triangle.h"
#include "math/vector.h"
#include "model/design/sandwich.h"
#include "model/nodes/interval.h"

#define STEP 1e-5

/* A probability with less of a row behind it is at the boundary, and is taken as known. */
#define LEAST_COUNT 1e-4

/* An axis that keeps less than this share of its information, given the others, is flat. */
#define FLAT 1e-4

/* An axis that makes up this much of a flat direction is not identified. */
#define INVOLVED 0.02

/* A pivot so large that its axis drops out of the inverse. */
#define DROPPED 1e100

/* The work of handling one parameter, or one of a row's scores; see "pass_work". */
#define CELL_WORK 20.0

struct Information
{
	EmTask *task;
	const Counts *counts;
	Axes axes;
	int64 size;		/* the number of coordinates */
	double *params; /* as fitted */
	double *fit;	/* their coordinates */
	double *x;		/* those of the nodes' present parameters */
	double *gradient;
	Family *spare;	/* for each node, the counts that are not in use; see swap_counts */
	double *shares; /* for each axis, the share of the rows that its E step reads */
	double *prior_slopes;
	double *covariance;
	bool *unidentified;

	/* Under a design, the covariances of "score_shares": among them, and of each with the axes. */
	double *of_shares;
	double *with_shares;
};

struct Spread
{
	int n_axes;
	double *slopes;	  /* of each estimate along each axis */
	double *products; /* those times the covariance of the axes */
	bool *unidentified;

	/* See spread_widen. */
	int64 first_widened;
	int n_widened;
	const double *widening;
	const double *with_shares;
};

/* Without an axis, goes back to the fit. */
static void
move(Information *information, const Axis *axis, double step)
{
	set_equal(information->x, information->fit, information->size);
	if (axis != NULL)
		axis_step(axis, information->x, step);
	node_coordinates.write(information->task, information->x);
	node_coordinates.read(information->task, information->x);
}

/* At the present parameters, and for the present counts. */
static void
find_slopes(const Information *information, double *slopes)
{
	node_coordinates.gradient(information->task, information->x, information->gradient);
	axes_slopes(&information->axes, information->x, information->gradient, slopes);
}

/* Puts the fit's counts aside, so that E steps fill others, or brings them back. */
static void
swap_counts(Information *information)
{
	for (int i = 0; i < information->task->model->n_nodes; i++)
	{
		Family *family = information->task->model->nodes[i]->family;
		Family held = *family;

		*family = information->spare[i];
		information->spare[i] = held;
	}
}

static bool
is_at_boundary(const Axis *axis)
{
	const ModelNode *node = axis->node;
	double p = node_block(node, axis->config)[axis->place];

	return node->kind->has_probabilities &&
		   fmin(p, 1 - p) * (node_trials(node, axis->config) + node_outcomes(node) * node->alpha) <
			   LEAST_COUNT;
}

static Focus
axis_focus(const Axis *axis)
{
	return (Focus){axis->node, pool_size(axis->node) > 1 ? -1 : axis->config};
}

static bool
starts_block(const Axes *axes, int a)
{
	return a == 0 || axes->items[a].node != axes->items[a - 1].node ||
		   axes->items[a].config != axes->items[a - 1].config;
}

/* A focus costs one more E step, for comparison, so it pays only if it skips most rows. */
static double
share_read(const EmTask *task, const Axis *axis)
{
	double share = task->focus_share != NULL && axis->node->n_tied == 0
					   ? task->focus_share(task, axis_focus(axis))
					   : 1;

	return share < 0.5 ? share : 1;
}

Information *
information_create(EmTask *task, const Counts *counts)
{
	Information *information = new_object(Information);
	const Model *model = task->model;
	Axes all = model_axes(model);
	Axes *axes = &information->axes;

	*information = (Information){task, counts, {.items = all.items}};
	for (int a = 0; a < all.n; a++)
		if (all.items[a].config < 0 || !is_at_boundary(&all.items[a]))
			axes->items[axes->n++] = all.items[a];
	information->shares = new_array(double, axes->n);
	for (int i = 0; i < model->n_nodes; i++)
		information->size += node_cells(model->nodes[i]);
	return information;
}

/* Finding a share takes a pass over the rows, so this stops as soon as the work is too much. */
bool
information_plan(Information *information, double most_work)
{
	const Axes *axes = &information->axes;
	double *shares = information->shares;
	const Totals *totals = &information->counts->totals;
	double n = information->axes.n;
	double cells = CELL_WORK * (double) information->size;
	double work = n * (10 * cells + n * n / 2);

	if (totals->design != NULL)
		work += n * n * n + totals->rows * (cells + n * n / 8);
	for (int a = 0; a < axes->n && work <= most_work; a++)
	{
		bool is_first = starts_block(axes, a);

		shares[a] = is_first ? share_read(information->task, &axes->items[a]) : shares[a - 1];
		work += information->task->pass_work * shares[a] * (shares[a] < 1 && is_first ? 2 : 1);
	}
	return work <= most_work;
}

/* The slopes at the fit, for the counts that are expected after a step along an axis, if any. */
static void
expected_slopes(Information *information, const Axis *axis, Focus focus, double *slopes)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	EmTask *task = information->task;

	move(information, axis, STEP);
	task->focus = focus;
	task->expect(task, FILL_EXPECTED, NULL);
	task->focus = (Focus){0};
	move(information, NULL, 0);
	find_slopes(information, slopes);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

static double *
complete_information(Information *information)
{
	int n = information->axes.n;
	double *matrix = new_array(double, (int64) n *n);
	double *slopes = new_array(double, n);

	for (int a = 0; a < n; a++)
		for (int side = -1; side <= 1; side += 2)
		{
			move(information, &information->axes.items[a], side * STEP);
			find_slopes(information, slopes);
			add_scaled(matrix + (size_t) a * n, slopes, -side / (2 * STEP), n);
		}
	return matrix;
}

static void
subtract_missing(Information *information, double *matrix)
{
	int n = information->axes.n;
	double *of_all = new_array(double, n);
	double *of_focus = new_array(double, n);
	double *slopes = new_array(double, n);

	expected_slopes(information, NULL, (Focus){0}, of_all);
	for (int a = 0; a < n; a++)
	{
		const Axis *axis = &information->axes.items[a];
		bool focused = information->shares[a] < 1;
		Focus focus = focused ? axis_focus(axis) : (Focus){0};

		if (information->shares[a] == 0)
			continue;
		if (focused && starts_block(&information->axes, a))
			expected_slopes(information, NULL, focus, of_focus);
		expected_slopes(information, axis, focus, slopes);
		add_scaled(slopes, focused ? of_focus : of_all, -1, n);
		add_scaled(matrix + (size_t) a * n, slopes, -1 / STEP, n);
	}
}

/* Marks the axes that move with a flat one, in the direction that leaves the likelihood level. */
static void
mark_flat(Information *information, const double *factor, const double *complete, int flat)
{
	size_t n = information->axes.n;
	double *direction = new_array(double, flat);

	for (int a = 0; a < flat; a++)
		direction[a] = factor[a * n + flat];
	triangle_solve(factor, (int) n, flat, direction);
	information->unidentified[flat] = true;
	for (int a = 0; a < flat; a++)
		information->unidentified[a] |=
			fabs(direction[a]) * sqrt(complete[a]) > INVOLVED * sqrt(complete[flat]);
	pfree(direction);
}

/* A generalised inverse, which is right for whatever the flat directions leave unchanged. */
static double *
invert(Information *information, double *matrix, const double *complete)
{
	size_t n = information->axes.n;

	for (size_t a = 0; a < n; a++)
		for (size_t b = a + 1; b < n; b++)
			matrix[a * n + b] = (matrix[a * n + b] + matrix[b * n + a]) / 2;
	for (size_t a = 0; a < n; a++)
		if (!(complete[a] > 0 && matrix[a * n + a] > FLAT * FLAT * complete[a]))
			matrix[a * n + a] = 0;
	symmetric_rank(matrix, (int) n, FLAT);
	for (size_t a = 0; a < n; a++)
	{
		CHECK_FOR_INTERRUPTS();
		if (matrix[a * n + a] > 0)
			continue;
		matrix[a * n + a] = DROPPED;
		mark_flat(information, matrix, complete, (int) a);
	}
	return triangle_inverse_square(matrix, (int) n);
}

static void
clear_counts(const Model *model)
{
	for (int i = 0; i < model->n_nodes; i++)
		family_clear(model->nodes[i]->family);
}

/* A row's score is the gradient for its own expected counts (Fisher's identity). */
static bool
score_row(void *argument, Value *row, double *scores)
{
	const Information *information = argument;

	clear_counts(information->task->model);
	if (!information->task->count_row(information->task, row))
		return false;
	find_slopes(information, scores);
	add_scaled(scores, information->prior_slopes, -1, information->axes.n);
	if (information->task->score_shares != NULL)
		information->task->score_shares(information->task, row, scores + information->axes.n);
	return true;
}

/* Takes out the last k scores, those of the shares, and leaves the covariance of the others. */
static void
separate_shares(Information *information, double *meat, int64 k)
{
	int64 n = information->axes.n;

	information->of_shares = new_array(double, k *k);
	information->with_shares = new_array(double, k *n);
	for (int64 c = 0; c < k; c++)
	{
		const double *line = meat + (n + c) * (n + k);

		CHECK_FOR_INTERRUPTS();
		set_equal(information->of_shares + c * k, line + n, k);
		for (int64 a = 0; a < n; a++)
			information->with_shares[c * n + a] = dot(information->covariance + a * n, line, n);
	}
	for (int64 a = 0; a < n; a++)
		memmove(meat + a * n, meat + a * (n + k), n * sizeof(double));
}

/* Adds the products of the scores of smoothing's rows: "alpha" of them for each outcome. */
static void
add_smoothing(const Axes *axes, double *meat)
{
	for (int a = 0; a < axes->n; a++)
		for (int b = 0; axes->items[a].config >= 0 && b < axes->n; b++)
		{
			const Axis *one = &axes->items[a];
			const Axis *other = &axes->items[b];
			const ModelNode *node = one->node;
			const double *p = node_block(node, one->config);

			if (node->kind->has_probabilities && other->node == node &&
				other->config == one->config && (a == b || node->kind->sums_to_one))
				meat[(size_t) a * axes->n + b] +=
					node->alpha *
					((a == b) - p[one->place] - p[other->place] +
					 node_possible_outcomes(node, one->config) * p[one->place] * p[other->place]);
		}
}

/* The same for a node whose axes span its blocks, by counting each of those rows. */
static void
add_shared_smoothing(const Information *information, const ModelNode *node, double *meat)
{
	const Axes *axes = &information->axes;
	double *scores = new_array(double, axes->n);

	clear_counts(information->task->model);
	for (int64 cell = 0; cell < node_cells(node); cell++)
	{
		CHECK_FOR_INTERRUPTS();
		node->family->counts[cell] = 1;
		find_slopes(information, scores);
		node->family->counts[cell] = 0;
		add_scaled(scores, information->prior_slopes, -1, axes->n);
		for (int a = 0; a < axes->n; a++)
			if (axes->items[a].node == node)
				add_scaled(meat + (size_t) a * axes->n, scores, node->alpha * scores[a], axes->n);
	}
	pfree(scores);
}

static double
follow_design(Information *information)
{
	int n = information->axes.n;
	const Model *model = information->task->model;
	int k =
		information->task->score_shares != NULL ? model->schema->vars[model->target]->n_states : 0;
	ScoreCovariance meat;

	/* This E step brings the learner's engine back to the fit. */
	information->prior_slopes = new_array(double, n);
	expected_slopes(information, NULL, (Focus){0}, information->prior_slopes);
	clear_counts(information->task->model);
	find_slopes(information, information->prior_slopes);
	meat = score_covariance(information->counts, n + k, score_row, information);
	if (k > 0)
		separate_shares(information, meat.matrix, k);
	add_smoothing(&information->axes, meat.matrix);
	for (int a = 0; a < n; a++)
	{
		const Axis *axis = &information->axes.items[a];

		if (axis->config < 0 && axis->node->alpha > 0 && starts_block(&information->axes, a))
			add_shared_smoothing(information, axis->node, meat.matrix);
	}
	information->covariance = sandwich(information->covariance, meat.matrix, n);
	return meat.freedom;
}

static void
allocate(Information *information)
{
	const Model *model = information->task->model;

	information->params = new_array(double, information->size);
	information->fit = new_array(double, information->size);
	information->x = new_array(double, information->size);
	information->gradient = new_array(double, information->size);
	information->unidentified = new_array(bool, information->axes.n);
	information->spare = new_array(Family, model->n_nodes);
	for (int i = 0; i < model->n_nodes; i++)
	{
		Family *spare = &information->spare[i];

		*spare = *model->nodes[i]->family;
		spare->counts = new_array(double, family_cells(spare));
		spare->base = NULL;
	}
}

double
information_solve(Information *information)
{
	size_t n = information->axes.n;
	double *complete = new_array(double, n);
	double freedom = INFINITY;
	double *matrix;

	allocate(information);
	copy_parameters(information->task->model, information->params, true);
	node_coordinates.read(information->task, information->fit);
	matrix = complete_information(information);
	for (size_t a = 0; a < n; a++)
		complete[a] = fmax(matrix[a * n + a], 0);
	swap_counts(information);
	subtract_missing(information, matrix);
	information->covariance = invert(information, matrix, complete);
	pfree(matrix);
	if (information->counts->totals.design != NULL)
		freedom = follow_design(information);
	swap_counts(information);
	copy_parameters(information->task->model, information->params, false);
	return freedom;
}

static void
estimate_after_step(Information *information, const Axis *axis, double step, Estimator estimator,
					double *estimates)
{
	em_turn(information->task);
	move(information, axis, step);
	em_turn(information->task);
	estimator(information->task->model, estimates);
}

Spread *
information_spread(Information *information, Estimator estimator, int64 n)
{
	int n_axes = information->axes.n;
	Spread *spread = new_object(Spread);
	double *above = new_array(double, n);
	double *below = new_array(double, n);

	*spread = (Spread){n_axes, new_array(double, n *n_axes), new_array(double, n *n_axes),
					   new_array(bool, n), .with_shares = information->with_shares};
	for (int a = 0; a < n_axes; a++)
	{
		estimate_after_step(information, &information->axes.items[a], STEP, estimator, above);
		estimate_after_step(information, &information->axes.items[a], -STEP, estimator, below);
		for (int64 i = 0; i < n; i++)
		{
			double slope = (above[i] - below[i]) / (2 * STEP);

			if (slope == 0)
				continue;
			spread->slopes[i * n_axes + a] = slope;
			spread->unidentified[i] |= information->unidentified[a];
			add_scaled(spread->products + i * n_axes, information->covariance + (size_t) a * n_axes,
					   slope, n_axes);
		}
	}
	em_turn(information->task);
	copy_parameters(information->task->model, information->params, false);
	em_turn(information->task);
	return spread;
}

const double *
information_of_shares(const Information *information)
{
	return information->of_shares;
}

void
spread_widen(Spread *spread, int64 first, int n, const double *covariance)
{
	spread->first_widened = first;
	spread->n_widened = n;
	spread->widening = covariance;
}

/* The covariance of estimate a with what the mix of covariates adds to estimate b. */
static double
covariance_with_mix(const Spread *spread, int64 a, int64 b)
{
	int64 n = spread->n_axes;
	int64 share = b - spread->first_widened;

	if (spread->with_shares == NULL || share < 0 || share >= spread->n_widened)
		return 0;
	return dot(spread->slopes + a * n, spread->with_shares + share * n, n);
}

double
spread_covariance(const Spread *spread, int64 a, int64 b)
{
	int n = spread->n_axes;
	int64 i = a - spread->first_widened;
	int64 j = b - spread->first_widened;
	bool widened = Min(i, j) >= 0 && Max(i, j) < spread->n_widened;

	if (spread->unidentified[a] || spread->unidentified[b])
		return NAN;
	return dot(spread->products + a * n, spread->slopes + b * n, n) +
		   covariance_with_mix(spread, a, b) + covariance_with_mix(spread, b, a) +
		   (widened ? spread->widening[i * spread->n_widened + j] : 0);
}
