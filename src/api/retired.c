/*
 * Entry points that the script of version 1.0 names, and that the library no longer calls.
 */
#include "api/convert/values.h"

SQL_FUNCTION(bayes_fixed)
{
	return PG_GETARG_DATUM(0);
}

/* SQL cannot supply its argument, which is of type internal. */
SQL_FUNCTION(bayes_stored_row)
{
	PG_RETURN_NULL();
}
