/*
 * The inside of the EM driver. A climb is the run of iterations from one start.
 */
#ifndef BAYES_CLIMB_H
#define BAYES_CLIMB_H

#include "learn/em/em_task.h"

#include "datatype/timestamp.h"

/* An iteration is one E step, that is one pass over the rows. */
typedef struct Climb
{
	EmTask *task;
	const Json *options;
	const Coordinates *coordinates;
	Random random;
	int64 size; /* of the parameters */
	int max_iterations;
	double tolerance;

	int start;
	int n;
	double *objectives; /* at the start, and the best so far after each iteration */
	bool converged;

	/* The objective at the end of the last three steps, which may take several iterations each. */
	int n_steps;
	double steps[3];
	int calm_steps;
	TimestampTz reported;
} Climb;

extern const Coordinates node_coordinates;

static inline double
climb_height(const Climb *climb)
{
	return climb->objectives[climb->n - 1];
}

static inline bool
climb_goes_on(const Climb *climb)
{
	return climb->n <= climb->max_iterations && !climb->converged;
}

extern void climb_run(Climb *climb);
extern double climb_objective(Climb *climb);
extern void climb_record(Climb *climb, double objective);
extern void climb_end_step(Climb *climb, int calm_steps_needed);
extern void climb_by_gradient(Climb *climb);
extern double gradient_error(Climb *climb);
extern void use_full_prior(Model *model, const char *method);
extern void climb_evidence(Climb *best, Notices *notices);
extern double laplace_evidence(Climb *climb);
extern void copy_parameters(const Model *model, double *saved, bool saving);

#endif
