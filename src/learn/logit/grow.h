/*
 * Growing one tree on the gradient of the log likelihood, from histograms.
 */
#ifndef BAYES_GROW_H
#define BAYES_GROW_H

#include "model/logit/forest.h"

/* An input that trees may split. */
typedef struct Feature
{
	int input;
	int size;
	bool ordered;  /* its places, but for the gap */
	uint8 *places; /* of each row */
} Feature;

typedef struct Candidate
{
	const Feature *feature;
	Split split;
	double gain; /* twice the log likelihood, beyond what chance would give */
} Candidate;

/* A row's derivatives, and a histogram's bin, hold the gradient by each score and then the
 * curvature. */
typedef struct Grower
{
	int width;
	const double *weights;
	const double *derivatives; /* of each row */
	const double *noises;	   /* each row's squared gradient, over its copies */

	const Feature **features; /* those that this tree may use */
	int n_features;
	double rate; /* the share of its best value that a leaf takes */

	/* The splits that were made on the latest side. */
	Candidate *found;
	int n_found;

	/* Work areas. */
	double *histograms[MAX_TREE_DEPTH];
	int32 *spare;
	double *room;
} Grower;

/* A tree's features have at most "max_places" in all. */
extern Grower *grower_create(int width, int n_rows, int max_features, int64 max_places);

/*
 * Grows what lies on one side of a root, and adds it to the forest as a tree. It reorders that
 * side's rows, and returns their weight.
 */
extern double grow_side(Grower *grower, int32 *rows, int n, Forest *forest);

/* split.c */
extern double leaf_value(const double *sums, int width, int k);
extern double sums_gain(const double *sums, int width);
extern void consider_splits(const Grower *grower, const Feature *feature, const double *histogram,
							const double *total, double dispersion, Candidate *best);

#endif
