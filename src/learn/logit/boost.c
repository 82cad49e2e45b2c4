/*
 * Each fold grows its own trees, in step with the others, until the held-out rows of all of them
 * stop gaining. The trees that were validated are the ones that are kept, so nothing is fitted
 * twice, and their average has the low variance of bagging.
 *
 * The additive model has taken what each input does alone, so a greedy root would find only noise.
 * A root is therefore drawn at random, and the tree is kept if it gains below that root. Splits
 * that gained are remembered, and drawn as the roots of later trees.
 */
#include "learn/logit/boost.h"

#include "learn/logit/tree_round.h"
#include "math/special.h"
#include "math/vector.h"

#define MAX_ROUNDS 400

/* Boosting also stops when the trees hold this many values, which takes many classes. */
#define MAX_VALUES 4000000

/* Boosting stops this many rounds, and a quarter as many again as it has had, after its best. */
#define PATIENCE 12

/* A tree may use this many features, or 2.5 times the square root of their number if that is more.
 */
#define FEWEST_FEATURES 8

/* How many splits are remembered, how often one is a root, and how much of its gain outlives a
 * tree. */
#define MEMORY 256
#define REMEMBERED_ROOTS 0.6
#define FADING 0.95

/* The weight of recent gains in a feature's chance, beside a weight of one for its own effects. */
#define WEIGHT_OF_GAINS 0.3

typedef struct Booster
{
	Random random;
	double *gains; /* of each feature, lately */
	int n_remembered;
	Candidate remembered[MEMORY];
	double remembered_gains[MEMORY];
} Booster;

/* Sets the root and the features of the booster's next tree. */
static void
draw_tree(const Features *features, Booster *booster, FoldTree *tree, int n_features)
{
	double *chances = copy_array(double, features->chances, features->n);
	double gains = sum_of(booster->gains, features->n);
	Random *random = &booster->random;
	Candidate root;

	if (gains > 0)
		add_scaled(chances, booster->gains, WEIGHT_OF_GAINS / gains, features->n);
	if (booster->n_remembered > 0 && random_uniform(random) < REMEMBERED_ROOTS)
		root = booster->remembered[random_choice(random, booster->remembered_gains,
												 Min(booster->n_remembered, MEMORY))];
	else
		root = features_draw_root(features, random_choice(random, chances, features->n), random);
	tree->root = root.split;
	for (int i = 0; i < n_features; i++)
	{
		tree->features[i] = random_choice(random, chances, features->n);
		chances[tree->features[i]] = 0;
	}
	pfree(chances);
}

static void
remember_splits(const Features *features, Booster *booster, const FoldTree *tree)
{
	scale_by(booster->gains, FADING, features->n);
	scale_by(booster->remembered_gains, FADING, MEMORY);
	for (const Candidate *found = tree->found; found < tree->found + tree->n_found; found++)
	{
		booster->gains[found->feature - features->items] += found->gain;
		booster->remembered[booster->n_remembered % MEMORY] = *found;
		booster->remembered_gains[booster->n_remembered++ % MEMORY] = found->gain;
	}
}

Forest *
boost(const Features *features, const SlotRows *rows, const Folds *folds, double *const *scores,
	  uint64 seed)
{
	int n_features = Min(features->n, Max(FEWEST_FEATURES, (int) ceil(2.5 * sqrt(features->n))));
	FoldTree *trees = new_array(FoldTree, folds->n);
	TreeRounds *rounds = tree_rounds_create(features, rows, folds, scores, trees, n_features);
	Booster *boosters = new_array(Booster, folds->n);
	Forest *forest = forest_create(folds->width);
	double best = -INFINITY;
	int best_trees = 0;
	int last_round = PATIENCE;

	for (int f = 0; f < folds->n; f++)
		boosters[f] = (Booster){random_stream(seed, f + 1), new_array(double, features->n)};
	for (int round = 1; round <= last_round; round++)
	{
		double values = (double) forest->n_nodes * folds->width;
		double log_likelihood = 0;

		if (values > MAX_VALUES)
			break;
		memory_require(values * sizeof(double) + (double) forest->n_nodes * sizeof(TreeNode),
					   "the classifier's trees", "use fewer classes");
		for (int f = 0; f < folds->n; f++)
			draw_tree(features, &boosters[f], &trees[f], n_features);
		tree_rounds_grow(rounds, last_round - round);
		for (int f = 0; f < folds->n; f++)
		{
			log_likelihood += trees[f].log_likelihood;
			if (trees[f].grown->n_trees == 0)
				continue;
			forest_graft(forest, forest_add_root(forest), trees[f].grown);
			remember_splits(features, &boosters[f], &trees[f]);
		}
		if (!(log_likelihood > best + 1e-6))
			continue;
		best = log_likelihood;
		best_trees = forest->n_trees;
		last_round = Min(round + round / 4 + PATIENCE, MAX_ROUNDS);
		for (int f = 0; f < folds->n; f++)
			fold_pick(&folds->folds[f], scores[f], folds->width, folds->folds[f].boosted);
	}
	tree_rounds_end(rounds);
	forest_keep(forest, best_trees);
	return forest;
}
