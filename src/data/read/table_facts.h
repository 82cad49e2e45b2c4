/*
 * What the catalogs say of the table or view behind a row type. A subquery's row has none.
 */
#ifndef BAYES_TABLE_FACTS_H
#define BAYES_TABLE_FACTS_H

#include "base/base.h"

#include "access/tupdesc.h"

extern const char *primary_key(TupleDesc descriptor);
extern const char **column_comments(TupleDesc descriptor);

#endif
