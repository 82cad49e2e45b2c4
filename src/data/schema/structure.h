/*
 * A structure as users write it: an object from each child to an array of its parents.
 */
#ifndef BAYES_STRUCTURE_H
#define BAYES_STRUCTURE_H

#include "base/doc.h"
#include "data/schema/variable.h"

extern void structure_check(const Doc *structure);
extern void structure_names(const Doc *structure, Dictionary *names);
extern int *structure_parents(const Doc *structure, const Schema *schema, int var, int *n);

#endif
