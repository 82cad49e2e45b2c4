/*
 * A profile: the sizes of a model's classes in some rows, and those rows' other columns by class.
 */
#ifndef BAYES_PROFILE_H
#define BAYES_PROFILE_H

#include "model/model.h"

extern const OptionSpec profile_options[];

/*
 * The counts' rows begin with their likelihood in each class of "segments", which is used up. NULL,
 * with a warning, if they cannot tell the classes apart.
 */
extern Model *profile_fit(Model *segments, const Counts *counts, const Json *options,
						  Notices *notices);

#endif
