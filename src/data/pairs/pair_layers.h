/*
 * The counts of every pair in each layer of a sample design, while rows are still arriving.
 */
#ifndef BAYES_PAIR_LAYERS_H
#define BAYES_PAIR_LAYERS_H

#include "data/pairs/pairs.h"

typedef struct PairLayers PairLayers;

extern PairLayers *pair_layers_create(const Schema *schema, int target, const Design *design);
extern double pair_layers_bytes_needed(const PairLayers *tally, int n_layers);
extern void pair_layers_grow(PairLayers *tally, int n_layers);
extern void pair_layers_count(PairLayers *tally, const Batch *batch, const int *layers,
							  const double *weights);
extern void pair_layers_absorb(PairLayers *tally, const Pairs *pairs, const Recoding *recoding,
							   double scale);

/* Adds the layers to pairs that were finished with the same recoding. */
extern void pair_layers_finish(const PairLayers *tally, Pairs *pairs, const Recoding *recoding,
							   double scale);
extern void pair_layers_release(PairLayers *tally); /* it counts nothing from then on */

#endif
