/*
 * The pool of parallel workers. Each has a queue from the leader and one to it. A parcel crosses a
 * queue in parts, and ends with an empty one. Every process takes its next job from one counter,
 * which runs on through the rounds.
 */
#include "base/workers.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "nodes/pg_list.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "port/atomics.h"
#include "portability/instr_time.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"
#include "utils/wait_event.h"

#define LIBRARY "$libdir/bayes"
#define KEY_COUNTER 1
#define KEY_QUEUES 2
#define QUEUE_BYTES ((Size) 256 * 1024)
#define NO_JOB (-1)

/* Work must take this long to repay starting workers: 50 ms at the default parallel_setup_cost. */
#define SECONDS_PER_SETUP_COST 5e-5

/* After finding no worker free, work goes on alone for this long before it asks again. */
#define RETRY_SECONDS 1.0

/* The share of bayes.max_memory for the leader's results that wait for earlier ones. */
#define WAITING_SHARE 0.05

/* The counter's values for the jobs of a round. */
typedef struct Round
{
	int64 first;
	int64 end;
} Round;

/* One end of a pair of queues. */
typedef struct Link
{
	shm_mq_handle *in;
	shm_mq_handle *out;
	int ready; /* the job whose result comes next from the worker, once it has said so */
} Link;

typedef struct Pool
{
	MemoryContext context;
	ParallelContext *parallel;
	pg_atomic_uint64 *counter;
	int n;
	Link *links;
	Round round;
	bool is_busy;
} Pool;

/* A parcel that is read from one link, or written to several. */
typedef struct Stream
{
	Parcel parcel;
	Link *links;
	int n;
} Stream;

typedef struct Outcome
{
	int job;
	Parcel parcel;
} Outcome;

/* The work that has this backend's workers, or NULL. */
static Work *holder;

extern PGDLLEXPORT void bayes_worker_main(dsm_segment *segment, shm_toc *toc);

static void
hang_up(Pool *pool)
{
	for (int i = 0; i < pool->n; i++)
	{
		shm_mq_detach(pool->links[i].in);
		shm_mq_detach(pool->links[i].out);
	}
	pool->n = 0;
	WaitForParallelWorkersToFinish(pool->parallel);
}

/*
 * A worker whose leader has hung up has no more to do. A worker that hangs up has failed, and has
 * usually sent its error first.
 */
static bool
is_connected(shm_mq_result status)
{
	if (status != SHM_MQ_DETACHED || IsParallelWorker())
		return status != SHM_MQ_DETACHED;
	CHECK_FOR_INTERRUPTS();
	hang_up(holder->pool);
	fail(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE, errmsg("lost connection to parallel worker"));
}

static bool
send_part(const Link *link, const void *data, int64 length)
{
	return is_connected(shm_mq_send(link->out, length, data, false, true));
}

static void
stream_send(Parcel *parcel)
{
	const Stream *stream = (Stream *) parcel;

	for (int i = 0; i < stream->n; i++)
		send_part(&stream->links[i], parcel->data, parcel->length);
	parcel->length = 0;
}

static void
stream_fetch(Parcel *parcel)
{
	Size length = 0;
	void *data = NULL;

	if (!is_connected(shm_mq_receive(((Stream *) parcel)->links->in, &length, &data, false)))
		length = 0;
	parcel->data = data;
	parcel->length = (int64) length;
	parcel->cursor = 0;
}

static Stream
stream_to(Link *links, int n)
{
	return (Stream){{.context = CurrentMemoryContext, .next_part = stream_send}, links, n};
}

static Stream
stream_from(Link *link)
{
	return (Stream){{.is_read = true, .next_part = stream_fetch}, link, 1};
}

static void
stream_end(Stream *stream)
{
	Parcel *parcel = &stream->parcel;

	if (parcel->is_read)
	{
		do
			stream_fetch(parcel);
		while (parcel->length > 0);
		return;
	}
	if (parcel->length > 0)
		stream_send(parcel);
	stream_send(parcel);
	memory_free(parcel->data);
}

static int
take_job(pg_atomic_uint64 *counter, Round round)
{
	uint64 next = pg_atomic_read_u64(counter);

	while ((int64) next < round.end)
		if (pg_atomic_compare_exchange_u64(counter, &next, next + 1))
			return (int) ((int64) next - round.first);
	return NO_JOB;
}

/* The result is in the current memory context, ready to be read. */
static Outcome *
run_job(Work *work, int job)
{
	Outcome *result = new_object(Outcome);
	MemoryContext scratch = memory_context(CurrentMemoryContext);

	CHECK_FOR_INTERRUPTS();
	result->job = job;
	result->parcel.context = MemoryContextSwitchTo(scratch);
	work->run(work, job, &result->parcel);
	MemoryContextSwitchTo(result->parcel.context);
	MemoryContextDelete(scratch);
	result->parcel.is_read = true;
	return result;
}

static void
result_free(Outcome *result)
{
	memory_free(result->parcel.data);
	pfree(result);
}

static shm_mq *
queue_of(char *queues, int worker, bool to_leader)
{
	return (shm_mq *) (queues + (2 * (Size) worker + to_leader) * QUEUE_BYTES);
}

static Link
link_attach(shm_mq *in, shm_mq *out, dsm_segment *segment, BackgroundWorkerHandle *worker)
{
	shm_mq_set_receiver(in, MyProc);
	shm_mq_set_sender(out, MyProc);
	return (Link){shm_mq_attach(in, segment, worker), shm_mq_attach(out, segment, worker), NO_JOB};
}

/* Returns false once the leader has hung up. */
static bool
serve_round(Work *work, Link *link, pg_atomic_uint64 *counter)
{
	Stream request = stream_from(link);
	Round round;
	int job;

	stream_fetch(&request.parcel);
	if (request.parcel.length == 0)
		return false;
	parcel_value(&request.parcel, round);
	if (work->request != NULL)
		work->request(work, &request.parcel);
	stream_end(&request);
	while ((job = take_job(counter, round)) != NO_JOB)
	{
		Outcome *result = run_job(work, job);
		Stream answer = stream_to(link, 1);

		if (!send_part(link, &job, sizeof(job)))
			return false;
		parcel_bytes(&answer.parcel, result->parcel.data, result->parcel.length);
		stream_end(&answer);
		result_free(result);
	}
	return true;
}

/*
 * A connection keeps the library that it loaded, while a new worker loads the one installed now.
 * Two builds are told apart by where they put a function and a variable.
 */
static void
parcel_build(Parcel *state)
{
	uintptr_t own = (uintptr_t) &holder - (uintptr_t) parcel_build;
	uintptr_t leaders = own;

	parcel_value(state, leaders);
	if (leaders != own)
		fail(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
			 errmsg("the bayes library has been replaced since this connection loaded it"),
			 errhint("Reconnect."));
}

void
bayes_worker_main(dsm_segment *segment, shm_toc *toc)
{
	char *queues = shm_toc_lookup(toc, KEY_QUEUES, false);
	Link link = link_attach(queue_of(queues, ParallelWorkerNumber, false),
							queue_of(queues, ParallelWorkerNumber, true), segment, NULL);
	Stream state = stream_from(&link);
	MemoryContext own = memory_context(CurrentMemoryContext); /* deleting it closes any files */
	MemoryContext scratch = memory_context(own);
	MemoryContext caller = MemoryContextSwitchTo(own);
	const char *unpacker = NULL;
	Work *work;

	parcel_build(&state.parcel);
	parcel_string(&state.parcel, &unpacker);
	work = ((Work * (*) (Parcel *) )
				load_external_function(LIBRARY, unpacker, true, NULL))(&state.parcel);
	stream_end(&state);
	MemoryContextSwitchTo(scratch);
	while (serve_round(work, &link, shm_toc_lookup(toc, KEY_COUNTER, false)))
		MemoryContextReset(scratch);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(own);
}

/* This also runs after an error, when the holder's memory may be gone. */
static void
forget_holder(dsm_segment *segment, Datum argument)
{
	holder = NULL;
}

void
work_end(Work *work)
{
	Pool *pool = work->pool;

	if (pool == NULL)
		return;
	pg_atomic_write_u64(pool->counter, pool->round.end);
	hang_up(pool);
	DestroyParallelContext(pool->parallel);
	ExitParallelMode();
	MemoryContextDelete(pool->context);
	work->pool = NULL;
	work->seconds = work->timed_jobs = 0;
}

static Pool *
pool_launch(int wanted)
{
	Pool *pool = new_object(Pool);
	ParallelContext *parallel;
	char *queues;

	EnterParallelMode();
	pool->context = CurrentMemoryContext;
	pool->parallel = parallel = CreateParallelContext(LIBRARY, "bayes_worker_main", wanted);
	shm_toc_estimate_chunk(&parallel->estimator, sizeof(pg_atomic_uint64));
	shm_toc_estimate_chunk(&parallel->estimator, 2 * QUEUE_BYTES * wanted);
	shm_toc_estimate_keys(&parallel->estimator, 2);
	InitializeParallelDSM(parallel);
	pool->counter = shm_toc_allocate(parallel->toc, sizeof(pg_atomic_uint64));
	pg_atomic_init_u64(pool->counter, 0);
	shm_toc_insert(parallel->toc, KEY_COUNTER, pool->counter);
	queues = shm_toc_allocate(parallel->toc, 2 * QUEUE_BYTES * wanted);
	shm_toc_insert(parallel->toc, KEY_QUEUES, queues);
	for (int i = 0; i < 2 * wanted; i++)
		shm_mq_create(queues + i * QUEUE_BYTES, QUEUE_BYTES);
	LaunchParallelWorkers(parallel);
	pool->links = new_array(Link, wanted);
	for (int i = 0; i < parallel->nworkers_launched; i++)
		pool->links[pool->n++] = link_attach(queue_of(queues, i, true), queue_of(queues, i, false),
											 parallel->seg, parallel->worker[i].bgwhandle);
	return pool;
}

/*
 * A large table is scanned in parallel, and its fit starts when that scan's workers have left. Any
 * that remain are in this backend's lock group.
 */
static bool
query_has_workers(void)
{
	dlist_head *members = &MyProc->lockGroupMembers;
	bool has_others;

	if (IsParallelWorker())
		return true;
	LWLockAcquire(LockHashPartitionLockByProc(MyProc), LW_SHARED);
	has_others = !dlist_is_empty(members) && dlist_has_next(members, dlist_head_node(members));
	LWLockRelease(LockHashPartitionLockByProc(MyProc));
	return has_others;
}

/* How many workers to ask for, with this many jobs of the round left. */
static int
workers_wanted(const Work *work, int jobs_left, int n_jobs)
{
	double jobs_ahead = jobs_left + (double) work->rounds_ahead * n_jobs;
	double each = work->timed_jobs > 0 ? work->seconds / work->timed_jobs : work->job_seconds;
	int leader = parallel_leader_participation;

	if (work->unpacker == NULL || jobs_left < 2 ||
		(work->was_refused && work->seconds < RETRY_SECONDS) ||
		work->seconds + each * jobs_ahead < parallel_setup_cost * SECONDS_PER_SETUP_COST ||
		!IsUnderPostmaster || !ActiveSnapshotSet() ||
		(holder != NULL ? holder->pool->is_busy : query_has_workers()))
		return 0;
	return (int) fmin(
		Min(Min(max_parallel_workers_per_gather, max_worker_processes), jobs_left - leader),
		floor(memory_limit() / fmax(work->bytes, 1)) - 1);
}

static void
start_workers(Work *work, int wanted)
{
	MemoryContext caller;
	Stream state;

	if (holder != NULL)
		work_end(holder);

	/* The caller's own context may be reset between rounds. */
	caller = MemoryContextSwitchTo(memory_context(TopTransactionContext));
	work->pool = pool_launch(wanted);
	ereport(DEBUG1,
			errmsg_internal("bayes started %d of %d parallel workers", work->pool->n, wanted));
	work->was_refused = work->pool->n == 0;
	if (work->was_refused)
	{
		MemoryContextSwitchTo(caller);
		work_end(work);
		return;
	}
	holder = work;
	on_dsm_detach(work->pool->parallel->seg, forget_holder, 0);
	work->pool->is_busy = true;
	MemoryContextSwitchTo(memory_context(caller));
	state = stream_to(work->pool->links, work->pool->n);
	parcel_build(&state.parcel);
	parcel_string(&state.parcel, &work->unpacker);
	work->pack(work, &state.parcel);
	stream_end(&state);
	MemoryContextDelete(MemoryContextSwitchTo(caller));
}

/* The link whose next result is that job's, or NULL. */
static Link *
link_with(const Pool *pool, int job)
{
	for (Link *link = pool->links; link < pool->links + pool->n; link++)
	{
		Size length;
		void *data;
		shm_mq_result status = link->ready == NO_JOB
								   ? shm_mq_receive(link->in, &length, &data, true)
								   : SHM_MQ_WOULD_BLOCK;

		if (is_connected(status) && status == SHM_MQ_SUCCESS)
			memcpy(&link->ready, data, sizeof(link->ready));
		if (link->ready == job)
			return link;
	}
	return NULL;
}

static void
begin_round(Work *work, int first_job, int n_jobs)
{
	Pool *pool = work->pool;
	Stream request = stream_to(pool->links, pool->n);

	pool->is_busy = true;
	pool->round = (Round){pool->round.end - first_job, pool->round.end - first_job + n_jobs};
	parcel_value(&request.parcel, pool->round);
	if (work->request != NULL)
		work->request(work, &request.parcel);
	stream_end(&request);
}

/* The leader collects whatever is next in order, and otherwise takes a job itself. */
static void
share_jobs(Work *work, int next, int n_jobs)
{
	Pool *pool = work->pool;
	List *waiting = NIL;
	double waiting_bytes = 0;
	bool goes_on = true;

	begin_round(work, next, n_jobs);
	while (goes_on && next < n_jobs)
	{
		Link *link = link_with(pool, next);
		Outcome *own = waiting != NIL ? linitial(waiting) : NULL;
		int job;

		CHECK_FOR_INTERRUPTS();
		if (link != NULL)
		{
			Stream result = stream_from(link);

			goes_on = work->collect(work, next++, &result.parcel);
			stream_end(&result);
			link->ready = NO_JOB;
		}
		else if (own != NULL && own->job == next)
		{
			goes_on = work->collect(work, next++, &own->parcel);
			waiting = list_delete_first(waiting);
			waiting_bytes -= (double) own->parcel.capacity;
			result_free(own);
		}
		else if (parallel_leader_participation && waiting_bytes <= WAITING_SHARE * memory_limit() &&
				 (job = take_job(pool->counter, pool->round)) != NO_JOB)
		{
			own = run_job(work, job);
			waiting = lappend(waiting, own);
			waiting_bytes += (double) own->parcel.capacity;
		}
		else
		{
			WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, PG_WAIT_EXTENSION);
			ResetLatch(MyLatch);
		}
	}
	for (int i = 0; i < list_length(waiting); i++)
		result_free(list_nth(waiting, i));
	list_free(waiting);
	pool->is_busy = false;
	if (next < n_jobs)
		work_end(work);
}

static bool
run_alone(Work *work, int job)
{
	instr_time began;
	instr_time now;
	Outcome *result;
	bool goes_on;

	INSTR_TIME_SET_CURRENT(began);
	result = run_job(work, job);
	INSTR_TIME_SET_CURRENT(now);
	INSTR_TIME_SUBTRACT(now, began);
	work->seconds += INSTR_TIME_GET_DOUBLE(now);
	work->timed_jobs++;
	goes_on = work->collect(work, job, &result->parcel);
	result_free(result);
	return goes_on;
}

void
work_run(Work *work, int n_jobs)
{
	for (int job = 0; job < n_jobs; job++)
	{
		int wanted = work->pool == NULL ? workers_wanted(work, n_jobs - job, n_jobs) : 0;

		if (wanted > 0)
			start_workers(work, wanted);
		if (work->pool != NULL)
		{
			share_jobs(work, job, n_jobs);
			return;
		}
		if (!run_alone(work, job))
			return;
	}
}
