/*
 * Telling the planner how many rows a set-returning function will give.
 */
#ifndef BAYES_ROW_ESTIMATES_H
#define BAYES_ROW_ESTIMATES_H

#include "base/base.h"

#include "nodes/supportnodes.h"

/* Returns the request with its answer; or NULL, which leaves the function's declared ROWS. */
extern SupportRequestRows *estimate_rows(SupportRequestRows *request);

#endif
