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
struct Information;

/* One block of a node's parameters or, if "config" is -1, all of them. */
typedef struct Focus
{
	const ModelNode *node; /* NULL for no focus */
	int config;
} Focus;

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

/* How a parallel worker makes the same task, in order to run some of the starts. */
typedef struct EmOrigin
{
	const char *unpacker; /* the name of the learner's WORK_UNPACKER; see em_unpack_starts */
	const Counts *counts;
	const Json *options;
} EmOrigin;

/* A learner embeds this as the first field of its own state. */
struct EmTask
{
	Model *model; /* with its prior set */
	int default_starts;
	int most_starts; /* by default, starts go on up to this many until three agree on the best */

	/* Sets the nodes' parameters, whatever was fitted before. Starts are numbered from 0. */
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

	/* For em_record_errors. */
	bool is_complete; /* no row needs inference, so the counts are observed ones */
	double pass_work; /* of an E step, in rough units of a machine's nanosecond */

	/* Adds a gathered row's expected counts, under the last E step's parameters, if it can occur.
	 */
	bool (*count_row)(EmTask *task, const Value *row);

	/*
	 * Under a focus, "expect" may skip the rows whose expected counts do not depend on those
	 * parameters. If it does, "focus_share" gives the share that it reads; otherwise that is NULL.
	 */
	Focus focus;
	double (*focus_share)(const EmTask *task, Focus focus);

	/*
	 * NULL unless covariates predict the class. "turn" changes its node from their logit to the
	 * table of shares that this implies, or back. "record_logit" keeps the logit's errors, and
	 * returns the covariance that the shares have besides that of the parameters. Under a design
	 * that comes from "score_shares", which sets what a row of weight 1 adds to each share by its
	 * covariates alone.
	 */
	void (*turn)(EmTask *task);
	const double *(*record_logit)(EmTask *task, struct Information *information);
	void (*score_shares)(EmTask *task, const Value *row, double *scores);

	EmOrigin origin; /* may be empty */

	/* Set by em_run. */
	GivenTables given;
	double passes; /* the E steps of all the starts */
};

static inline void
em_turn(EmTask *task)
{
	if (task->turn != NULL)
		task->turn(task);
}

#endif
