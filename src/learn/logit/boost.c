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

#include "math/special.h"
#include "math/vector.h"

#define LEARNING_RATE 0.3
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
	const Fold *fold;
	double *scores;
	Random random;
	double *gains; /* of each feature, lately */
	int n_remembered;
	Candidate remembered[MEMORY];
	double remembered_gains[MEMORY];
} Booster;

/* What the boosters share. */
typedef struct Boosting
{
	const Features *features;
	const SlotRows *rows;
	Grower *grower;
	Forest *forest;
	double *derivatives;
	double *noises;
	double *chances;
	int32 *listed; /* the rows that are trained on */
} Boosting;

/* Returns how many rows are trained on. */
static int
differentiate(const Boosting *boosting, const Booster *booster)
{
	const SlotRows *rows = boosting->rows;
	const Fold *fold = booster->fold;
	int width = rows->slots->width;
	int n = 0;

	for (int r = 0; r < rows->n; r++)
	{
		double *own = boosting->derivatives + (size_t) r * 2 * width;

		if (fold->copies[r] == 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		for (int k = 0; k < width; k++)
			own[k] = booster->scores[(size_t) r * width + k];
		row_derivatives(own, width, rows->classes[r], fold->weights[r], own + width);
		boosting->noises[r] = dot(own, own, width) / fold->copies[r];
		boosting->listed[n++] = r;
	}
	return n;
}

/* Returns the root, and sets the grower's features. */
static Candidate
draw_tree(const Boosting *boosting, Booster *booster)
{
	const Features *features = boosting->features;
	double *chances = boosting->chances;
	double gains = sum_of(booster->gains, features->n);
	Random *random = &booster->random;
	Candidate root;

	set_equal(chances, features->chances, features->n);
	if (gains > 0)
		add_scaled(chances, booster->gains, WEIGHT_OF_GAINS / gains, features->n);
	if (booster->n_remembered > 0 && random_uniform(random) < REMEMBERED_ROOTS)
		root = booster->remembered[random_choice(random, booster->remembered_gains,
												 Min(booster->n_remembered, MEMORY))];
	else
		root = features_draw_root(features, random_choice(random, chances, features->n), random);
	for (int i = 0; i < boosting->grower->n_features; i++)
	{
		int f = random_choice(random, chances, features->n);

		boosting->grower->features[i] = &features->items[f];
		chances[f] = 0;
	}
	return root;
}

static void
remember_splits(const Boosting *boosting, Booster *booster)
{
	const Grower *grower = boosting->grower;

	scale_by(booster->gains, FADING, boosting->features->n);
	scale_by(booster->remembered_gains, FADING, MEMORY);
	for (const Candidate *found = grower->found; found < grower->found + grower->n_found; found++)
	{
		booster->gains[found->feature - boosting->features->items] += found->gain;
		booster->remembered[booster->n_remembered % MEMORY] = *found;
		booster->remembered_gains[booster->n_remembered++ % MEMORY] = found->gain;
	}
}

/* Adds the newest tree to the scores of the rows that it was not grown on. */
static void
score_held_rows(const Boosting *boosting, const Booster *booster, const uint8 *const *places)
{
	const Forest *forest = boosting->forest;
	const Fold *fold = booster->fold;

	for (int i = 0; i < fold->n_held; i++)
	{
		size_t r = fold->held[i];
		int at = forest->roots[forest->n_trees - 1];

		if (fold->copies[r] > 0)
			continue;
		for (const TreeNode *node; (node = &forest->nodes[at])->split.input >= 0;)
			at = node->children + split_side(&node->split, places[node->split.input][r]);
		add_scaled(booster->scores + r * forest->width, node_values(forest, at), 1, forest->width);
	}
}

static Boosting
boosting_create(const Features *features, const SlotRows *rows)
{
	int width = rows->slots->width;
	int n_features = Min(features->n, Max(FEWEST_FEATURES, (int) ceil(2.5 * sqrt(features->n))));
	int largest = 0;
	Boosting boosting = {features, rows};

	for (int f = 0; f < features->n; f++)
		largest = Max(largest, features->items[f].size);
	boosting.grower = grower_create(width, rows->n, n_features, (int64) n_features * largest);
	boosting.forest = forest_create(width);
	boosting.grower->derivatives = boosting.derivatives =
		new_array(double, (int64) rows->n * 2 * width);
	boosting.grower->noises = boosting.noises = new_array(double, rows->n);
	boosting.grower->n_features = n_features;
	boosting.grower->rate = LEARNING_RATE;
	boosting.chances = new_array(double, features->n);
	boosting.listed = new_array(int32, rows->n);
	return boosting;
}

/* Returns the log likelihood of the fold's held-out rows. */
static double
boost_once(const Boosting *boosting, Booster *booster, const uint8 *const *places)
{
	int n = differentiate(boosting, booster);
	Candidate root = draw_tree(boosting, booster);

	boosting->grower->weights = booster->fold->weights;
	if (n > 1 &&
		grow_tree(boosting->grower, &root, boosting->listed, n, boosting->forest, booster->scores))
	{
		score_held_rows(boosting, booster, places);
		remember_splits(boosting, booster);
	}
	return fold_log_likelihood(booster->fold, booster->scores, boosting->forest->width);
}

Forest *
boost(const Features *features, const SlotRows *rows, const Folds *folds, double *const *scores,
	  uint64 seed)
{
	Boosting boosting = boosting_create(features, rows);
	Booster *boosters = new_array(Booster, folds->n);
	const uint8 **places = new_array(const uint8 *, rows->slots->n_inputs);
	double best = -INFINITY;
	int best_round = 0;
	int best_trees = 0;

	for (int f = 0; f < features->n; f++)
		places[features->items[f].input] = features->items[f].places;
	for (int f = 0; f < folds->n; f++)
		boosters[f] = (Booster){&folds->folds[f], scores[f], random_stream(seed, f + 1),
								new_array(double, features->n)};
	for (int round = 1; round <= Min(best_round + best_round / 4 + PATIENCE, MAX_ROUNDS); round++)
	{
		double values = (double) boosting.forest->n_nodes * folds->width;
		double log_likelihood = 0;

		if (values > MAX_VALUES)
			break;
		memory_require(values * sizeof(double) +
						   (double) boosting.forest->n_nodes * sizeof(TreeNode),
					   "the classifier's trees", "use fewer classes");
		for (int f = 0; f < folds->n; f++)
			log_likelihood += boost_once(&boosting, &boosters[f], places);
		if (!(log_likelihood > best + 1e-6))
			continue;
		best = log_likelihood;
		best_round = round;
		best_trees = boosting.forest->n_trees;
		for (int f = 0; f < folds->n; f++)
			fold_pick(&folds->folds[f], scores[f], folds->width, folds->folds[f].boosted);
	}
	forest_keep(boosting.forest, best_trees);
	return boosting.forest;
}
