/*
 * What a query's plan proves about a call's arguments.
 */
#ifndef BAYES_PLANNING_H
#define BAYES_PLANNING_H

#include "api/convert/values.h"

typedef enum Constancy
{
	MAY_CHANGE,
	CHANGES_WITH_NEW_STATE, /* only in a call that starts an aggregate's state */
	NEVER_CHANGES
} Constancy;

/* What is sure about an argument from one call to the next. */
extern Constancy argument_constancy(FunctionCallInfo fcinfo, int index);

#endif
