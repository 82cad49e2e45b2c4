/*
 * Building composite values and arrays, with one copy of what they hold.
 */
#ifndef BAYES_COMPOSITE_H
#define BAYES_COMPOSITE_H

#include "model/stored/stored.h"

#define MAX_FIELDS 7

/* The fields of one composite value. */
typedef struct Fields
{
	Datum values[MAX_FIELDS];
	bool nulls[MAX_FIELDS];
} Fields;

/* The value is allocated in the given context, and whatever else in the current one. */
extern Datum composite_datum(Oid type, const Fields *fields, MemoryContext context);

/* Arrays that serve only as fields of such a value. They point to their elements until then. */
extern Datum numbers_field_of(Numbers numbers);
extern Datum composites_field_of(Oid type, const Fields *elements, int n);

extern Datum strings_to_datum(Strings strings);
extern Datum numbers_to_datum(Numbers numbers);

#endif
