/*
 * What EM sends to shards for each pass.
 */
#ifndef BAYES_EM_SHARDS_H
#define BAYES_EM_SHARDS_H

#include "model/model.h"

/* A copy without counts. Fills the object that bayes.expected_counts takes as option "offsets". */
extern Model *model_for_shards(const Model *model, Json *offsets);

#endif
