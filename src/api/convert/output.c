/*
 * Returning rows.
 */
#include "api/convert/output.h"

#include "funcapi.h"
#include "utils/builtins.h"

void
output_begin(Output *output, FunctionCallInfo fcinfo)
{
	ReturnSetInfo *set = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext caller;

	output->n = 0;
	output->store = NULL;
	if (!fcinfo->flinfo->fn_retset)
	{
		get_call_result_type(fcinfo, NULL, &output->descriptor);
		BlessTupleDesc(output->descriptor);
		return;
	}
	if (set == NULL || !IsA(set, ReturnSetInfo) || !(set->allowedModes & SFRM_Materialize) ||
		set->expectedDesc == NULL)
		unsupported(errmsg("a set-returning function was called where no set is accepted"),
					errhint("Call it in FROM."));

	/* InitMaterializedSRF would build the row type anew, which costs more than a small query. */
	caller = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
	output->descriptor = set->expectedDesc;
	output->store =
		tuplestore_begin_heap((set->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
	set->returnMode = SFRM_Materialize;
	set->setResult = output->store;
	MemoryContextSwitchTo(caller);
}

static void
put(Output *output, Datum datum, bool is_null, bool owned)
{
	output->values[output->n] = datum;
	output->nulls[output->n] = is_null;
	output->owned[output->n++] = owned && !is_null;
}

void
put_null(Output *output)
{
	put(output, 0, true, false);
}

void
put_text(Output *output, const char *string)
{
	put(output, string != NULL ? CStringGetTextDatum(string) : 0, string == NULL, true);
}

void
put_number(Output *output, double number)
{
	put(output, Float8GetDatum(number), isnan(number), false);
}

void
put_integer(Output *output, double number)
{
	put(output, Int64GetDatum(isnan(number) ? 0 : (int64) fmax(fmin(number, 9e18), -9e18)),
		isnan(number), false);
}

void
put_bool(Output *output, bool value)
{
	put(output, BoolGetDatum(value), false, false);
}

void
put_json(Output *output, const Json *json)
{
	put(output, json != NULL ? json_to_datum(json) : 0, json == NULL, true);
}

void
put_datum(Output *output, Datum datum)
{
	put(output, datum, false, false);
}

Datum
end_row(Output *output)
{
	CHECK_FOR_INTERRUPTS();
	if (output->n != output->descriptor->natts)
		elog(ERROR, "the function's SQL declaration does not match the library");
	if (output->store == NULL)
		return HeapTupleGetDatum(
			heap_form_tuple(output->descriptor, output->values, output->nulls));

	tuplestore_putvalues(output->store, output->descriptor, output->values, output->nulls);
	while (output->n > 0)
		if (output->owned[--output->n])
			pfree(DatumGetPointer(output->values[output->n]));
	return 0;
}

Datum
return_edges(FunctionCallInfo fcinfo, const Schema *schema, const Edge *edges, int n)
{
	Output output;

	output_begin(&output, fcinfo);
	for (int i = 0; i < n; i++)
	{
		put_text(&output, schema->vars[edges[i].parent]->name);
		put_text(&output, schema->vars[edges[i].child]->name);
		put_number(&output, edges[i].weight);
		end_row(&output);
	}
	return 0;
}
