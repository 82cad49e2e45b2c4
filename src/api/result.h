/*
 * Returning rows: put each column in turn, then end the row.
 */
#ifndef BAYES_RESULT_H
#define BAYES_RESULT_H

#include "api/values.h"
#include "model/edges.h"

#include "utils/tuplestore.h"

#define MAX_RESULT_COLUMNS 32

typedef struct Output
{
	TupleDesc descriptor;
	Tuplestorestate *store; /* NULL for a function that returns one row */
	int n;
	Datum values[MAX_RESULT_COLUMNS];
	bool nulls[MAX_RESULT_COLUMNS];
	bool owned[MAX_RESULT_COLUMNS];
} Output;

extern void result_begin(Output *result, FunctionCallInfo fcinfo);

/* NULL and NaN become SQL's NULL. */
extern void put_null(Output *result);
extern void put_text(Output *result, const char *string);
extern void put_number(Output *result, double number);
extern void put_integer(Output *result, double number); /* an int or a bigint */
extern void put_bool(Output *result, bool value);
extern void put_doc(Output *result, const Doc *doc);
extern void put_datum(Output *result, Datum datum); /* which the caller keeps */

/* Returns the row, if the function returns only one. */
extern Datum end_row(Output *result);

extern Datum return_edges(FunctionCallInfo fcinfo, const Schema *schema, const Edge *edges, int n);

#endif
