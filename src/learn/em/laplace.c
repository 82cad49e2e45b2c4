/*
 * Laplace's approximation to the evidence.
 *
 * Each kind of node chooses the basis in which its posterior is nearest to a Gaussian. The Hessian
 * comes from central differences of the gradient, two E steps for each parameter. The fit need not
 * be the mode under the full prior: one Newton step accounts for that.
 */
#include "learn/em/climb.h"

#include "math/special.h"
#include "math/triangle.h"
#include "model/kinds/sequence.h"

#define STEP 1e-4
#define MAX_DIMENSIONS 3000

/* A direction that keeps less than this share of its curvature, given the others, is flat. */
#define FLAT 1e-6

/* One free parameter: "copies" of the driver's coordinates, a stride apart, that move together. */
typedef struct Axis
{
	const NodeKind *kind;
	int64 first;
	int copies;
	int stride;
} Axis;

typedef struct Laplace
{
	Climb *climb;
	int n;
	int64 capacity;
	Axis *axes;
	double *x;
	double *gradient;
} Laplace;

static void
add_axis(Laplace *laplace, Axis axis)
{
	reserve_array(CurrentMemoryContext, Axis, laplace->axes, laplace->capacity, laplace->n + 1);
	laplace->axes[laplace->n++] = axis;
}

/* A distribution's likeliest state is the one that does not move, which keeps the scales even. */
static void
add_axes(Laplace *laplace, const ModelNode *node, int64 start)
{
	const NodeKind *kind = node->kind;
	int width = node_width(node);
	int pool = pool_size(node);

	for (int config = 0; config < node->family->n_configs; config++)
	{
		int held = kind->sums_to_one ? first_largest(node_block(node, config), width) : -1;

		for (int s = 0; s < width - (node->variance > 0); s++)
			if (s != held && !node_holds_zero(node, config, s) && (s == 0 || config % pool == 0))
				add_axis(laplace, (Axis){kind, start + (int64) config * width + s,
										 s == 0 ? 1 : pool, width});
	}
}

static bool
has_axes(const Model *model, const ModelNode *node)
{
	return !node->fixed && node->tied_to < 0 && !variable_is_empty(node_variable(model, node));
}

/* The log of likelihood times prior, after a step along one axis; fills its slope along each. */
static double
log_joint(Laplace *laplace, const double *fit, const Axis *moved, double step, double *slopes)
{
	Climb *climb = laplace->climb;
	const Model *model = climb->task->model;
	double *x = memcpy(laplace->x, fit, climb->size * sizeof(double));
	int64 start = 0;
	double value;

	for (int copy = 0; moved != NULL && copy < moved->copies; copy++)
	{
		double *place = x + moved->first + (int64) copy * moved->stride;

		*place = moved->kind->laplace_step != NULL ? moved->kind->laplace_step(*place, step)
												   : *place + step;
	}
	node_coordinates.write(climb->task, x);
	node_coordinates.read(climb->task, x);
	value = climb_objective(climb);
	node_coordinates.gradient(climb->task, x, laplace->gradient);
	for (int i = 0; i < model->n_nodes; start += node_cells(model->nodes[i++]))
		if (has_axes(model, model->nodes[i]))
			value += model->nodes[i]->kind->rest_of_prior(model->nodes[i], model->schema, x + start,
														  laplace->gradient + start);

	for (int a = 0; a < laplace->n; a++)
	{
		const Axis *axis = &laplace->axes[a];

		slopes[a] = 0;
		for (int copy = 0; copy < axis->copies; copy++)
			slopes[a] += laplace->gradient[axis->first + (int64) copy * axis->stride];
		if (axis->kind->laplace_slope != NULL)
			slopes[a] *= axis->kind->laplace_slope(x[axis->first]);
	}
	return value;
}

/* Relabelling a hidden variable's states gives an equal peak, unless a table tells them apart. */
static double
log_equal_peaks(const EmTask *task)
{
	const Model *model = task->model;
	double sum = 0;

	for (int v = 0; !given_names_states(&task->given) && v < model->schema->n; v++)
		if (model->schema->vars[v]->hidden && !(model_has_steps(model) && sum > 0))
			sum += lgamma(model->schema->vars[v]->n_states + 1);
	return sum;
}

/* NaN if the Hessian is singular. */
double
laplace_evidence(Climb *climb)
{
	const Model *model = climb->task->model;
	Laplace laplace = {climb, .x = new_array(double, climb->size),
					   .gradient = new_array(double, climb->size)};
	double *fit = new_array(double, climb->size);
	int64 start = 0;
	double *hessian;
	double *slopes;
	double value;
	size_t n;

	if (model_parameters(model) > MAX_DIMENSIONS)
		too_large(errmsg("Laplace's method takes at most %d parameters, but the model has %.0f",
						 MAX_DIMENSIONS, model_parameters(model)),
				  errhint("Set option \"evidence\" to \"variational\" or \"bic\"."));
	if (!model_has_steps(model) && model_parameters(model) > model_patterns(model) - 1)
		return NAN;
	for (int i = 0; i < model->n_nodes; start += node_cells(model->nodes[i++]))
		if (has_axes(model, model->nodes[i]))
			add_axes(&laplace, model->nodes[i], start);
	n = laplace.n;
	memory_require((double) (n * n * sizeof(double)), "Laplace's method",
				   "use another \"evidence\"");
	hessian = new_array(double, n *n);
	slopes = new_array(double, n);

	node_coordinates.read(climb->task, fit);
	for (size_t a = 0; a < n; a++)
		for (int side = -1; side <= 1; side += 2)
		{
			log_joint(&laplace, fit, &laplace.axes[a], side * STEP, slopes);
			for (size_t b = 0; b < n; b++)
				hessian[Min(a, b) * n + Max(a, b)] -=
					side * slopes[b] / (a == b ? 2 * STEP : 4 * STEP);
		}
	value = log_joint(&laplace, fit, NULL, 0, slopes) + (double) n / 2 * LOG_TWO_PI +
			log_equal_peaks(climb->task);
	if (!triangle_factor(hessian, laplace.n, FLAT))
		return NAN;
	for (size_t a = 0; a < n; a++)
	{
		for (size_t b = 0; b < a; b++)
			slopes[a] -= hessian[b * n + a] * slopes[b];
		slopes[a] /= hessian[a * n + a];
		value += slopes[a] * slopes[a] / 2 - log(hessian[a * n + a]);
	}
	return value;
}
