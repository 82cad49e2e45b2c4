/*
 * The loop that every iterative learner shares: seeded starts, convergence and the trace.
 */
#ifndef BAYES_EM_DRIVER_H
#define BAYES_EM_DRIVER_H

#include "math/random.h"
#include "model/model.h"

extern const OptionSpec iteration_options[];

/* A learner embeds this as the first field of its own state. */
typedef struct EmTask
{
	Model *model;
	int default_starts;

	/* Sets the nodes' parameters. Starts are numbered from 0. */
	void (*start)(struct EmTask *task, int index, Random *random);

	/* Fills the nodes' counts, and returns the log likelihood of the present parameters. */
	double (*expect)(struct EmTask *task);
} EmTask;

/* Leaves the best start's parameters and counts in the model, and its history in the meta. */
extern void em_run(EmTask *task, const Doc *options, Notices *notices);

/* Parameters near the variable's margin; "spread" runs from 0 for no noise to 1 for a wild guess.
 */
extern void node_scatter(ModelNode *node, const Schema *schema, double spread, Random *random);

#endif
