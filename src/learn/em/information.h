/*
 * The covariance of the parameters that EM has fitted: the inverse of the observed information or,
 * under a sample design, the sandwich of that and the rows' scores.
 *
 * It knows a parameter only by its node's "to_coordinates", "from_coordinates" and "gradient". So a
 * new kind of node that has those, and counts its rows in the E step, needs no code here.
 */
#ifndef BAYES_INFORMATION_H
#define BAYES_INFORMATION_H

#include "learn/em/axes.h"
#include "learn/em/em_task.h"

typedef struct Information Information;

/* The nodes have their fitted parameters and expected counts, and are left with them. */
extern Information *information_create(EmTask *task, const Counts *counts);

/*
 * Prepares for information_solve, unless that would take more than this much work, in the units of
 * the task's "pass_work".
 */
extern bool information_plan(Information *information, double most_work);

/* Returns the design's degrees of freedom, or infinity without a design. */
extern double information_solve(Information *information);

/* Fills some numbers from the model's present parameters. */
typedef void (*Estimator)(const Model *model, double *estimates);

/*
 * The covariance of any n smooth functions of the parameters, by the delta method. A task that has
 * a "turn" must have been turned to its table.
 */
typedef struct Spread Spread;

extern Spread *information_spread(Information *information, Estimator estimator, int64 n);

/* Under a design, the covariance of the totals of the task's "score_shares". */
extern const double *information_of_shares(const Information *information);

/*
 * Adds the n by n covariance that the mix of covariates gives the shares, which are the estimates
 * from "first" on. Under a design that mix also varies with the parameters, which is allowed for.
 */
extern void spread_widen(Spread *spread, int64 first, int n, const double *covariance);

/* NaN if the data do not identify one of the two. */
extern double spread_covariance(const Spread *spread, int64 a, int64 b);

#endif
