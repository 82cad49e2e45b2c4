/*
 * Returning rows: put each column in turn, then end the row.
 */
#ifndef BAYES_OUTPUT_H
#define BAYES_OUTPUT_H

#include "api/convert/values.h"
#include "model/edges.h"

#include "utils/tuplestore.h"

#define MAX_OUTPUT_COLUMNS 32

typedef struct Output
{
	TupleDesc descriptor;
	Tuplestorestate *store; /* NULL for a function that returns one row */
	int n;
	Datum values[MAX_OUTPUT_COLUMNS];
	bool nulls[MAX_OUTPUT_COLUMNS];
	bool owned[MAX_OUTPUT_COLUMNS];
} Output;

extern void output_begin(Output *output, FunctionCallInfo fcinfo);

/* NULL and NaN become SQL's NULL. */
extern void put_null(Output *output);
extern void put_text(Output *output, const char *string);
extern void put_number(Output *output, double number);
extern void put_integer(Output *output, double number); /* an int or a bigint */
extern void put_bool(Output *output, bool value);
extern void put_json(Output *output, const Json *json);
extern void put_datum(Output *output, Datum datum); /* which the caller keeps */

/* Returns the row, if the function returns only one. */
extern Datum end_row(Output *output);

extern Datum return_edges(FunctionCallInfo fcinfo, const Schema *schema, const Edge *edges, int n);

#endif
