/*
 * Numbered jobs, shared between this backend and the server's parallel workers.
 *
 * A job's result must depend only on its number and on the state that the workers are sent. Results
 * are collected in order, so the outcome is the same for any number of workers. They are started
 * only once the work has proved long enough. Without any, the same functions run in this process.
 */
#ifndef BAYES_WORKERS_H
#define BAYES_WORKERS_H

#include "base/parcel.h"

#include "fmgr.h"

/* The caller embeds this in its own state, and sets the fields down to "rounds_ahead". */
typedef struct Work
{
	/*
	 * "pack" writes the state, when workers start. "unpacker" is the name of a WORK_UNPACKER, which
	 * reads it in each worker and returns a Work with "run" and "request". If NULL, no worker
	 * starts.
	 */
	const char *unpacker;
	void (*pack)(struct Work *work, Parcel *state);

	/* In any process, in a memory context that is reset once the result is written. */
	void (*run)(struct Work *work, int job, Parcel *result);

	/* In this process, in order of job. Returns false if it needs no later result. */
	bool (*collect)(struct Work *work, int job, Parcel *result);

	/*
	 * May be NULL. Passes what has changed for this round: this process writes it if there are
	 * workers, and each reads it, in a memory context that lasts for the round.
	 */
	void (*request)(struct Work *work, Parcel *request);

	double bytes;		/* the memory of one process; all must fit in bayes.max_memory together */
	double job_seconds; /* a guess, which lets workers start before a job has been timed; or 0 */
	int rounds_ahead;	/* how many more rounds like the present are likely; or 0 */

	double seconds; /* spent on jobs while there were no workers */
	double timed_jobs;
	bool was_refused;  /* it last asked for workers, and none was free */
	struct Pool *pool; /* NULL without workers */
} Work;

#define WORK_UNPACKER(name)                                                                        \
	extern PGDLLEXPORT Work *name(Parcel *state);                                                  \
	Work *name(Parcel *state)

/*
 * Runs a round of jobs, numbered from 0. Any workers then wait for the next round, unless "collect"
 * has ended this one or other work needs them. Until they stop, the backend is in parallel mode.
 */
extern void work_run(Work *work, int n_jobs);

/* Stops the workers. Call it after the last round; after an error, the server does it. */
extern void work_end(Work *work);

#endif
