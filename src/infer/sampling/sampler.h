/*
 * Approximate draws from the posterior, for networks too wide for exact inference.
 */
#ifndef BAYES_SAMPLER_H
#define BAYES_SAMPLER_H

#include "infer/exact/engine.h"
#include "infer/sampling/forward.h"

typedef struct Sampler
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
} Sampler;

extern Sampler *sampler_create(const Model *model);
extern void sampler_ask(Sampler *sampler, const Question *question);

/* Likelihood weighting: a fresh draw that keeps the evidence. Returns its log weight. */
extern double sampler_weigh(Sampler *sampler, Random *random);

/* Gibbs sampling. The start is resampled from weighted draws, and then swept "burn_in" times. */
extern void sampler_start(Sampler *sampler, int burn_in, Random *random);
extern void sampler_sweep(Sampler *sampler, Random *random);
extern void sampler_warn_of_zeros(const Sampler *sampler, Notices *notices);

extern void no_draw_fits(void) __attribute__((noreturn));

#endif
