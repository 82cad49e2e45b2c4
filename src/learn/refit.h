/*
 * Option "init" carries over a model's tables, but not the rules by which it read its columns.
 */
#ifndef BAYES_REFIT_H
#define BAYES_REFIT_H

#include "model/model.h"

/* Warns if the model in option "init" was learnt under other rules than this one. */
extern void warn_of_refit(const Model *model, const Json *options, Notices *notices);

#endif
