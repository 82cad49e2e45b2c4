/*
 * A bare bayes.load runs for every row, and reading the registry costs many times the scoring.
 *
 * An answer is reused only by the same role, in the same statement from the client, under a
 * snapshot that shows the same registry. A row trigger or a PL/pgSQL loop takes a new snapshot for
 * each call, so snapshots are compared by their contents. Anything in doubt drops every answer.
 */
#include "api/registry/loaded.h"

#include "access/relation.h"
#include "access/xact.h"
#include "api/settings.h"
#include "catalog/namespace.h"
#include "storage/lmgr.h"
#include "utils/datum.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

/* Each answer is a TOAST pointer, or a value that fits in a page. */
#define MOST_ANSWERS 4096

static const char *const table_names[] = {"model_store", "version_store"};

typedef struct Loaded
{
	MemoryContext context;
	MemoryContextCallback on_delete;
	Oid tables[lengthof(table_names)];

	/* What the answers hold for. */
	uint64 changes;
	Oid role;
	TimestampTz statement;
	TransactionId xmax;
	Span running;
	Span running_below;
	CommandId command;
	bool saw_own_commands; /* all that the transaction had finished */

	Dictionary requests;
	int64 capacity;
	Datum *models;
} Loaded;

/* It ends with the transaction, at the latest. */
static Loaded *loaded;

/* Counts what a snapshot does not show: changes to roles and rights, and rollbacks to savepoints.
 */
static uint64 changes;

static void
on_catalog_change(Datum argument, int cache, uint32 hash)
{
	changes++;
}

static void
on_relation_change(Datum argument, Oid relation)
{
	changes++;
}

static void
on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent, void *argument)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		changes++;
}

static void
watch_changes(void)
{
	static const int caches[] = {AUTHOID, AUTHMEMROLEMEM, DATABASEOID, NAMESPACEOID, PROCOID};
	static bool watching;

	if (watching)
		return;
	watching = true;
	for (size_t i = 0; i < lengthof(caches); i++)
		CacheRegisterSyscacheCallback(caches[i], on_catalog_change, 0);
	CacheRegisterRelcacheCallback(on_relation_change, 0);
	RegisterSubXactCallback(on_subtransaction, NULL);
}

static void
forget(void *argument)
{
	loaded = NULL;
}

static Span
transactions(const TransactionId *ids, int64 n)
{
	return (Span){(const char *) ids, (int) (n * sizeof(TransactionId))};
}

typedef enum Writing
{
	NEVER_WROTE,
	HAS_WRITTEN,
	IS_WRITING /* so rows can still appear under a command number that a snapshot has passed */
} Writing;

/* A transaction that has changed a table keeps its lock, and a running statement keeps it open. */
static Writing
own_writing(void)
{
	Writing writing = NEVER_WROTE;

	for (size_t i = 0; i < lengthof(table_names); i++)
	{
		Relation table = RelationIdGetRelation(loaded->tables[i]);

		if (table == NULL)
			return IS_WRITING;
		if (writing != IS_WRITING && CheckRelationLockedByMe(table, RowExclusiveLock, true))
			writing = table->rd_refcnt > 1 ? IS_WRITING : HAS_WRITTEN;
		RelationClose(table);
	}
	return writing;
}

static bool
still_holds(Snapshot snapshot)
{
	if (loaded == NULL || loaded->changes != changes || loaded->role != GetUserId() ||
		loaded->statement != GetCurrentStatementStartTimestamp() ||
		loaded->xmax != snapshot->xmax ||
		!spans_equal(loaded->running, transactions(snapshot->xip, snapshot->xcnt)) ||
		!spans_equal(loaded->running_below, transactions(snapshot->subxip, snapshot->subxcnt)))
		return false;

	/* A trigger that writes to other tables has a later command for each row. */
	return snapshot->curcid == loaded->command ||
		   (snapshot->curcid > loaded->command && loaded->saw_own_commands &&
			own_writing() == NEVER_WROTE);
}

/* The caller has just read the registry, and so has its tables locked. */
static void
start_afresh(Snapshot snapshot)
{
	uint64 changes_before = changes; /* a look-up in the catalogs can bring news of more */
	Oid schema = get_namespace_oid("bayes", false);
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Loaded *fresh = new_object(Loaded);

	fresh->context = context;
	for (size_t i = 0; i < lengthof(table_names); i++)
		fresh->tables[i] = get_relname_relid(table_names[i], schema);
	fresh->changes = changes_before;
	fresh->role = GetUserId();
	fresh->statement = GetCurrentStatementStartTimestamp();
	fresh->xmax = snapshot->xmax;
	fresh->running = span_copy(transactions(snapshot->xip, snapshot->xcnt));
	fresh->running_below = span_copy(transactions(snapshot->subxip, snapshot->subxcnt));
	fresh->command = snapshot->curcid;
	fresh->saw_own_commands = snapshot->curcid == GetCurrentCommandId(false);
	dictionary_init(&fresh->requests, context);
	MemoryContextSwitchTo(caller);

	if (loaded != NULL)
		MemoryContextDelete(loaded->context);
	MemoryContextSetParent(context, TopTransactionContext);
	fresh->on_delete = (MemoryContextCallback){forget, NULL};
	MemoryContextRegisterResetCallback(context, &fresh->on_delete);
	loaded = fresh;
}

static void
keep(Span request, Datum model)
{
	Snapshot snapshot = GetActiveSnapshot();
	MemoryContext caller;

	if (!still_holds(snapshot) || loaded->requests.n == MOST_ANSWERS)
		start_afresh(snapshot);
	if (own_writing() == IS_WRITING)
		return;
	reserve_array(loaded->context, Datum, loaded->models, loaded->capacity, loaded->requests.n + 1);
	caller = MemoryContextSwitchTo(loaded->context);
	loaded->models[loaded->requests.n] = datumCopy(model, false, -1);
	MemoryContextSwitchTo(caller);
	dictionary_add(&loaded->requests, request);
}

Datum
load_once(FunctionCallInfo fcinfo, Span request, PGFunction load)
{
	uint64 changes_before = changes;
	Datum model;
	int index;

	if (!bayes_enable_shortcuts || !ActiveSnapshotSet())
		return load(fcinfo);
	index = still_holds(GetActiveSnapshot()) ? dictionary_find(&loaded->requests, request) : -1;
	if (index >= 0)
		return datumCopy(loaded->models[index], false, -1);
	watch_changes();
	model = load(fcinfo);
	if (!fcinfo->isnull && changes == changes_before)
		keep(request, model);
	return model;
}
