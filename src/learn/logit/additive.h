/*
 * A Bayesian additive logit: its posterior mode, and prior variances chosen by their evidence.
 */
#ifndef BAYES_ADDITIVE_H
#define BAYES_ADDITIVE_H

#include "learn/logit/slot_slices.h"
#include "learn/logit/term.h"
#include "math/lbfgs.h"

/* Adds to zeroed sums, for these effects, over rows wherever they are held. */
typedef void (*SlotPass)(void *rows, const double *effects, SlotSums *sums);

typedef struct Additive
{
	const Slots *slots;
	Term *terms;
	Block *blocks; /* for each term, one for each score */
	double pooled[N_FAMILIES][N_PARTS];

	/* The intercepts, and then each term's coefficients for each score. */
	int64 size;
	double *coefficients;

	/* At those coefficients. */
	double *effects;
	SlotSums sums;
	double objective;
	double *gradient;

	SlotPass pass;
	void *rows;
	SlotSlices *slices; /* of rows in this process, whose workers last for one fit; or NULL */
	Lbfgs lbfgs;
} Additive;

/* The intercept that gives the base rates, from the classes' weights. */
extern double base_score(const double *classes, int width, int score);

/* It starts at the base rates. */
extern Additive *additive_create(const Binning *binning, const Schema *schema,
								 const double *classes);

/* The rows of later calls. */
extern void additive_use(Additive *additive, SlotPass pass, void *rows, SlotSlices *slices);
extern void additive_use_rows(Additive *additive, SlotRows *rows);

extern void additive_learn_variances(Additive *additive);

/* The same in few passes, from what a sample of the rows has given. */
extern void additive_relearn(Additive *additive, double tolerance);

/* Climbs until about "tolerance" of the log posterior is left to gain. */
extern void additive_fit(Additive *additive, int max_passes, double tolerance);

#endif
