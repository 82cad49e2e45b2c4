/*
 * What the registry's PL/pgSQL cannot do. It would decompress a model to return it, so load passes
 * on the value as stored, which is all that the caches need. Nor can it ask whether it may commit.
 */
#include "api/convert/values.h"

#include "access/xact.h"
#include "api/registry/loaded.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/guc.h"

/* With a sign and the closing zero. */
#define INT_CHARACTERS 12

/* For a query whose parameters are a name and a value of the given type. */
static SPIPlanPtr
kept_plan(const char *query, Oid type)
{
	SPIPlanPtr plan = SPI_prepare_cursor(query, 2, (Oid[]){TEXTOID, type}, CURSOR_OPT_GENERIC_PLAN);

	if (plan == NULL || SPI_keepplan(plan) != 0)
		elog(ERROR, "could not prepare to read the registry");
	return plan;
}

/* Takes the model from the query's one row, and disconnects. */
static Datum
finish_with_model(FunctionCallInfo fcinfo)
{
	Datum model = SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &fcinfo->isnull);

	if (!fcinfo->isnull)
		model = SPI_datumTransfer(model, false, -1);
	SPI_finish();
	return model;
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

static Datum
read_version(FunctionCallInfo fcinfo)
{
	static SPIPlanPtr plan;
	Datum arguments[] = {PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)};
	char nulls[] = {PG_ARGISNULL(0) ? 'n' : ' ', PG_ARGISNULL(1) ? 'n' : ' '};

	SPI_connect();
	if (plan == NULL)
		plan = kept_plan("SELECT model FROM bayes.versions WHERE name OPERATOR(pg_catalog.=) $1 "
						 "AND coalesce(version OPERATOR(pg_catalog.=) $2, live)",
						 INT4OID);
	if (SPI_execute_plan(plan, arguments, nulls, true, 1) != SPI_OK_SELECT || SPI_processed == 0)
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
	return finish_with_model(fcinfo);
}

static Datum
read_group(FunctionCallInfo fcinfo)
{
	static SPIPlanPtr plan;
	Datum arguments[] = {PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)};
	char nulls[] = {PG_ARGISNULL(0) ? 'n' : ' ', ' '};

	SPI_connect();
	if (plan == NULL)
		plan = kept_plan("SELECT bayes.load(bayes_internal.group_name($1, $2))", TEXTOID);
	if (SPI_execute_plan(plan, arguments, nulls, true, 1) != SPI_OK_SELECT)
		elog(ERROR, "could not read the registry");
	return finish_with_model(fcinfo);
}

/* The name's length, a letter for the function, the name, and what is asked of that model. */
static Span
request_of(FunctionCallInfo fcinfo, char function, const char *detail)
{
	const text *name = PG_GETARG_TEXT_PP(0);
	int length = (int) VARSIZE_ANY_EXHDR(name);
	char *request = palloc(INT_CHARACTERS + length + strlen(detail) + 1);
	char *end = request + pg_ltoa(length, request);

	*end++ = function;
	memcpy(end, VARDATA_ANY(name), length);
	end = stpcpy(end + length, detail);
	return (Span){request, (int) (end - request)};
}

SQL_FUNCTION(bayes_load)
{
	char version[INT_CHARACTERS] = "";

	if (PG_ARGISNULL(0))
		return read_version(fcinfo);
	if (!PG_ARGISNULL(1))
		pg_ltoa(PG_GETARG_INT32(1), version);
	return load_once(fcinfo, request_of(fcinfo, 'v', version), read_version);
}

/* A row whose value is blank is in no group. */
SQL_FUNCTION(bayes_load_group)
{
	const char *value = PG_ARGISNULL(1) ? "" : string_argument(fcinfo, 1);

	if (value[strspn(value, " \t\r\n")] == '\0')
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0))
		return read_group(fcinfo);
	return load_once(fcinfo, request_of(fcinfo, 'g', value), read_group);
}

/* Answers for the procedure in which the call is written. */
SQL_FUNCTION(bayes_can_commit)
{
	PG_RETURN_BOOL(SPI_inside_nonatomic_context() && !IsSubTransaction());
}
