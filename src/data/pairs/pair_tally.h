/*
 * Counts for every pair of features, while rows, states and variables are still arriving.
 */
#ifndef BAYES_PAIR_TALLY_H
#define BAYES_PAIR_TALLY_H

#include "data/pairs/pairs.h"

typedef struct PairTally PairTally;

extern PairTally *pair_tally_create(const Schema *schema, int target, bool weighted);
extern double pair_tally_bytes_needed(const PairTally *tally);
extern void pair_tally_grow(PairTally *tally);
extern void pair_tally_count(PairTally *tally, const Batch *batch);
extern void pair_tally_absorb(PairTally *tally, const Pairs *pairs, const Recoding *recoding,
							  double scale);
extern Pairs *pair_tally_finish(PairTally *tally, const Recoding *recoding, double scale);
extern void pair_tally_release(PairTally *tally); /* it must not be used again */

#endif
