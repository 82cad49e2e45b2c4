/*
 * Folds that keep each cluster of a sample design whole.
 */
#ifndef BAYES_CLUSTER_FOLDS_H
#define BAYES_CLUSTER_FOLDS_H

#include "data/count/counter.h"
#include "data/rows/dataset.h"

#define N_FOLDS 5

typedef struct ClusterFolds
{
	int n;			 /* N_FOLDS, unless the clusters are fewer */
	int *of_cluster; /* its fold; NULL if the clusters were inferred from replicate weights */

	/*
	 * Equal rows can come from several clusters, so each has a share of its weight in each fold.
	 * All are 0 if its cluster is not known.
	 */
	double *shares;

	struct Matching *matching; /* finds a row in the sample */
} ClusterFolds;

/* "sample" holds some or all of the counted rows. NULL unless those lie in several clusters. */
extern ClusterFolds *cluster_folds_deal(const Counts *counts, Dataset *sample, uint64 seed);

/* The fold of a row, whose layer matters only if the clusters were named; -1 if it is not known. */
extern int cluster_fold_of(const ClusterFolds *folds, int layer, const Value *row);

#endif
