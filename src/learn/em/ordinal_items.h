/*
 * Option "ordinal" of latent classes.
 */
#ifndef BAYES_ORDINAL_ITEMS_H
#define BAYES_ORDINAL_ITEMS_H

#include "base/options.h"
#include "model/model.h"

extern const OptionSpec ordinal_option[];

/* The nodes have all their parents, and no parameters yet. */
extern void make_items_ordinal(Model *model, const Json *options, Notices *notices);

#endif
