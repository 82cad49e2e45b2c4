/*
 * Finished counts for every pair of features, within each class if there is a target. Features are
 * the categorical and Gaussian variables other than the target.
 *
 * For each feature in turn, and each earlier feature, one flat array holds the counts of a family:
 * the later given the class and the earlier. A categorical feature paired with an earlier Gaussian
 * is the parent instead.
 */
#ifndef BAYES_PAIRS_H
#define BAYES_PAIRS_H

#include "data/count/family.h"

typedef struct Pairs
{
	const Schema *schema;
	int target; /* or -1 */
	int n_classes;
	int n_features;
	int *features;
	int *positions; /* of each variable among the features, or -1 */
	int64 *offsets;
	int64 n_cells;
	double *counts;
	double *base; /* the same cells unweighted, only the first for moments; NULL without weights */

	/* Under a sample design, the same cells in one layer after another; see pair_layers.c. */
	int n_layers;
	double *layers;
} Pairs;

static inline bool
is_feature(const Schema *schema, int var, int target)
{
	VarKind kind = schema->vars[var]->kind;

	return var != target && (kind == VAR_CATEGORICAL || kind == VAR_GAUSSIAN);
}

/* The place of two features among all pairs, whichever comes first. */
static inline int64
pairs_index(const Pairs *pairs, int a, int b)
{
	int64 later = pairs->positions[Max(a, b)];

	return later * (later - 1) / 2 + pairs->positions[Min(a, b)];
}

/* Where the counts of two features start in the flat array. */
static inline int64
pairs_offset(const Pairs *pairs, int a, int b)
{
	return pairs->offsets[pairs_index(pairs, a, b)];
}

extern Pairs *pairs_shape(const Schema *schema, int target); /* with no counts yet */
extern Family *pair_shape(const Schema *schema, int target, int parent, int child);
extern Family *pair_stored_shape(const Schema *schema, int target, int earlier, int later);
extern Family *pairs_family(const Pairs *pairs, int parent, int child);
extern void pairs_store(Pairs *pairs, const Family *family);
extern Family *pairs_layered_family(const Pairs *pairs, int parent, int child);
extern void pairs_store_layers(Pairs *pairs, const Family *family);
extern double *pairs_information(const Pairs *pairs, Family *const *families, int class);

#endif
