/*
 * Pages in memory or in a temporary file.
 *
 * An aggregate's state gets no call at its end when it runs in a window, so the file is closed by
 * its memory context or its resource owner, whichever ends first. That can happen during an abort,
 * which rules out BufFile: closing one writes.
 */
#include "base/spool.h"

#include "commands/tablespace.h"
#include "lib/ilist.h"
#include "storage/fd.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"

typedef struct SpoolPage
{
	char *data; /* NULL if in the file */
	off_t offset;
	int length;
} SpoolPage;

struct Spool
{
	MemoryContext context;
	double budget;
	int n;
	int64 capacity;
	SpoolPage *pages;
	File file; /* 0 until needed, and -1 once closed */
	ResourceOwner owner;
	dlist_node link; /* in open_spools */
	off_t end;
	char *buffer;
	int64 buffer_capacity;
	MemoryContextCallback cleanup;
};

static dlist_head open_spools = DLIST_STATIC_INIT(open_spools);

static void
close_file(void *argument)
{
	Spool *spool = argument;
	File file = spool->file;

	if (file <= 0)
		return;
	spool->file = -1;
	dlist_delete(&spool->link);
	FileClose(file);
}

/* The owner has closed its files by this phase, and their numbers may be used again. */
static void
forget_closed_files(ResourceReleasePhase phase, bool is_commit, bool is_top_level, void *argument)
{
	dlist_mutable_iter each;

	if (phase != RESOURCE_RELEASE_AFTER_LOCKS)
		return;
	dlist_foreach_modify(each, &open_spools)
	{
		Spool *spool = dlist_container(Spool, link, each.cur);

		if (spool->owner != CurrentResourceOwner)
			continue;
		spool->file = -1;
		dlist_delete(&spool->link);
	}
}

/* Only a file that ends with its transaction is put in one of the temp_tablespaces. */
static void
open_file(Spool *spool)
{
	static bool watching;

	if (!watching)
		RegisterResourceReleaseCallback(forget_closed_files, NULL);
	watching = true;
	PrepareTempTablespaces();
	spool->file = OpenTemporaryFile(false);
	spool->owner = CurrentResourceOwner;
	dlist_push_head(&open_spools, &spool->link);
}

Spool *
spool_create(double budget)
{
	Spool *spool = new_object(Spool);

	spool->context = CurrentMemoryContext;
	spool->budget = budget;
	spool->cleanup.func = close_file;
	spool->cleanup.arg = spool;
	MemoryContextRegisterResetCallback(spool->context, &spool->cleanup);
	return spool;
}

void
spool_append(Spool *spool, const StringInfoData *page)
{
	SpoolPage kept = {.offset = spool->end, .length = page->len};

	reserve_array(spool->context, SpoolPage, spool->pages, spool->capacity, spool->n + 1);
	if (page->len <= spool->budget)
	{
		kept.data = memcpy(MemoryContextAlloc(spool->context, page->len), page->data, page->len);
		spool->budget -= page->len;
	}
	else
	{
		if (spool->file == 0)
			open_file(spool);
		if (FileWrite(spool->file, page->data, page->len, spool->end, WAIT_EVENT_BUFFILE_WRITE) !=
			page->len)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not write rows to a temporary file: %m"));
		spool->end += page->len;
	}
	spool->pages[spool->n++] = kept;
}

int
spool_length(const Spool *spool)
{
	return spool->n;
}

double
spool_bytes(const Spool *spool)
{
	double bytes = 0;

	for (int p = 0; p < spool->n; p++)
		bytes += spool->pages[p].length;
	return bytes;
}

StringInfoData
spool_read(Spool *spool, int index)
{
	const SpoolPage *page = &spool->pages[index];

	CHECK_FOR_INTERRUPTS();
	if (page->data != NULL)
		return (StringInfoData){.data = page->data, .len = page->length};

	reserve_array(spool->context, char, spool->buffer, spool->buffer_capacity, page->length);
	if (FileRead(spool->file, spool->buffer, page->length, page->offset, WAIT_EVENT_BUFFILE_READ) !=
		page->length)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read rows from a temporary file: %m"));
	return (StringInfoData){.data = spool->buffer, .len = page->length};
}

void
parcel_spool(Parcel *parcel, Spool **spool, double budget)
{
	int n = parcel->is_read ? 0 : (*spool)->n;

	parcel_value(parcel, n);
	if (parcel->is_read)
		*spool = spool_create(budget);
	for (int p = 0; p < n; p++)
	{
		StringInfoData page = parcel->is_read ? (StringInfoData){0} : spool_read(*spool, p);

		parcel_value(parcel, page.len);
		parcel_array(parcel, page.data, page.len);
		if (!parcel->is_read)
			continue;
		spool_append(*spool, &page);
		pfree(page.data);
	}
}
