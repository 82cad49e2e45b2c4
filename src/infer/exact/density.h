/*
 * Preparing the densities of a whole model.
 */
#ifndef BAYES_DENSITY_H
#define BAYES_DENSITY_H

#include "model/model.h"

/* Prepares the densities of a model that will not change, for all its engines to share. */
extern void model_freeze(Model *model);

#endif
