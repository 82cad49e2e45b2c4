/*
 * Predictive mean matching: a row takes the answer of one whose prediction is close to its own.
 */
#ifndef BAYES_DONORS_H
#define BAYES_DONORS_H

#include "math/random.h"

typedef struct Pairing
{
	/* The donors, of which there is at least one, and then the rows to fill. */
	const int32 *rows;
	const double *predictions;
	int n_donors;
	int n;

	const double *weights; /* by row */
} Pairing;

/* Sets sources[row] to a donor, for each row to fill. */
extern void donors_draw(const Pairing *pairing, Random *random, int32 *sources);

#endif
