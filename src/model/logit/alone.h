/*
 * What each answer says about the class when nothing else is known: its observed class shares,
 * shrunk as far as chance could explain them. All of it follows from a logit's counts.
 */
#ifndef BAYES_ALONE_H
#define BAYES_ALONE_H

#include "model/logit/logit.h"

typedef struct Alone Alone;

extern Alone *alone_create(const Logit *logit);

/* The share of each class, none of them zero; and the scores that give those shares. */
extern const double *alone_base_rates(const Alone *alone);
extern const double *alone_base_scores(const Alone *alone);

/* A training row that is left out of the counts, so that it cannot vouch for itself. */
typedef struct LeftOut
{
	int class;
	double weight;
} LeftOut;

/* What a value adds to the base scores. The input must not be a bag. */
extern void alone_scores(const Alone *alone, int input, Value value, LeftOut left_out,
						 double *scores);

#endif
