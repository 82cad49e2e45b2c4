/*
 * Option "linked" of latent classes: pairs of items that depend on each other within a class.
 */
#ifndef BAYES_LINKED_H
#define BAYES_LINKED_H

#include "model/model.h"

extern const OptionSpec linked_option[];

/* Checks the option's form, before any row is read. */
extern void linked_check(const Json *options);

/* Makes one item of each pair a parent of the other. Call it before any node is made ordinal. */
extern void link_items(Model *model, const Json *options);

#endif
