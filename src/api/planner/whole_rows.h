/*
 * Cheaper whole rows for an aggregate that reads straight from a table.
 */
#ifndef BAYES_WHOLE_ROWS_H
#define BAYES_WHOLE_ROWS_H

#include "base/base.h"

#include "fmgr.h"

/* Call once for each place in a query. Does nothing outside an aggregate's transition function. */
extern void hasten_whole_rows(FunctionCallInfo fcinfo);

#endif
