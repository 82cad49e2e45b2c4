/*
 * The rows of a source, as whole records.
 */
#include "api/convert/source_rows.h"

#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#define ROWS_PER_FETCH 256

char *
source_name(Oid source)
{
	const char *name = get_rel_name(source);

	if (name == NULL)
		fail(ERRCODE_UNDEFINED_TABLE, errmsg("there is no table or view with OID %u", source),
			 errhint("Give the name of a table or view."));
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(source)), name);
}

void
source_visit(Oid source, RecordVisitor visitor, void *argument)
{
	const char *query = psprintf("SELECT COALESCE(t.*) FROM %s t", source_name(source));
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Portal portal;
	uint64 fetched;

	SPI_connect();
	portal =
		SPI_cursor_open_with_args(NULL, query, 0, NULL, NULL, NULL, true, CURSOR_OPT_NO_SCROLL);
	do
	{
		SPI_cursor_fetch(portal, true, ROWS_PER_FETCH);
		fetched = SPI_processed;
		MemoryContextSwitchTo(scratch);
		for (uint64 r = 0; r < fetched; r++)
		{
			bool is_null;

			visitor(argument,
					SPI_getbinval(SPI_tuptable->vals[r], SPI_tuptable->tupdesc, 1, &is_null));
			MemoryContextReset(scratch);
		}
		SPI_freetuptable(SPI_tuptable);
	} while (fetched > 0);
	SPI_cursor_close(portal);
	SPI_finish();
	MemoryContextDelete(scratch);
}
