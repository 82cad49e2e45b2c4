/*
 * Decision trees that add to a logit model's scores what its inputs do together.
 *
 * A tree sees an input as its place: the position of a state, a bin or the gap among the input's
 * slots. Only inputs with at most MAX_BINS slots are split.
 */
#ifndef BAYES_FOREST_H
#define BAYES_FOREST_H

#include "model/logit/slots.h"

/* So a tree has at most 32 leaves. */
#define MAX_TREE_DEPTH 5

/* The place of an input whose value is not given. */
#define NO_PLACE MAX_BINS

/* Sends the places whose bits are set to the second child. */
typedef struct Split
{
	int input; /* -1 in a leaf */
	uint32 places[(MAX_BINS + 1) / 32];
} Split;

typedef struct TreeNode
{
	Split split;
	int children; /* the first; the second follows it */
	double share; /* of the training rows here, those that went to the second */
} TreeNode;

/* A node's values are what its tree adds to the scores of the rows that reach it, on average. */
typedef struct Forest
{
	int width;
	int n_trees;
	int *roots; /* each tree's nodes run from its root to the next */
	int n_nodes;
	TreeNode *nodes;
	double *values;
	int64 capacities[3];
} Forest;

static inline bool
input_can_split(const Input *input)
{
	return (input->kind == INPUT_STATES || input->kind == INPUT_BINS) && input->size <= MAX_BINS;
}

static inline int
split_side(const Split *split, int place)
{
	return (int) (split->places[place / 32] >> (place % 32)) & 1;
}

static inline void
split_send(Split *split, int place)
{
	split->places[place / 32] |= 1U << (place % 32);
}

static inline double *
node_values(const Forest *forest, int node)
{
	return forest->values + (size_t) node * forest->width;
}

extern Forest *forest_create(int width);

/* These add leaves, and return the first. They move the nodes and values. */
extern int forest_add_root(Forest *forest);
extern int forest_add_children(Forest *forest, int parent, const Split *split, double share);

/* Replaces a leaf by a copy of a forest's only tree. */
extern void forest_graft(Forest *forest, int leaf, const Forest *tree);

extern void forest_keep(Forest *forest, int n_trees);

/* Sets the values of the inner nodes from those of the leaves. */
extern void forest_average(Forest *forest);

/* Every input that is split must have a place. */
extern void forest_add_scores(const Forest *forest, const uint8 *places, double *scores);

/*
 * Credits each split's input with the change in value along the row's path (Saabas). "credits" has
 * a score for each input. A split of an input without a place is followed both ways, by its shares.
 * The credits add up to the scores, less the values of the roots.
 */
extern void forest_add_credits(const Forest *forest, const uint8 *places, double *credits);

#endif
