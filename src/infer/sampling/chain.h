/*
 * Approximate draws from the posterior, for networks too wide for exact inference.
 */
#ifndef BAYES_CHAIN_H
#define BAYES_CHAIN_H

#include "infer/exact/engine.h"
#include "infer/sampling/forward.h"

typedef struct Chain
{
	const Model *model;
	const Ancestry *ancestry;
	Density *densities; /* for each node */
	int *n_touching;	/* for each variable, the nodes whose value depends on it */
	int **touching;
	double *weights;

	const Question *question;
	bool *needed;
	Value *row; /* the present draw; variables that do not bear on the question stay unknown */
} Chain;

extern Chain *chain_create(const Model *model);
extern void chain_ask(Chain *chain, const Question *question);

/* Likelihood weighting: a fresh draw that keeps the evidence. Returns its log weight. */
extern double chain_weigh(Chain *chain, Random *random);

/* Gibbs sampling. The start is resampled from weighted draws, and then swept "burn_in" times. */
extern void chain_start(Chain *chain, int burn_in, Random *random);
extern void chain_sweep(Chain *chain, Random *random);
extern void chain_warn_of_zeros(const Chain *chain, Notices *notices);

extern void no_draw_fits(void) __attribute__((noreturn));

#endif
