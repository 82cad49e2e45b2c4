/*
 * A function that a query calls for many models says each thing once.
 */
#ifndef BAYES_CALL_NOTICES_H
#define BAYES_CALL_NOTICES_H

#include "base/dictionary.h"

#include "fmgr.h"

/* For a function that keeps nothing else in fn_extra. */
static inline Notices *
call_notices(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = notices_create(fcinfo->flinfo->fn_mcxt);
	return fcinfo->flinfo->fn_extra;
}

#endif
