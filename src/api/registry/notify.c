/*
 * Telling listeners of runs. A transaction that has sent a NOTIFY cannot be prepared for two-phase
 * commit, so the names are held back until an ordinary commit, and a prepared one sends none.
 */
#include "api/convert/values.h"

#include "access/xact.h"
#include "commands/async.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

typedef struct Announcement
{
	TransactionId xid; /* stops being current if its subtransaction is rolled back */
	char *name;
} Announcement;

static List *pending = NIL;

static void
send_pending(XactEvent event, void *unused)
{
	List *announcements = pending;
	ListCell *cell;

	pending = NIL;
	if (event != XACT_EVENT_PRE_COMMIT)
		return;
	foreach(cell, announcements)
	{
		const Announcement *announcement = lfirst(cell);

		if (TransactionIdIsCurrentTransactionId(announcement->xid))
			Async_Notify("bayes", announcement->name);
	}
}

SQL_FUNCTION(bayes_notify_on_commit)
{
	static bool registered = false;
	const text *name = PG_GETARG_TEXT_PP(0);
	TransactionId xid = GetCurrentTransactionId();
	MemoryContext previous = MemoryContextSwitchTo(TopTransactionContext);
	Announcement *announcement = palloc(sizeof(Announcement));

	if (!registered)
		RegisterXactCallback(send_pending, NULL);
	registered = true;
	*announcement = (Announcement){.xid = xid, .name = text_to_cstring(name)};
	pending = lappend(pending, announcement);
	MemoryContextSwitchTo(previous);
	PG_RETURN_VOID();
}
