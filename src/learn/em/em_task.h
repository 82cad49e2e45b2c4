/*
 * What an iterative learner gives the EM driver.
 */
#ifndef BAYES_EM_TASK_H
#define BAYES_EM_TASK_H

#include "learn/em/given.h"
#include "math/random.h"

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

	GivenTables given; /* set by em_run */
};

#endif
