/*
 * The inputs of a classifier, as its rows suggest them.
 */
#ifndef BAYES_BINNING_H
#define BAYES_BINNING_H

#include "data/rows/dataset.h"
#include "learn/logit/slot_rows.h"

typedef struct Binning
{
	Slots *slots;
	int *usual;		 /* for each input, its commonest place; -1 for a bag */
	double *weights; /* of the rows that fill each slot */
	double *means;	 /* of the numbers in each slot that is a bin */
} Binning;

extern Binning *binning_create(Dataset *dataset, int target);
extern SlotRows *binning_rows(const Binning *binning, Dataset *dataset, int target);

#endif
