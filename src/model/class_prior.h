/*
 * Option "class_prior": the shares that the classes have where the model will be used, if those of
 * the training rows differ. A model's meta keeps the option as it was given.
 */
#ifndef BAYES_CLASS_PRIOR_H
#define BAYES_CLASS_PRIOR_H

#include "model/model.h"

extern const OptionSpec class_prior_option[];

/* Records the option, if given. A network must have been estimated, and its target's table is set.
 */
extern void model_set_class_prior(Model *model, const Json *options, Notices *notices);

/*
 * What the recorded option adds to the log probability of each class, given the weight of each in
 * training; NULL if there is none.
 */
extern double *class_prior_shifts(const Model *model, const double *weights);

#endif
