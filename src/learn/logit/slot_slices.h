/*
 * The sums of an additive logit over many rows, which parallel workers share; see base/slices.h.
 */
#ifndef BAYES_SLOT_SLICES_H
#define BAYES_SLOT_SLICES_H

#include "learn/logit/slot_pages.h"

typedef struct SlotSlices SlotSlices;

/* The rows may change only after slot_slices_end. */
extern SlotSlices *slot_slices_of_rows(const SlotRows *rows);
extern SlotSlices *slot_slices_of_pages(SlotPages *pages);

/* Fills zeroed sums for these effects. Any workers then wait for the next pass. */
extern void slot_slices_sum(SlotSlices *slices, const double *effects, SlotSums *sums);

/* Stops the workers, until passes prove long again. The slices may be NULL. */
extern void slot_slices_end(SlotSlices *slices);

#endif
