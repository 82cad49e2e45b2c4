/*
 * A model as a web page.
 */
#include "formats/report.h"

#include "api/values.h"

#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"

/* Floats are not read as text, which would depend on extra_float_digits. */
static const Doc *
cell_doc(HeapTuple row, TupleDesc descriptor, int column)
{
	bool is_null;
	Datum datum = SPI_getbinval(row, descriptor, column, &is_null);

	if (is_null)
		return doc_null();
	switch (SPI_gettypeid(descriptor, column))
	{
		case BOOLOID:
			return doc_bool(DatumGetBool(datum));
		case INT4OID:
			return doc_number(DatumGetInt32(datum));
		case INT8OID:
			return doc_number((double) DatumGetInt64(datum));
		case FLOAT8OID:
			return doc_number(DatumGetFloat8(datum));
		default:
			return doc_string(SPI_getvalue(row, descriptor, column));
	}
}

static const Doc *
table_doc(const SPITupleTable *table)
{
	Doc *rows = doc_array();

	for (uint64 i = 0; i < table->numvals; i++)
	{
		Doc *row = doc_object();

		CHECK_FOR_INTERRUPTS();
		for (int column = 1; column <= table->tupdesc->natts; column++)
		{
			const Doc *cell = cell_doc(table->vals[i], table->tupdesc, column);

			if (cell->kind != DOC_NULL)
				doc_add(row, SPI_fname(table->tupdesc, column), cell);
		}
		doc_append(rows, row);
	}
	return rows;
}

/* Asking the SQL functions themselves keeps the page in step with what a query shows. */
static const Doc *
rows_of(const Model *model, const char *function)
{
	MemoryContext caller = CurrentMemoryContext;
	char *query = psprintf("SELECT * FROM bayes.%s($1)", function);
	Oid type = type_named("model");
	Datum argument = model_to_datum(model);
	const Doc *rows;

	SPI_connect();
	if (SPI_execute_with_args(query, 1, &type, &argument, NULL, true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not run bayes.%s", function);
	MemoryContextSwitchTo(caller);
	rows = table_doc(SPI_tuptable);
	SPI_finish();
	return rows;
}

SQL_FUNCTION(bayes_report)
{
	const Model *model = any_model_from_datum(PG_GETARG_DATUM(0));
	const Doc *options = options_argument(fcinfo, 1, OPTION_LISTS(report_options));

	return CStringGetTextDatum(model_to_report(model, options, rows_of));
}
