/*
 * The independences that a model's graph implies. A set of variables is a flag for each.
 */
#ifndef BAYES_SEPARATION_H
#define BAYES_SEPARATION_H

#include "model/model.h"

extern bool *markov_blanket(const Model *model, int var);

/* The variables that are not given, and that an open path joins to one of the sources. */
extern bool *d_connected(const Model *model, const bool *sources, const bool *given);

#endif
