/*
 * Pairs counted without the usual value of each variable, and not yet added to the full grid.
 */
#ifndef BAYES_SPARSE_GRID_H
#define BAYES_SPARSE_GRID_H

#include "data/pairs/pair_grid.h"

typedef struct SparseGrid SparseGrid;

/* "full" has a slot for every state. Counting, as well as settling, may add to it. */
extern SparseGrid *sparse_grid_create(PairGrid *full);

/*
 * False if the batch is better counted in full. "spare" is how many bytes the sparse grid may hold.
 */
extern bool sparse_grid_count(SparseGrid *sparse, const ClassRows *groups, double spare);
extern void sparse_grid_settle(SparseGrid *sparse);

#endif
