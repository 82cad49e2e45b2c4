/*
 * Sampling variances under a design, by Taylor linearisation or from replicate weights (Binder
 * 1983; Wolter 2007). Clusters are taken to be drawn with replacement, but for any "fpc".
 */
#ifndef BAYES_VARIANCE_H
#define BAYES_VARIANCE_H

#include "data/count/counter.h"

/*
 * The covariance of n weighted totals, each of a score that every row has. For an estimate, the
 * score is the row's influence on it, whose weighted total is zero.
 */
typedef struct DesignSums DesignSums;

extern DesignSums *design_sums_create(const Design *design, int n);

/* Adds rows that have these scores, and this weight between them in one layer. */
extern void design_sums_add(DesignSums *sums, int layer, double weight, const double *scores);

/* Multiplies the weights of the rows in one replicate. */
extern void design_sums_scale(DesignSums *sums, int layer, double factor);

/* Adds to a layer of squared weights the products of its rows' scores about those just added. */
extern void design_sums_add_spread(DesignSums *sums, int layer, int a, int b, double products);

/*
 * An n by n matrix. "rows" is the sample's size, and "totals" those under the full weights, or NULL
 * if they are zero. It refuses a stratum with one cluster, unless the design centres those.
 */
extern double *design_covariance(const DesignSums *sums, double rows, const double *totals);

/* The whole design's degrees of freedom. */
extern double design_freedom(const Design *design, double rows);

/* Those of an estimate, whose rows have these weights in the layers, "stride" apart. */
extern double estimate_freedom(const Totals *totals, const double *weights, int stride);

/* How well a weighted mean or share is known. */
typedef struct Precision
{
	double variance; /* NaN if the design cannot tell */
	double freedom;	 /* from the clusters and strata that hold some of its rows */
} Precision;

/*
 * "moments" are the weight, mean and sum of squares of the rows that it is a mean of, and "layers"
 * holds the same three for each layer.
 */
extern Precision mean_precision(const Totals *totals, const double *moments, const double *layers);

/*
 * The size of a simple random sample that would give that variance; NaN if none would, as when the
 * rows all agree.
 */
extern double mean_effective_size(const Totals *totals, const double *moments, Precision precision);

/* What that size is multiplied by in an interval, for the few degrees of freedom of few clusters.
 */
extern double freedom_discount(const Design *design, Precision precision, double level);

/*
 * Fills the arguments of mean_precision for one configuration of a family with layers: for the
 * share of a state or item, or else, if "state" is -1, for the mean of a number.
 */
extern void family_mean_moments(const Family *family, int config, int state, double *moments,
								double *layers);

#endif
