/*
 * Returning rows.
 */
#include "api/result.h"

#include "funcapi.h"
#include "utils/builtins.h"

void
result_begin(Output *result, FunctionCallInfo fcinfo)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller;

	result->n = 0;
	result->store = NULL;
	if (!fcinfo->flinfo->fn_retset)
	{
		get_call_result_type(fcinfo, NULL, &result->descriptor);
		BlessTupleDesc(result->descriptor);
		return;
	}
	if (set == NULL || !IsA(set, ReturnSetInfo) || !(set->allowedModes & SFRM_Materialize) ||
		set->expectedDesc == NULL)
		unsupported(errmsg("a set-returning function was called where no set is accepted"),
					errhint("Call it in FROM."));

	/* InitMaterializedSRF would build the row type anew, which costs more than a small query. */
	caller = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
	result->descriptor = set->expectedDesc;
	result->store =
		tuplestore_begin_heap((set->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	set->returnMode = SFRM_Materialize;
	set->setResult = result->store;
	MemoryContextSwitchTo(caller);
}

static void
put(Output *result, Datum datum, bool is_null, bool owned)
{
	result->values[result->n] = datum;
	result->nulls[result->n] = is_null;
	result->owned[result->n++] = owned && !is_null;
}

void
put_null(Output *result)
{
	put(result, 0, true, false);
}

void
put_text(Output *result, const char *string)
{
	put(result, string != NULL ? CStringGetTextDatum(string) : 0, string == NULL, true);
}

void
put_number(Output *result, double number)
{
	put(result, Float8GetDatum(number), isnan(number), false);
}

void
put_integer(Output *result, double number)
{
	put(result, Int64GetDatum(isnan(number) ? 0 : (int64) fmin(number, 9e18)), isnan(number),
		false);
}

void
put_bool(Output *result, bool value)
{
	put(result, BoolGetDatum(value), false, false);
}

void
put_doc(Output *result, const Doc *doc)
{
	put(result, doc != NULL ? doc_to_datum(doc) : 0, doc == NULL, true);
}

void
put_datum(Output *result, Datum datum)
{
	put(result, datum, false, false);
}

Datum
end_row(Output *result)
{
	CHECK_FOR_INTERRUPTS();
	if (result->n != result->descriptor->natts)
		elog(ERROR, "the function's SQL declaration does not match the library");
	if (result->store == NULL)
		return HeapTupleGetDatum(
			heap_form_tuple(result->descriptor, result->values, result->nulls));

	tuplestore_putvalues(result->store, result->descriptor, result->values, result->nulls);
	while (result->n > 0)
		if (result->owned[--result->n])
			pfree(DatumGetPointer(result->values[result->n]));
	return 0;
}

Datum
return_edges(FunctionCallInfo fcinfo, const Schema *schema, const Edge *edges, int n)
{
	Output result;

	result_begin(&result, fcinfo);
	for (int i = 0; i < n; i++)
	{
		put_text(&result, schema->vars[edges[i].parent]->name);
		put_text(&result, schema->vars[edges[i].child]->name);
		put_number(&result, edges[i].weight);
		end_row(&result);
	}
	return 0;
}
