/*
 * A learner chosen by name, as the registry and cross-validation take it.
 */
#ifndef BAYES_RECIPE_H
#define BAYES_RECIPE_H

#include "learn/learner.h"

/* The learner's options and some more. */
extern const OptionSpec *const *recipe_options(const Learner *learner, const OptionSpec *more);

/* "place" is that of the target among the caller's arguments, as a word. */
extern void recipe_check_method(const Learner *learner, const Json *options, const char *place);

#endif
