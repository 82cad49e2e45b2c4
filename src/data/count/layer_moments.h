/*
 * What a regression needs from the layers of a sample design: the weighted sums of the products of
 * every two terms. Any coefficients then give each layer's total of residual times term.
 *
 * Where each row is its own cluster, the variance needs the squares of those scores, and so the
 * products of every four terms. Layers of squared weights keep these too, while they are few.
 */
#ifndef BAYES_LAYER_MOMENTS_H
#define BAYES_LAYER_MOMENTS_H

#include "data/count/least_squares.h"
#include "data/design/design.h"

/* Products lie in the order of their last term, so a new term only appends some. */
typedef struct LayerMoments
{
	int order; /* 4; 2 without "fourths"; or 0 with no sums, as version 1.0 stored a model */
	int n;	   /* the terms of the LeastSquares, with the ones and the target */
	int n_layers;
	bool has_rows;
	double *shifts;	 /* 0 for a state, so that most of a row's products are 0 */
	double *seconds; /* for each layer */
	double *fourths; /* for each layer of squared weights */
} LayerMoments;

/* How many products of two, and of four, the first n terms have. */
static inline int64
seconds_of(int64 n)
{
	return n * (n + 1) / 2;
}

static inline int64
fourths_of(int64 n)
{
	return n * (n + 1) * (n + 2) * (n + 3) / 24;
}

static inline double *
layer_seconds(const LayerMoments *moments, int layer)
{
	return moments->seconds + layer * seconds_of(moments->n);
}

static inline double *
layer_fourths(const LayerMoments *moments, int layer)
{
	return moments->fourths + layer / 2 * fourths_of(moments->n);
}

static inline int64
all_seconds(const LayerMoments *moments)
{
	return moments->order > 0 ? moments->n_layers * seconds_of(moments->n) : 0;
}

static inline int64
all_fourths(const LayerMoments *moments)
{
	return moments->order == 4 ? (moments->n_layers + 1) / 2 * fourths_of(moments->n) : 0;
}

/* Where the product of some terms lies. It sorts them. */
extern int64 product_place(int *terms, int order);

/* Makes room for the terms and layers that have been gained. */
extern void layer_moments_grow(LeastSquares *squares, const Schema *schema, const Design *design);

/* Counts each complete row in one layer. */
extern void layer_moments_count(const LeastSquares *squares, const Schema *schema,
								const Design *design, const Batch *batch, const int *layers,
								const double *weights);
extern void layer_moments_absorb(const LeastSquares *into, const LeastSquares *from,
								 const Recoding *recoding, double scale);
extern void layer_moments_finish(LeastSquares *finished, const LeastSquares *squares,
								 const Recoding *recoding, double scale);

/* Gives finished squares their stored sums, which it checks. Either array may be empty. */
extern void layer_moments_load(LeastSquares *squares, const Design *design, Numbers seconds,
							   Numbers fourths);

#endif
