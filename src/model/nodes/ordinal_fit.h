/*
 * Adjacent-category logits over the points of a rating scale.
 *
 * The log probability of a point is, up to a constant, its intercept plus a term for each parent:
 * the slope of the parent's state times the point's score.
 */
#ifndef BAYES_ORDINAL_FIT_H
#define BAYES_ORDINAL_FIT_H

#include "data/count/family.h"

typedef struct Ordinal
{
	const double *positions; /* of each state on the scale; NaN for one that is off it */
	int n_points;
	int *points;	/* the states on the scale */
	double *scores; /* for each parent, those of the points: their positions, from -1 to 1 */

	/* The intercepts, then each parent's slopes. A parent with one state has none. */
	int n_coefficients;
	int *first_slopes; /* for each parent, its place among them; or -1 */

	/* The node's table when the coefficients were last set. They spare a fit most of its work. */
	double *coefficients;
	double *table;
} Ordinal;

/* These pass "shares" and "counts" as a line for each configuration, with a number for each point.
 */
extern void ordinal_shares(const Ordinal *ordinal, const Family *family, double *shares);

/* Sets the coefficients to those of greatest likelihood, and fills the shares. */
extern void ordinal_fit(Ordinal *ordinal, const Family *family, const double *counts,
						double *shares);

/* The log likelihood's gradient in the coefficients. */
extern void ordinal_slopes(const Ordinal *ordinal, const Family *family, const double *counts,
						   const double *shares, double *gradient);

/* The upper triangle of minus its Hessian. */
extern void ordinal_curvature(const Ordinal *ordinal, const Family *family, const double *counts,
							  const double *shares, double *matrix);

#endif
