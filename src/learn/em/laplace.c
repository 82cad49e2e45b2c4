/*
 * Laplace's approximation to the evidence.
 *
 * Each kind of node chooses the basis in which its posterior is nearest to a Gaussian. The Hessian
 * comes from central differences of the gradient, two E steps for each parameter. The fit need not
 * be the mode under the full prior: one Newton step accounts for that.
 */
#include "learn/em/climb.h"

#include "learn/em/axes.h"
#include "math/special.h"
#include "math/triangle.h"
#include "model/kinds/sequence.h"

#define STEP 1e-4
#define MAX_DIMENSIONS 3000

/* A direction that keeps less than this share of its curvature, given the others, is flat. */
#define FLAT 1e-6

typedef struct Laplace
{
	Climb *climb;
	Axes axes;
	double *x;
	double *gradient;
} Laplace;

/* The log of likelihood times prior, after a step along one axis; fills its slope along each. */
static double
log_joint(Laplace *laplace, const double *fit, const Axis *moved, double step, double *slopes)
{
	Climb *climb = laplace->climb;
	const Model *model = climb->task->model;
	double *x = memcpy(laplace->x, fit, climb->size * sizeof(double));
	int64 start = 0;
	double value;

	if (moved != NULL)
		axis_step(moved, x, step);
	node_coordinates.write(climb->task, x);
	node_coordinates.read(climb->task, x);
	value = climb_objective(climb);
	node_coordinates.gradient(climb->task, x, laplace->gradient);
	for (int i = 0; i < model->n_nodes; start += node_cells(model->nodes[i++]))
		if (node_has_axes(model, model->nodes[i]))
			value += model->nodes[i]->kind->rest_of_prior(model->nodes[i], model->schema, x + start,
														  laplace->gradient + start);
	axes_slopes(&laplace->axes, x, laplace->gradient, slopes);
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
	laplace.axes = model_axes(model);
	n = laplace.axes.n;
	memory_require((double) (n * n * sizeof(double)), "Laplace's method",
				   "use another \"evidence\"");
	hessian = new_array(double, n *n);
	slopes = new_array(double, n);

	node_coordinates.read(climb->task, fit);
	for (size_t a = 0; a < n; a++)
		for (int side = -1; side <= 1; side += 2)
		{
			log_joint(&laplace, fit, &laplace.axes.items[a], side * STEP, slopes);
			for (size_t b = 0; b < n; b++)
				hessian[Min(a, b) * n + Max(a, b)] -=
					side * slopes[b] / (a == b ? 2 * STEP : 4 * STEP);
		}
	value = log_joint(&laplace, fit, NULL, 0, slopes) + (double) n / 2 * LOG_TWO_PI +
			log_equal_peaks(climb->task);
	if (!triangle_factor(hessian, laplace.axes.n, FLAT))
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
