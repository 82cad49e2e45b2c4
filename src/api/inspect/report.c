/*
 * A model as a web page.
 */
#include "formats/report/report.h"

#include "api/convert/values.h"

#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/syscache.h"
#include "utils/tuplestore.h"

/* Floats are not read as text, which would depend on extra_float_digits. */
static const Json *
cell_json(Datum datum, Oid type)
{
	switch (type)
	{
		case BOOLOID:
			return json_bool(DatumGetBool(datum));
		case INT4OID:
			return json_number(DatumGetInt32(datum));
		case INT8OID:
			return json_number((double) DatumGetInt64(datum));
		case FLOAT8OID:
			return json_number(DatumGetFloat8(datum));
		case JSONBOID:
			return json_string(DatumGetCString(DirectFunctionCall1(jsonb_out, datum)));
		default:
			Assert(type == TEXTOID);
			return json_string(TextDatumGetCString(datum));
	}
}

static const Json *
row_json(TupleTableSlot *slot)
{
	Json *row = json_new_object();

	CHECK_FOR_INTERRUPTS();
	slot_getallattrs(slot);
	for (int i = 0; i < slot->tts_nvalid; i++)
	{
		Form_pg_attribute column = TupleDescAttr(slot->tts_tupleDescriptor, i);
		const Json *cell =
			slot->tts_isnull[i] ? json_null() : cell_json(slot->tts_values[i], column->atttypid);

		if (cell->kind != JSON_NULL)
			json_add(row, NameStr(column->attname), cell);
	}
	return row;
}

/* One of the extension's functions of a model, with or without options. */
static Oid
function_of_model(const char *name)
{
	Oid types[] = {type_named("model"), JSONBOID};

	for (int n = 1; n <= (int) lengthof(types); n++)
	{
		Oid function = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
									   PointerGetDatum(buildoidvector(types, n)),
									   ObjectIdGetDatum(get_namespace_oid("bayes", false)));

		if (OidIsValid(function))
			return function;
	}
	elog(ERROR, "could not find bayes.%s", name);
}

/*
 * Asking the SQL functions themselves keeps the page in step with what a query shows. They are
 * called directly, since a query would need rights on them that the caller of the report may lack.
 */
static const Json *
rows_of(const Model *model, const char *name)
{
	LOCAL_FCINFO(call, 2);
	ReturnSetInfo set = {T_ReturnSetInfo, CreateStandaloneExprContext(),
						 .allowedModes = SFRM_Materialize};
	Json *rows = json_new_array();
	TupleTableSlot *slot;
	FmgrInfo function;
	Datum result;

	fmgr_info(function_of_model(name), &function);
	get_func_result_type(function.fn_oid, NULL, &set.expectedDesc);
	InitFunctionCallInfoData(*call, &function, function.fn_nargs, InvalidOid, NULL, (Node *) &set);
	call->args[0] = (NullableDatum){model_to_datum(model)};
	call->args[1] = (NullableDatum){json_to_datum(json_new_object())};
	result = FunctionCallInvoke(call);
	slot = MakeSingleTupleTableSlot(set.expectedDesc, &TTSOpsMinimalTuple);
	if (!function.fn_retset)
	{
		ExecStoreHeapTupleDatum(result, slot);
		json_append(rows, row_json(slot));
	}
	while (function.fn_retset && tuplestore_gettupleslot(set.setResult, true, false, slot))
		json_append(rows, row_json(slot));
	if (function.fn_retset)
		tuplestore_end(set.setResult);
	FreeExprContext(set.econtext, true);
	return rows;
}

SQL_FUNCTION(bayes_report)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(report_options));

	return CStringGetTextDatum(model_to_report(model, options, rows_of));
}
