/*
 * Gaps among Gaussian nodes. Once the categorical parents are fixed, unknown numbers that share
 * nodes are jointly Gaussian, and integrating them out is a small least-squares problem.
 */
#ifndef BAYES_GAUSSIAN_H
#define BAYES_GAUSSIAN_H

#include "infer/exact/engine_layout.h"

extern int64 gaussian_work_size(int n);

/*
 * The row gives the categorical parents. Returns the log density of the group's known numbers. An
 * engine's groups share one work area, so this records in the engine whose solution it holds.
 */
extern double gaussian_solve(Engine *engine, const GaussianGroup *group, const Value *row);

/* The posterior of the unknowns, after gaussian_solve; both last until the next call of it. */
extern const double *gaussian_means(const GaussianGroup *group, Random *draw);
extern double gaussian_variance(const GaussianGroup *group, int place);

extern void gaussian_expect(const GaussianGroup *group, const Value *row, double weight);

#endif
