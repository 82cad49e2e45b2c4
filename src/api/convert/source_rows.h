/*
 * Reading a table or view that a function is given by name, with the caller's rights.
 */
#ifndef BAYES_SOURCE_ROWS_H
#define BAYES_SOURCE_ROWS_H

#include "base/base.h"

/* Runs in a memory context that is reset after each row. */
typedef void (*RecordVisitor)(void *argument, Datum record);

extern char *source_name(Oid source); /* qualified and quoted */
extern void source_visit(Oid source, RecordVisitor visitor, void *argument);

#endif
