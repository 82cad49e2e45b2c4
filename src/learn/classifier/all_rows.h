/*
 * All the rows of a classifier, however many there are and wherever they lie. Trees need their rows
 * in memory, so the ensemble is fitted to a sample. Its additive part needs only sums, so that is
 * then fitted again to all the rows, with the trees held still.
 */
#ifndef BAYES_ALL_ROWS_H
#define BAYES_ALL_ROWS_H

#include "learn/logit/ensemble.h"
#include "learn/logit/slot_tally.h"

typedef struct AllRows AllRows;

typedef struct Sample
{
	Dataset *dataset;
	double *copies; /* how many rows of the source each row stands for */
	double *rates;	/* the share of each class that it holds; NULL if it holds every row */
} Sample;

extern AllRows *all_rows_open(const Counts *counts);

/* Every row, if there are no more than about "size" distinct ones. */
extern Sample all_rows_sample(AllRows *all, int size, uint64 seed);

/* The sample's rows, with weights that stand for the whole table. */
extern Dataset *sample_enlarged(const Sample *sample, int target);

/*
 * Replaces the effects and the counts, and tallies all the rows. "sample" has the rows that the
 * ensemble was fitted to; the trees become their offsets.
 */
extern SlotTally all_rows_refit(AllRows *all, Ensemble *ensemble, SlotRows *sample);

#endif
