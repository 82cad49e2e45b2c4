/*
 * A structure as users write it: an object from each child to an array of its parents.
 */
#ifndef BAYES_STRUCTURE_H
#define BAYES_STRUCTURE_H

#include "base/json.h"
#include "data/schema/variable.h"

extern void structure_check(const Json *structure);
extern void structure_names(const Json *structure, Dictionary *names);
extern int *structure_parents(const Json *structure, const Schema *schema, int var, int *n);

#endif
