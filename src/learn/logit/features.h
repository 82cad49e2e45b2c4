/*
 * The inputs that trees may split, and where a tree should look first.
 */
#ifndef BAYES_FEATURES_H
#define BAYES_FEATURES_H

#include "learn/logit/binning.h"
#include "learn/logit/grow.h"
#include "math/random.h"

typedef struct Features
{
	int n;
	Feature *items;
	double *chances; /* of being drawn, by the size of their own effects; they sum to one */
	const Binning *binning;
	const double *effects;
} Features;

/* "effects" are the additive model's. */
extern Features *features_create(const Binning *binning, const SlotRows *rows,
								 const double *effects);

/* A random split of one feature, likelier the better it separates that feature's own effects. */
extern Candidate features_draw_root(const Features *features, int index, Random *random);

#endif
