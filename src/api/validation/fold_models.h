/*
 * For each fold of a cross-validation, the model of all the other folds.
 */
#ifndef BAYES_FOLD_MODELS_H
#define BAYES_FOLD_MODELS_H

#include "api/training/training.h"

/*
 * Returns a bayes.model[]. "parts" are the folds' own counts, from counter_partial, and take about
 * so many bytes besides their rows.
 */
extern Datum fold_models(const Learner *learner, const Json *options, Counts **parts, int n_folds,
						 double bytes);

#endif
