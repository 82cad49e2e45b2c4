/*
 * The models that the current statement has loaded from the registry.
 */
#ifndef BAYES_LOADED_H
#define BAYES_LOADED_H

#include "base/dictionary.h"
#include "fmgr.h"

/*
 * What "load" gives for a call, which must depend only on the registry, the caller's role and the
 * text "request". It is not run again while nothing can have changed its answer.
 */
extern Datum load_once(FunctionCallInfo fcinfo, Span request, PGFunction load);

#endif
