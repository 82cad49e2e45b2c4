/*
 * Directions of ascent by limited-memory BFGS (Nocedal 1980). The caller searches along them.
 */
#ifndef BAYES_LBFGS_H
#define BAYES_LBFGS_H

#include "base/base.h"

#define LBFGS_MEMORY 10

typedef struct Lbfgs
{
	int64 size;

	/* May be NULL. Multiplies a vector by a guess at the inverse of the curvature. */
	void (*precondition)(void *argument, double *vector);
	void *argument;
	double scale; /* of that guess: the caller's at first, and then learnt from the last move */

	/* The last few moves, oldest first, and by how much each lowered the gradient. */
	int n;
	double *moves[LBFGS_MEMORY];
	double *changes[LBFGS_MEMORY];
	double curvatures[LBFGS_MEMORY];
} Lbfgs;

extern void lbfgs_direction(const Lbfgs *lbfgs, const double *gradient, double *direction);
extern void lbfgs_remember(Lbfgs *lbfgs, const double *move, const double *change);
extern void lbfgs_forget(Lbfgs *lbfgs);

#endif
