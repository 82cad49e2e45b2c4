/*
 * What a latent class model implies for two items, among the rows that answer both.
 */
#ifndef BAYES_IMPLIED_H
#define BAYES_IMPLIED_H

#include "infer/inference.h"
#include "math/special.h"

typedef struct Implied Implied;

/* Two items of the model, and the share of the rows that know both. */
typedef struct ItemPair
{
	int a;
	int b;
	double answered;
} ItemPair;

/* A correlation, and the variance of its estimate from one row. */
typedef struct Correlation
{
	double value;
	double variance;
} Correlation;

extern Implied *implied_create(const Model *model);

/* Whether the variable is a categorical or Gaussian item. */
extern bool implied_covers(const Model *model, int var);

/* For two categorical items, their joint distribution, with b running fastest. */
extern double *implied_table(Implied *implied, ItemPair pair);

/* For a categorical a and a Gaussian b, the moments of b in each state of a. */
extern Mixture *implied_means(Implied *implied, ItemPair pair);

/* For two Gaussians. */
extern Correlation implied_correlation(Implied *implied, ItemPair pair);

#endif
