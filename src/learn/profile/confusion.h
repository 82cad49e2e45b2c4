/*
 * How the classes overlap in some rows.
 *
 * Let q be a row's probabilities of the classes, given its items. If a column depends on the items
 * only through the class, its expectation is q'm, where m holds its means in the classes. So m is
 * the regression of the column on q. That is the correction of Bolck, Croon and Hagenaars (2004),
 * with each row shared among the classes in proportion to q.
 */
#ifndef BAYES_CONFUSION_H
#define BAYES_CONFUSION_H

#include "base/base.h"

/* The work for each row is the cube of this. */
#define MAX_PROFILED_CLASSES 50

typedef struct Confusion
{
	int k;
	double *sizes;	 /* the weighted sum of q */
	double *squares; /* that of q q' */
	double *cubes;	 /* that of the products of three */

	/* Set by confusion_finish. */
	double *inverse; /* of the squares */

	/*
	 * If the share of class j that q assumes is too high by a small fraction d, the mean found for
	 * class a is too low by d times the sum over l of tilts[a][j][l] m[l].
	 */
	double *tilts;
} Confusion;

extern Confusion *confusion_create(int k);
extern void confusion_add(Confusion *confusion, const double *q, double weight);

/*
 * Every class gets "ridge" more weight of its own, so that one without rows does no harm. False if
 * the rows cannot tell the others apart.
 */
extern bool confusion_finish(Confusion *confusion, double ridge);

/* The sum of the variances of the classes' shares, in a simple random sample of one such row. */
extern double confusion_share_variance(const Confusion *confusion);

/* Multiplies k numbers by the inverse. */
extern void confusion_solve(const Confusion *confusion, const double *sums, double *into);

/* Bayes's rule; it returns the total before scaling. */
extern double class_probabilities(const double *likelihoods, const double *shares, int k,
								  double *q);

#endif
