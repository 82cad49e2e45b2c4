/*
 * Pairs counted without the usual value of each variable, and not yet added to the full grid.
 */
#ifndef BAYES_PAIR_BACKLOG_H
#define BAYES_PAIR_BACKLOG_H

#include "data/pairs/pair_grid.h"

typedef struct PairBacklog PairBacklog;

/* "full" has a slot for every state. Counting, as well as settling, may add to it. */
extern PairBacklog *pair_backlog_create(PairGrid *full);

/* False if the batch is better counted in full. "spare" is how many bytes the backlog may hold. */
extern bool pair_backlog_count(PairBacklog *backlog, const ClassRows *groups, double spare);
extern void pair_backlog_settle(PairBacklog *backlog);

#endif
