/*
 * The loop that every iterative learner shares: seeded starts, the methods of the EM family,
 * acceleration, convergence and the trace.
 */
#ifndef BAYES_EM_DRIVER_H
#define BAYES_EM_DRIVER_H

#include "base/workers.h"
#include "learn/em/em_task.h"

extern const OptionSpec iteration_options[]; /* seed, restarts, max_iterations, tolerance, ... */
extern const OptionSpec method_options[];	 /* method and antifreeze; see also given_options */

/* Leaves the best start's parameters and counts in the model, and its history in the meta. */
extern void em_run(EmTask *task, const Json *options, Notices *notices);
extern void em_allocate(Model *model);
extern double em_bytes(const Model *model); /* the memory of a fit, without its rows */

/* In a parallel worker. "create" gives the task as em_run would get it, from its origin. */
extern Work *em_unpack_starts(Parcel *state,
							  EmTask *(*create)(const Counts *counts, const Json *options));

#endif
