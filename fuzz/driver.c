/*
 * Runs libFuzzer inside a backend. An input is one byte that picks a suite of fuzz/targets.sql,
 * and then a value for that suite's queries. Each runs in a subtransaction that is rolled back.
 * Faults go to the server's log, and the process ends when libFuzzer does.
 */
#include "mutate.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "access/xact.h"
#include "api/convert/values.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/datum.h"

#define MAX_SUITES 256

/* In processor time. Where an option can ask for any amount of work, it is cancelled early. */
#define HANG_SECONDS 5
#define OPEN_ENDED_MICROSECONDS 100000

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern void __sanitizer_set_death_callback(void (*callback)(void));
extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*callback)(const uint8 *, size_t));
extern size_t LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned int seed);

typedef struct Suite
{
	Syntax syntax;
	bool open_ended;
	Strings queries; /* the first makes the others' $1 from the input */
	SPIPlanPtr *plans;
	StringInfo accepted; /* the latest input that got past its first reader */
} Suite;

/* The input being tried. */
typedef struct Trial
{
	const Suite *suite;
	Span input;
	int query;
	Datum value;
	unsigned int seed;
} Trial;

static Suite suites[MAX_SUITES];
static int n_suites;
static Trial trial;
static MemoryContext scratch;
static Dictionary faults;
static volatile sig_atomic_t cancelling;
static long n_inputs;
static long n_accepted;
static long n_cancelled;

/* It may run as the process dies, so it allocates nothing. */
static void
show_fault(const char *fault)
{
	fprintf(stderr, "FUZZ fault: %s\nFUZZ   query: %s\nFUZZ   where $1 is: %s\nFUZZ   of: ", fault,
			trial.suite->queries.items[trial.query], trial.suite->queries.items[0]);
	for (int i = 0; i < trial.input.length; i++)
	{
		uint8 byte = trial.input.data[i];

		if (trial.suite->syntax == SYNTAX_BYTES)
			fprintf(stderr, "%s%02x", i == 0 ? "\\x" : "", byte);
		else
			fprintf(stderr, byte == '\n' ? "%cFUZZ       " : "%c", byte);
	}
	fprintf(stderr, "\n");
}

/* The run goes on, and shows a fault once however often it recurs. */
static void
note_fault(const char *fault, const char *detail)
{
	Span key = span_of(psprintf("%s%.40s %d", fault, detail, trial.query));

	if (dictionary_find(&faults, key) >= 0)
		return;
	dictionary_add(&faults, key);
	show_fault(psprintf("%s%s", fault, detail));
}

static void
at_death(void)
{
	show_fault("a sanitizer's report");
}

static void
at_exit(void)
{
	fprintf(stderr,
			"FUZZ done: %ld inputs, %ld accepted, %ld cancelled, %.0f s of processor time\n",
			n_inputs, n_accepted, n_cancelled, (double) clock() / CLOCKS_PER_SEC);
}

static void
at_time_limit(int signal)
{
	if (cancelling)
	{
		show_fault("a hang that cannot be cancelled");
		abort();
	}
	cancelling = InterruptPending = QueryCancelPending = true;
}

static void
set_time_limit(struct timeval limit)
{
	setitimer(ITIMER_PROF, &(struct itimerval){{HANG_SECONDS}, limit}, NULL);
	cancelling = QueryCancelPending = false;
}

/* The error that the step raises, or NULL. */
static ErrorData *
attempt(void (*step)(void))
{
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(scratch);
	PG_TRY();
	{
		step();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(scratch);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	set_time_limit((struct timeval){0});
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(scratch);
	CurrentResourceOwner = owner;
	return error;
}

static void
check_encoding(const char *text)
{
	if (text != NULL && !pg_verifymbstr(text, (int) strlen(text), true))
		note_fault("text that is not in the database's encoding", "");
}

/* "NaN" is a fair answer only as a label that the input gave. */
static void
check_answer(HeapTuple row, TupleDesc columns, int column)
{
	const char *text = SPI_getvalue(row, columns, column);
	bool is_label = SPI_gettypeid(columns, column) != FLOAT8OID &&
					memmem(trial.input.data, trial.input.length, "NaN", 3) != NULL;

	check_encoding(text);
	if (text != NULL && strstr(text, "NaN") != NULL && !is_label)
		note_fault("NaN in the column ", SPI_fname(columns, column));
}

static void
run_query(void)
{
	bool is_null;

	set_time_limit(trial.suite->open_ended ? (struct timeval){0, OPEN_ENDED_MICROSECONDS}
										   : (struct timeval){HANG_SECONDS});
	SPI_execute_plan(trial.suite->plans[trial.query], &trial.value, NULL, false, 0);
	MemoryContextSwitchTo(scratch);
	if (trial.query == 0)
	{
		Datum value = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null);

		if (is_null)
			bad_argument(errmsg("the input is null"));
		trial.value = datumCopy(value, false, -1);
		return;
	}
	for (uint64 i = 0; i < SPI_processed; i++)
		for (int column = 1; column <= SPI_tuptable->tupdesc->natts; column++)
			check_answer(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, column);
}

static void
check_error(const ErrorData *error)
{
	check_encoding(error->message);
	check_encoding(error->detail);
	check_encoding(error->hint);
	if (error->sqlerrcode == ERRCODE_INTERNAL_ERROR)
		note_fault("an internal error: ", error->message);
	else if (error->sqlerrcode == ERRCODE_QUERY_CANCELED && !trial.suite->open_ended)
		note_fault("a hang", "");
	n_cancelled += error->sqlerrcode == ERRCODE_QUERY_CANCELED;
}

static void
begin_trial(const uint8 *data, size_t size)
{
	MemoryContextReset(scratch);
	MemoryContextSwitchTo(scratch);
	trial = (Trial){&suites[data[0] % n_suites], {(const char *) data + 1, (int) size - 1}};
}

/* If the first reader refuses a value, the others would too. */
static int
try_input(const uint8 *data, size_t size)
{
	if (size == 0)
		return 0;
	if (n_inputs++ == 0)
		__sanitizer_set_death_callback(at_death); /* in place of libFuzzer's */
	begin_trial(data, size);
	trial.value = PointerGetDatum(cstring_to_text_with_len(trial.input.data, trial.input.length));
	for (; trial.query < trial.suite->queries.n; trial.query++)
	{
		const ErrorData *error = attempt(run_query);

		if (error != NULL && trial.query > 0)
			check_error(error);
		if (error != NULL && trial.query <= 1)
			return 0;
	}
	n_accepted++;
	resetStringInfo(trial.suite->accepted);
	appendBinaryStringInfo(trial.suite->accepted, trial.input.data, trial.input.length);
	return 0;
}

/* Most of libFuzzer's corpus is there for the error that it raises, and is seldom mended by chance.
 */
static void
mutate_input(void)
{
	if (trial.seed % 2 == 0 && trial.suite->accepted->len > 0)
		trial.input = (Span){trial.suite->accepted->data, trial.suite->accepted->len};
	trial.input = mutate(trial.suite->syntax, trial.input, trial.seed);
}

size_t
LLVMFuzzerCustomMutator(uint8 *data, size_t size, size_t max_size, unsigned int seed)
{
	begin_trial(data, Max(size, 1));
	trial.seed = seed;
	if (attempt(mutate_input) != NULL || (size_t) trial.input.length >= max_size)
		return Max(size, 1);
	memmove(data + 1, trial.input.data, trial.input.length);
	return trial.input.length + 1;
}

/* fuzz_suite(syntax int, open_ended boolean, type regtype, queries text[]) gives its number. */
SQL_FUNCTION(bayes_fuzz_suite)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	Suite suite = {PG_GETARG_INT32(0), PG_GETARG_BOOL(1),
				   strings_from_datum(PG_GETARG_DATUM(3), "queries")};

	if (n_suites == MAX_SUITES)
		elog(ERROR, "a target has too many suites");
	suite.accepted = makeStringInfo();
	suite.plans = new_array(SPIPlanPtr, suite.queries.n);
	MemoryContextSwitchTo(caller);
	SPI_connect();
	for (int i = 0; i < suite.queries.n; i++)
	{
		Oid type = i == 0 ? BYTEAOID : PG_GETARG_OID(2);

		suite.plans[i] =
			SPI_prepare_cursor(suite.queries.items[i], 1, &type, CURSOR_OPT_GENERIC_PLAN);
		SPI_keepplan(suite.plans[i]);
	}
	SPI_finish();
	suites[n_suites] = suite;
	PG_RETURN_INT32(n_suites++);
}

/* fuzz_learn(syntax int, seed bytea) */
SQL_FUNCTION(bayes_fuzz_learn)
{
	const bytea *seed = PG_GETARG_BYTEA_PP(1);
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);

	mutate_learn(PG_GETARG_INT32(0), (Span){VARDATA_ANY(seed), (int) VARSIZE_ANY_EXHDR(seed)});
	MemoryContextSwitchTo(caller);
	PG_RETURN_VOID();
}

/* fuzz_run(arguments text[]) takes libFuzzer's command line, and does not return. */
SQL_FUNCTION(bayes_fuzz_run)
{
	Strings arguments = strings_from_datum(PG_GETARG_DATUM(0), "arguments");
	char **argv = (char **) arguments.items;

	scratch = memory_context(TopMemoryContext);
	dictionary_init(&faults, TopMemoryContext);
	pqsignal(SIGPROF, at_time_limit);
	if (atexit(at_exit) != 0)
		elog(ERROR, "atexit failed");
	SPI_connect();
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&arguments.n, &argv, try_input));
}
