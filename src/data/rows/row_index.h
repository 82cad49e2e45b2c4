/*
 * Rows arranged for counting thousands of different families.
 */
#ifndef BAYES_ROW_INDEX_H
#define BAYES_ROW_INDEX_H

#include "data/rows/dataset.h"
#include "data/count/family.h"

typedef struct RowIndex RowIndex;

/* Categorical variables must have no gaps, unless they are never counted. */
extern RowIndex *row_index_create(Dataset *dataset);

/* Quickest for a run of families that differ only in their first parent. */
extern Family *row_index_family(RowIndex *index, int var, const int *parents, int n_parents);

#endif
