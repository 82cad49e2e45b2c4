/*
 * The inside of a star: its tables, with a class in each lane of a vector.
 */
#ifndef BAYES_STAR_LAYOUT_H
#define BAYES_STAR_LAYOUT_H

#include "data/rows/dataset.h"
#include "math/softmax.h"
#include "model/model.h"

/*
 * One categorical variable, or two small ones, which then cost one look-up for each row.
 */
typedef struct Leaf
{
	int n;
	int vars[2];  /* the first runs fastest */
	int sizes[2]; /* the number of states, plus a first place for unknown */
	int width;
	int first; /* its place among the cells of all leaves */

	/* The table of a linked item, which is the first variable, given the second. */
	bool is_link;
	bool is_alone; /* the second has no other link, so a gap in it is summed out here */
} Leaf;

/* Gaussians joined by edges, parents first. Sums are about each class's present means. */
typedef struct Cluster
{
	int d;
	int *vars;
	int width;
	Lanes *params; /* laid out as moments: a constant, the means, the inverse Cholesky factor */
	Lanes *sums;
} Cluster;

/* Arrays of lanes have a part for each block of classes. */
struct Star
{
	const Model *model;
	int centre;
	int style;	/* the variable of a response style, or -1 */
	int styles; /* its states, or 1 */
	int k;		/* the lanes in use: each state of the centre with each style, which runs fastest */
	int blocks;
	int n_leaves;
	Leaf *leaves;
	int n_chained;
	const Leaf **chained; /* the links that are not alone */
	int n_cells;		  /* of all the leaves */
	Lanes *logs;
	Lanes *counts;
	int *cells; /* for each leaf, then each row that the star takes */
	int n_clusters;
	Cluster *clusters;
	Lanes *prior;
	Lanes *row_priors; /* with covariates, for each row of the batch; otherwise NULL */
	Lanes *row_sizes;
	Lanes *sizes;
	Lanes *shares; /* for each block, then each row of the group */
	Lanes (*deviations)[GROUP];
};

static inline double *
lane(Lanes *array, int width, int index, int class)
{
	return (double *) &array[(size_t) (class / LANES) * width + index] + class % LANES;
}

#endif
