/*
 * What the registry's PL/pgSQL cannot do. It would decompress a model to return it, so load passes
 * on the value as stored, which is all that the caches need. Nor can it ask whether it may commit.
 */
#include "api/convert/values.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/guc.h"

static SPIPlanPtr
version_plan(void)
{
	static SPIPlanPtr kept;
	Oid types[] = {TEXTOID, INT4OID};
	SPIPlanPtr plan;

	if (kept != NULL)
		return kept;
	plan =
		SPI_prepare_cursor("SELECT model FROM bayes.versions WHERE name OPERATOR(pg_catalog.=) $1 "
						   "AND coalesce(version OPERATOR(pg_catalog.=) $2, live)",
						   lengthof(types), types, CURSOR_OPT_GENERIC_PLAN);
	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare to read the registry");
	return kept = plan;
}

static bool
has_groups(Datum name, const char *is_null)
{
	return SPI_execute_with_args("SELECT FROM bayes.models WHERE name OPERATOR(pg_catalog.=) $1 "
								 "AND options OPERATOR(pg_catalog.?) 'by'",
								 1, (Oid[]){TEXTOID}, &name, is_null, true, 1) == SPI_OK_SELECT &&
		   SPI_processed > 0;
}

/* Citus gives this name to the connections that carry a query to its workers. */
static bool
is_citus_task(void)
{
	return application_name != NULL &&
		   strstr(application_name, "citus_internal") == application_name;
}

SQL_FUNCTION(bayes_load)
{
	Datum arguments[] = {PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)};
	char nulls[] = {PG_ARGISNULL(0) ? 'n' : ' ', PG_ARGISNULL(1) ? 'n' : ' '};
	Datum model;

	SPI_connect();
	if (SPI_execute_plan(version_plan(), arguments, nulls, true, 1) != SPI_OK_SELECT ||
		SPI_processed == 0)
	{
		const char *hint = has_groups(arguments[0], nulls)
							   ? "It has a model for each group. Call bayes.load_group."
							   : "The view bayes.versions lists those that you can read.";

		if (is_citus_task())
			hint = "Citus ran this on a worker. To keep it on the coordinator, write "
				   "(SELECT bayes.load(...) FROM pg_database LIMIT 1).";
		fail(ERRCODE_UNDEFINED_OBJECT,
			 errmsg("there is no %s of model \"%s\"",
					PG_ARGISNULL(1) ? "live version" : psprintf("version %d", PG_GETARG_INT32(1)),
					PG_ARGISNULL(0) ? "" : string_argument(fcinfo, 0)),
			 errhint("%s", hint));
	}
	model = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &fcinfo->isnull);
	if (!fcinfo->isnull)
		model = SPI_datumTransfer(model, false, -1);
	SPI_finish();
	return model;
}

/* Answers for the procedure in which the call is written. */
SQL_FUNCTION(bayes_can_commit)
{
	PG_RETURN_BOOL(SPI_inside_nonatomic_context() && !IsSubTransaction());
}
