/*
 * The loop that every iterative learner shares: seeded starts, the methods of the EM family,
 * acceleration, convergence and the trace.
 */
#ifndef BAYES_EM_DRIVER_H
#define BAYES_EM_DRIVER_H

#include "learn/em/given.h"
#include "math/random.h"

extern const OptionSpec iteration_options[]; /* seed, restarts, max_iterations, tolerance, ... */
extern const OptionSpec method_options[];	 /* method and antifreeze; see also given_options */

/* What an E step puts in place of unknown states. */
typedef enum Filling
{
	FILL_EXPECTED,
	FILL_LIKELIEST,
	FILL_DRAWN
} Filling;

typedef struct EmTask EmTask;

/*
 * The parameters as unconstrained numbers, one for each, in which acceleration and gradient ascent
 * move. The gradient is that of the objective, from the counts of the last E step.
 */
typedef struct Coordinates
{
	void (*read)(const EmTask *task, double *x);
	void (*write)(EmTask *task, const double *x);
	void (*gradient)(const EmTask *task, const double *x, double *gradient);
} Coordinates;

/* A learner embeds this as the first field of its own state. */
struct EmTask
{
	Model *model; /* with its prior set */
	int default_starts;
	int most_starts; /* by default, starts go on up to this many until three agree on the best */

	/* Sets the nodes' parameters. Starts are numbered from 0. */
	void (*start)(EmTask *task, int index, Random *random);

	/*
	 * Fills the nodes' counts, and returns the log likelihood of the present parameters; for
	 * FILL_LIKELIEST, that of the likeliest completion. It must add any node's offsets to its log
	 * density. Like the functions below, it runs in a memory context that is soon reset.
	 */
	double (*expect)(EmTask *task, Filling filling, Random *random);

	/* NULL for a directed model, whose nodes are estimated from their counts. */
	void (*maximize)(EmTask *task);
	double (*log_prior)(const EmTask *task);
	const Coordinates *coordinates;

	Given given; /* set by em_run */
};

/* Leaves the best start's parameters and counts in the model, and its history in the meta. */
extern void em_run(EmTask *task, const Json *options, Notices *notices);
extern void em_allocate(Model *model);

/* Adds noise to a node's parameters; "spread" runs from 0 for none to 1 for a wild guess. */
extern void node_scatter(ModelNode *node, const Schema *schema, double spread, Random *random);

#endif
