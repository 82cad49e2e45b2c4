/*
 * What the rows put in each slot, whatever their classes.
 */
#ifndef BAYES_SLOT_TALLY_H
#define BAYES_SLOT_TALLY_H

#include "data/count/counter.h"
#include "data/rows/dataset.h"
#include "model/logit/slots.h"

typedef struct SlotTally
{
	double
		*bases; /* the number of rows, in which a frequency counts and a sampling weight does not */

	/* Of a bin that has rows: its least and its greatest number. */
	double *lows;
	double *highs;
} SlotTally;

extern SlotTally tally_slots(const Slots *slots, Dataset *dataset, Weighting weighting);

/* For rows that come in parts. "rows" says how many each row of the batch stands for. */
extern SlotTally tally_create(const Slots *slots);
extern void tally_batch(SlotTally *tally, const Slots *slots, const Batch *batch,
						const double *rows);
extern void tally_add(SlotTally *tally, int slot, double rows, double low, double high);

#endif
