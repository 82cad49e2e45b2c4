/*
 * Pairs of columns under a sample design.
 */
#ifndef BAYES_PAIR_DESIGN_H
#define BAYES_PAIR_DESIGN_H

#include "data/count/counter.h"

/* The child given the class and the parent, with the layers of any design. */
extern Family *pair_family(const Counts *counts, int parent, int child);

/* How much the design widens the variance of a pair's association. */
typedef struct PairEffect
{
	double effect;	/* beside a simple random sample as large as the weight; NaN if unknown */
	double freedom; /* with which that is estimated; infinite unless clusters or replicates */
} PairEffect;

/* The family must come from pair_family. */
extern PairEffect pair_design_effect(const Counts *counts, const Family *family);

#endif
