/*
 * Fitting, with the warnings that depend on the learner or on its model. Those that the counts
 * alone decide are in data/schema/mistakes.c.
 */
#ifndef BAYES_CAUTIONS_H
#define BAYES_CAUTIONS_H

#include "learn/learner.h"

/*
 * The learner's model, or NULL if the counts are its result. "is_part" says that the rows are one
 * group or fold of many, in which a column may be constant by design or by chance.
 */
extern Model *fit_with_cautions(const Learner *learner, const Counts *counts, const Json *options,
								bool is_part, Notices *notices);

#endif
