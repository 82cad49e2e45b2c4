/*
 * Rows arranged for counting thousands of different families.
 */
#ifndef BAYES_SAMPLE_H
#define BAYES_SAMPLE_H

#include "data/rows/dataset.h"
#include "data/count/family.h"

typedef struct Sample Sample;

/* Categorical variables must have no gaps, unless they are never counted. */
extern Sample *sample_create(Dataset *dataset);

/* Quickest for a run of families that differ only in their first parent. */
extern Family *sample_family(Sample *sample, int var, const int *parents, int n_parents);

#endif
