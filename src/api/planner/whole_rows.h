/*
 * Cheaper whole rows for a learner or a scoring function that reads from a table.
 */
#ifndef BAYES_WHOLE_ROWS_H
#define BAYES_WHOLE_ROWS_H

#include "base/base.h"

#include "fmgr.h"

/* Call once for each place in a query. Does nothing outside an aggregate's transition function. */
extern void hasten_whole_rows(FunctionCallInfo fcinfo);

/* Call once, on loading. Covers each query that calls a scoring function, or sorts for a learner.
 */
extern void hasten_queries(void);

#endif
