/*
 * Limited-memory BFGS.
 */
#include "math/lbfgs.h"

#include "math/vector.h"

/* The two-loop recursion. */
void
lbfgs_direction(const Lbfgs *lbfgs, const double *gradient, double *direction)
{
	int64 n = lbfgs->size;
	double shares[LBFGS_MEMORY];

	set_equal(direction, gradient, n);
	for (int i = lbfgs->n - 1; i >= 0; i--)
	{
		shares[i] = dot(lbfgs->moves[i], direction, n) / lbfgs->curvatures[i];
		add_scaled(direction, lbfgs->changes[i], -shares[i], n);
	}
	if (lbfgs->precondition != NULL)
		lbfgs->precondition(lbfgs->argument, direction);
	scale_by(direction, lbfgs->scale, n);
	for (int i = 0; i < lbfgs->n; i++)
		add_scaled(direction, lbfgs->moves[i],
				   shares[i] - dot(lbfgs->changes[i], direction, n) / lbfgs->curvatures[i], n);
}

static void
forget_oldest(Lbfgs *lbfgs)
{
	pfree(lbfgs->moves[0]);
	pfree(lbfgs->changes[0]);
	lbfgs->n--;
	for (int i = 0; i < lbfgs->n; i++)
	{
		lbfgs->moves[i] = lbfgs->moves[i + 1];
		lbfgs->changes[i] = lbfgs->changes[i + 1];
		lbfgs->curvatures[i] = lbfgs->curvatures[i + 1];
	}
}

void
lbfgs_forget(Lbfgs *lbfgs)
{
	while (lbfgs->n > 0)
		forget_oldest(lbfgs);
}

/* Where the objective curves the wrong way, the history no longer applies. */
void
lbfgs_remember(Lbfgs *lbfgs, const double *move, const double *change)
{
	int64 n = lbfgs->size;
	double curvature = dot(move, change, n);
	double *kept;

	if (!(curvature > 0))
	{
		lbfgs_forget(lbfgs);
		return;
	}
	if (lbfgs->n == LBFGS_MEMORY)
		forget_oldest(lbfgs);
	kept = copy_array(double, change, n);
	if (lbfgs->precondition != NULL)
		lbfgs->precondition(lbfgs->argument, kept);
	lbfgs->scale = curvature / dot(change, kept, n);
	set_equal(kept, change, n);

	lbfgs->moves[lbfgs->n] = copy_array(double, move, n);
	lbfgs->changes[lbfgs->n] = kept;
	lbfgs->curvatures[lbfgs->n++] = curvature;
}
