/*
 * Finding a row's leaf in every tree without walking any, after QuickScorer (Lucchese and others
 * 2015).
 */
#ifndef BAYES_LEAF_MASKS_H
#define BAYES_LEAF_MASKS_H

#include "model/logit/logit.h"

typedef struct LeafMasks LeafMasks;

/* NULL if walking the trees is likely to be faster, or the masks would take too much memory. */
extern LeafMasks *leaf_masks_create(const Logit *logit);

/* Sets the values of each tree's leaf. Every input that is split must have a place. */
extern void find_leaves(LeafMasks *masks, const uint8 *places, const double **leaves);

#endif
