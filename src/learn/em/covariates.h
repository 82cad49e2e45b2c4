/*
 * Option "covariates" of latent_class: columns that predict the class, and are not items.
 */
#ifndef BAYES_COVARIATES_H
#define BAYES_COVARIATES_H

#include "learn/em/em.h"

extern const OptionSpec covariates_option[];

extern void covariates_check_options(const Json *options);

/* If variable v is a covariate, adds its node and returns true. */
extern bool covariate_add(Model *model, int v, const Counts *counts, const Json *options);

/*
 * In order: before network_em_run; after number_classes, whose result "places" is; and last. They
 * do nothing without covariates.
 */
extern void covariates_begin(NetworkEm *em, Notices *notices);
extern void covariates_renumber(NetworkEm *em, const int *places);
extern void covariates_finish(NetworkEm *em);

#endif
