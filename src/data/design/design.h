/*
 * A sample's design, and its layers.
 *
 * The sampling variance of a statistic follows from its totals in a few *layers*: the same rows,
 * counted again under other weights. Every kind of design is held in this one way.
 *
 *   weights      one layer, of the squared weights
 *   strata       for each stratum a layer of its weights, and one of their squares
 *   clusters     a layer for each cluster
 *   replicates   a layer for each column of replicate weights
 */
#ifndef BAYES_DESIGN_H
#define BAYES_DESIGN_H

#include "base/dictionary.h"
#include "base/options.h"

typedef enum DesignKind
{
	DESIGN_WEIGHTS,
	DESIGN_STRATA,
	DESIGN_CLUSTERS,
	DESIGN_REPLICATES,
	N_DESIGN_KINDS
} DesignKind;

#define MAX_REPLICATES 1600

typedef struct Stratum
{
	double size; /* its clusters or, without those, its rows; in the subgroup or not */
	double fpc;	 /* as given: the population's size or a sampling fraction; or 0 */
} Stratum;

typedef struct Design
{
	DesignKind kind;
	bool centres; /* a stratum's only cluster is compared with the mean of all, and not refused */

	/* Without option "strata" there is one stratum, whose name is empty. */
	Dictionary stratum_names;
	int64 stratum_capacity;
	Stratum *strata;

	Dictionary cluster_keys; /* see cluster_key */
	int64 cluster_capacity;
	int *cluster_strata;

	/* The variance is the scale times the replicates' squared differences from the estimate. */
	int n_replicates;
	double scale;
} Design;

/* Where each of one design's layers goes in another. */
typedef struct LayerMap
{
	const Design *to;
	int n;
	int *layers;
} LayerMap;

extern const OptionSpec design_options[];
extern const char *const design_kind_names[N_DESIGN_KINDS];

static inline int
design_layers(const Design *design)
{
	switch (design->kind)
	{
		case DESIGN_STRATA:
			return 2 * design->stratum_names.n;
		case DESIGN_CLUSTERS:
			return design->cluster_keys.n;
		case DESIGN_REPLICATES:
			return design->n_replicates;
		default:
			return 1;
	}
}

static inline bool
layer_is_squared(const Design *design, int layer)
{
	return design->kind == DESIGN_WEIGHTS || (design->kind == DESIGN_STRATA && layer % 2 == 1);
}

/* What a layer is multiplied by when the weights are multiplied by "scale". */
static inline double
layer_scale(const Design *design, int layer, double scale)
{
	return layer_is_squared(design, layer) ? scale * scale : scale;
}

/* Whether options gave more than weights. */
static inline bool
design_is_declared(const Design *design)
{
	return design != NULL && design->kind != DESIGN_WEIGHTS;
}

extern Design *design_create(DesignKind kind);

/* An empty design of the kind that a learner's options give; NULL for a simple random sample. */
extern Design *design_of(const Json *options);

/* Sets options that design_of would turn into an empty design like this one. */
extern void design_describe(const Design *design, Json *options);

/* Whether this is the column of the strata, clusters, fpc or subgroup. */
extern bool design_uses(const Json *options, const char *name);

/* Both add what is new. A cluster adds to its stratum's size. */
extern int design_stratum(Design *design, Span name);
extern int design_cluster(Design *design, Span stratum, Span cluster, StringInfo key);
extern const char *cluster_label(const Design *design, int cluster);
extern void design_set_fpc(Design *design, int stratum, double fpc);

/* Adds another part of the same sample, whose clusters may be ones that are already here. */
extern LayerMap *design_absorb(Design *design, const Design *part);

/* A copy in canonical order is the map's "to". */
extern LayerMap *design_sorted(const Design *design);

#endif
