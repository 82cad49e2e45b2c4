/*
 * Measures the longest time for which a backend could not have been cancelled.
 *
 * A timer on the process's own CPU time raises an empty interrupt, and counts the ticks until
 * CHECK_FOR_INTERRUPTS clears it. One run thus covers every moment at which a timeout might have
 * come, and the load on the machine hardly matters.
 */
#include "postgres.h"

#include <execinfo.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "fmgr.h"
#include "miscadmin.h"

PG_MODULE_MAGIC;

#define TICKS_A_SECOND 50
#define MOST_FRAMES 12

static volatile sig_atomic_t waited;
static volatile sig_atomic_t longest;

static void
tick(int signal_number)
{
	void *frames[MOST_FRAMES];

	waited = InterruptPending ? waited + 1 : 0;
	longest = Max(longest, waited);
	InterruptPending = true;

	/* The server's log then shows where a stall was. */
	if (waited == TICKS_A_SECOND / 2)
		backtrace_symbols_fd(frames, backtrace(frames, MOST_FRAMES), STDERR_FILENO);
}

PG_FUNCTION_INFO_V1(start_watch);
Datum
start_watch(PG_FUNCTION_ARGS)
{
	struct timeval period = {.tv_usec = 1000000 / TICKS_A_SECOND};
	struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART};
	void *frame;

	/* The first call loads a library, which a signal handler must not do. */
	backtrace(&frame, 1);
	sigaction(SIGPROF, &action, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(longest_stall);
Datum
longest_stall(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8((double) longest / TICKS_A_SECOND);
}

PG_FUNCTION_INFO_V1(cpu_seconds);
Datum
cpu_seconds(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8((double) clock() / CLOCKS_PER_SEC);
}

PG_FUNCTION_INFO_V1(peak_megabytes);
Datum
peak_megabytes(PG_FUNCTION_ARGS)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	PG_RETURN_INT32((int32) (usage.ru_maxrss / 1024));
}
