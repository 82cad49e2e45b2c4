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

/* Gives each slot that needs a mask its positive number, unless the slot has a number already. */
extern void number_slot_masks(const LeafMasks *masks, const Slots *slots, int *by_slot);

/* Finds the values of each tree's leaf, from the numbers of the n masks that a row needs. */
extern void find_leaves(const LeafMasks *masks, const int *chosen, int n, const double **leaves);

#endif
