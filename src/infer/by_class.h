/*
 * The items of latent classes given the class alone, whatever else they depend on.
 */
#ifndef BAYES_BY_CLASS_H
#define BAYES_BY_CLASS_H

#include "model/model.h"

/*
 * This describes the classes, but must not score a row, since it omits what links the row's
 * answers. It shares the nodes that it does not change, and is the model itself if it changes none.
 * A new node's meta is what the old one's holds under BY_CLASS.
 */
extern const Model *model_by_class(const Model *model);

#endif
