/*
 * Gradient ascent on the objective, by L-BFGS (Nocedal 1980). The gradient of the marginal
 * likelihood is that of the expected counts' likelihood, so each evaluation is one E step.
 */
#include "learn/em/climb.h"

#include "math/lbfgs.h"
#include "math/vector.h"

#define MAX_HALVINGS 40
#define ENOUGH_GAIN 1e-4

static double
objective_at(Climb *climb, const double *x)
{
	climb->coordinates->write(climb->task, x);
	return climb_objective(climb);
}

/* Halves the move until it gains, and makes it. Otherwise leaves the parameters at x. */
static bool
search_line(Climb *climb, double *x, double *move, double slope, double *tried)
{
	int64 n = climb->size;

	for (int halving = 0; halving < MAX_HALVINGS && climb_goes_on(climb) && isfinite(slope);
		 halving++)
	{
		double objective;

		for (int64 i = 0; i < n; i++)
			tried[i] = x[i] + move[i];
		objective = objective_at(climb, tried);
		if (objective >= climb_height(climb) + ENOUGH_GAIN * slope)
		{
			memcpy(x, tried, n * sizeof(double));
			climb_record(climb, objective);
			return true;
		}
		climb_record(climb, climb_height(climb));
		slope /= 2;
		for (int64 i = 0; i < n; i++)
			move[i] /= 2;
	}
	objective_at(climb, x);
	return false;
}

void
climb_by_gradient(Climb *climb)
{
	int64 n = climb->size;
	double *x;
	double *gradient;
	double *move;
	double *change;
	Lbfgs history = {n};

	memory_require((2.0 * LBFGS_MEMORY + 4) * (double) n * sizeof(double), "gradient ascent",
				   "leave out option \"method\"");
	x = new_array(double, 4 * n);
	gradient = x + n;
	move = gradient + n;
	change = move + n;
	climb->coordinates->read(climb->task, x);
	climb_record(climb, objective_at(climb, x));
	climb->coordinates->gradient(climb->task, x, gradient);
	climb_end_step(climb, 1);
	while (climb_goes_on(climb))
	{
		/* With no history, take a short step straight uphill. */
		if (history.n == 0)
			history.scale = 0.1 / fmax(sqrt(dot(gradient, gradient, n)), 1e-100);
		lbfgs_direction(&history, gradient, move);
		if (!search_line(climb, x, move, dot(gradient, move, n), change))
		{
			/* If not even a tiny step uphill gains, this is the top. */
			climb->converged = history.n == 0 && climb_goes_on(climb);
			memset(move, 0, n * sizeof(double));
		}
		memcpy(change, gradient, n * sizeof(double));
		climb->coordinates->gradient(climb->task, x, gradient);
		add_scaled(change, gradient, -1, n);
		lbfgs_remember(&history, move, change);
		if (!climb->converged)
			climb_end_step(climb, 3);
	}
}

/*
 * How far the gradient is from central differences at the present parameters, relative to its
 * length. Coordinates that must move together get equal shares of one gradient, so it is checked
 * along itself, and along a few other directions that respect them: its entries' sines.
 */
double
gradient_error(Climb *climb)
{
	const double step = 1e-6;
	int64 n = climb->size;
	double *x = new_array(double, 4 * n);
	double *gradient = x + n;
	double *direction = gradient + n;
	double *tried = direction + n;
	double length;
	double worst = 0;

	climb->coordinates->read(climb->task, x);
	objective_at(climb, x);
	climb->coordinates->gradient(climb->task, x, gradient);
	length = sqrt(dot(gradient, gradient, n));
	for (int round = 0; round < 20; round++)
	{
		double difference = 0;

		for (int64 i = 0; i < n; i++)
			direction[i] =
				round == 0 ? gradient[i] / length : sin(100 * round * gradient[i] / length);
		for (int side = -1; side <= 1; side += 2)
		{
			memcpy(tried, x, n * sizeof(double));
			add_scaled(tried, direction, side * step, n);
			difference += side * objective_at(climb, tried) / (2 * step);
		}
		worst = fmax(worst, fabs(difference - dot(gradient, direction, n)) / length);
	}
	climb->coordinates->write(climb->task, x);
	return worst;
}
