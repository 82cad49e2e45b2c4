/*
 * Questions to a model of sequences.
 *
 * A hidden Markov model is one chain. A mixture has a chain for each class, whose states are the
 * steps themselves, so it needs the recursions only to cross a run of unknown steps.
 */
#ifndef BAYES_INFER_SEQUENCE_H
#define BAYES_INFER_SEQUENCE_H

#include "infer/sequences/trellis.h"
#include "model/kinds/sequence.h"

typedef struct SequenceEngine
{
	SequenceNodes nodes;
	int n_chains;
	Trellis **chains;
	double *log_starts; /* by chain and state */
	double *log_classes;
	double *classes; /* the posterior of each chain */
	double *states;
	double *answer;
} SequenceEngine;

extern SequenceEngine *sequence_engine_create(const Model *model);
extern void sequence_engine_load(SequenceEngine *engine); /* after the parameters change */

/* A sequence's length without the unknown steps at its end, which say nothing about the others. */
extern int informative_length(const Bag *steps);

/* In a mixture: how many steps from "from" reach the next known one, or the last of n. */
extern int stretch_length(const BagItem *steps, int from, int n);

/* In a mixture: runs a class's chain over a stretch, which follows a known step or starts at 0. */
extern double stretch_forward(SequenceEngine *engine, int class, const BagItem *steps, int from,
							  int length, Pass pass);

/* In a mixture: sets "classes". Returns the log likelihood, or that of the likeliest completion. */
extern double weigh_classes(SequenceEngine *engine, const Bag *steps, bool likeliest);

extern double sequence_log_likelihood(SequenceEngine *engine, const Bag *steps);

/*
 * The posterior of a categorical variable after the steps, or NULL if they are impossible. It is
 * valid until the next call.
 */
extern const double *sequence_posterior(SequenceEngine *engine, const Bag *steps, int var);

/* The mean of the next Gaussian step; NaN if the steps are impossible. */
extern double sequence_next_mean(SequenceEngine *engine, const Bag *steps);

#endif
