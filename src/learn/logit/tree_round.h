/*
 * A round of boosting, in which each fold grows one tree. Parallel workers share it.
 */
#ifndef BAYES_TREE_ROUND_H
#define BAYES_TREE_ROUND_H

#include "learn/logit/features.h"
#include "learn/logit/held_out.h"

typedef struct FoldTree
{
	/* Set before each round. */
	Split root;
	int *features; /* the numbers of those that it may split */

	/* Set by the round. */
	Forest *grown;	  /* empty if the tree was no better than chance */
	Candidate *found; /* its splits below the root */
	int n_found;
	double log_likelihood; /* of the fold's held-out rows */
} FoldTree;

typedef struct TreeRounds TreeRounds;

/* "scores" and "trees" have an item for each fold. This allocates what the trees point to. */
extern TreeRounds *tree_rounds_create(const Features *features, const SlotRows *rows,
									  const Folds *folds, double *const *scores, FoldTree *trees,
									  int n_features);

/* Grows the trees, and adds each to its fold's scores. Any workers then wait for the next round. */
extern void tree_rounds_grow(TreeRounds *rounds, int rounds_ahead);
extern void tree_rounds_end(TreeRounds *rounds);

#endif
