/*
 * The folds of a classifier's own cross-validation, which stops its trees and calibrates its
 * scores.
 */
#ifndef BAYES_HELD_OUT_H
#define BAYES_HELD_OUT_H

#include "learn/logit/cluster_folds.h"
#include "learn/logit/slot_rows.h"

typedef struct Fold
{
	/* For each distinct row, the weight and the number of its copies that are not held out. */
	double *weights;
	double *copies;

	/* The distinct rows of which some copies are held out. */
	int n_held;
	int32 *held;
	int32 *classes;
	double *held_weights;

	/* The scores of those, from the other rows: by the additive model, and after boosting. */
	double *additive;
	double *boosted;
} Fold;

typedef struct Folds
{
	int n;
	int width;
	Fold *folds;
	double design_effect; /* the held-out rows tell as much as this many times fewer would */
} Folds;

/* Scores are "base" + additive * (the additive scores - "base") + boosted * (what boosting
 * changed). */
typedef struct Blend
{
	double additive;
	double boosted;
	double log_likelihood; /* of the held-out rows */
} Blend;

/* "copies" says how many rows of the source each row stands for. "clusters" may be NULL. */
extern Folds *folds_deal(const SlotRows *rows, const double *copies, const ClusterFolds *clusters,
						 uint64 seed);

/* From the scores of all rows: copies those of the held-out ones, or gives their log likelihood. */
extern void fold_pick(const Fold *fold, const double *scores, int width, double *into);
extern double fold_log_likelihood(const Fold *fold, const double *scores, int width);

extern double folds_held_weight(const Folds *folds);

/* blend.c */
extern Blend blend_fit(const Folds *folds, const double *base, bool with_trees);
extern double blend_log_likelihood(const Folds *folds, const double *base, Blend blend);

#endif
