/*
 * A tree's root is drawn beforehand, so its two sides share no row, and each is a job. Every
 * process keeps its own copy of the scores, and adds all the trees of a round to it before the
 * next.
 */
#include "learn/logit/tree_round.h"

#include "base/workers.h"
#include "math/special.h"
#include "math/vector.h"

#define LEARNING_RATE 0.3

/* Rows go down a tree together, a level at a time, so that no row waits for its own last step. */
#define ROWS_TOGETHER 512
#define MAX_NODES (2 << MAX_TREE_DEPTH)

/* What a job finds. */
typedef struct Side
{
	Forest tree;
	Candidate *found;
	int n_found;
	double weight;
	double log_likelihood; /* of its held-out rows, if the tree is kept */
} Side;

struct TreeRounds
{
	Work work;
	Features features; /* a worker has only the items */
	int n_inputs;
	int n_rows;
	const int32 *classes;
	Folds folds;
	double **scores;
	FoldTree *trees;
	int n_features; /* of a tree */
	int n_rounds;	/* whose trees are in the scores */

	int *first_sides; /* of each fold. The heavier goes first, so that the lighter can catch up. */
	Side *sides;	  /* two for each fold; only in the leader */

	const Feature **of_input;
	Grower *grower;
	double *derivatives;
	double *noises;
	int32 *listed;
};

/* A leaf's split sends no place to the second child, so the leaf can be its own first. */
typedef struct Step
{
	const uint8 *places;
	const Split *split;
	int children;
} Step;

static pg_attribute_always_inline void
add_leaves(const Forest *tree, const uint8 *leaves, int n, double *scores, size_t width)
{
	for (int i = 0; i < n; i++)
		add_scaled(scores + i * width, tree->values + leaves[i] * width, 1, width);
}

/* Adds a tree to the scores of the first n rows or, if they are listed, to scores in that order. */
static void
add_tree(const TreeRounds *rounds, const Forest *tree, const int32 *listed, int n, double *scores)
{
	Step steps[MAX_NODES];
	int depths[MAX_NODES] = {0};
	int depth = 0;

	for (int i = 0; i < tree->n_nodes; i++)
	{
		const TreeNode *node = &tree->nodes[i];

		steps[i] = (Step){rounds->features.items[0].places, &node->split, i};
		if (node->split.input < 0)
			continue;
		steps[i].places = rounds->of_input[node->split.input]->places;
		steps[i].children = node->children;
		depths[node->children] = depths[node->children + 1] = depths[i] + 1;
		depth = Max(depth, depths[i] + 1);
	}
	for (int first = 0; first < n && tree->n_nodes > 0; first += ROWS_TOGETHER)
	{
		int together = Min(n - first, ROWS_TOGETHER);
		uint8 at[ROWS_TOGETHER] = {0};

		CHECK_FOR_INTERRUPTS();
		for (int level = 0; level < depth; level++)
			for (int i = 0; i < together; i++)
			{
				const Step *step = &steps[at[i]];
				int r = listed != NULL ? listed[first + i] : first + i;

				at[i] = (uint8) (step->children + split_side(step->split, step->places[r]));
			}
		WITH_CONSTANT_WIDTH(tree->width, add_leaves, tree, at, together,
							scores + (size_t) first * tree->width);
	}
}

static void
add_trees(TreeRounds *rounds)
{
	for (int f = 0; f < rounds->folds.n; f++)
		add_tree(rounds, rounds->trees[f].grown, NULL, rounds->n_rows, rounds->scores[f]);
	rounds->n_rounds++;
}

/* Lists the rows of a side that the fold trains on, and returns how many. */
static int
list_rows(const TreeRounds *rounds, int f, int side)
{
	const Split *root = &rounds->trees[f].root;
	const uint8 *places = rounds->of_input[root->input]->places;
	const double *copies = rounds->folds.folds[f].copies;
	int n = 0;

	for (int r = 0; r < rounds->n_rows; r++)
	{
		rounds->listed[n] = r;
		n += (copies[r] != 0) & (split_side(root, places[r]) == side);
	}
	return n;
}

static pg_attribute_always_inline void
differentiate(const TreeRounds *rounds, int f, int n, int width)
{
	const Fold *fold = &rounds->folds.folds[f];

	for (int i = 0; i < n; i++)
	{
		size_t r = rounds->listed[i];
		double *own = rounds->derivatives + r * 2 * width;

		CHECK_FOR_INTERRUPTS();
		for (int k = 0; k < width; k++)
			own[k] = rounds->scores[f][r * width + k];
		row_derivatives(own, width, rounds->classes[r], fold->weights[r], own + width);
		rounds->noises[r] = dot(own, own, width) / fold->copies[r];
	}
}

static double
held_log_likelihood(const TreeRounds *rounds, int f, int side, const Forest *tree)
{
	const Fold *fold = &rounds->folds.folds[f];
	const Split *root = &rounds->trees[f].root;
	const uint8 *places = rounds->of_input[root->input]->places;
	double *weights = new_array(double, fold->n_held);
	double *scores = rounds->derivatives; /* they have served */
	size_t width = tree->width;
	double sum = 0;
	int n = 0;

	for (int i = 0; i < fold->n_held; i++)
	{
		rounds->listed[n] = fold->held[i];
		weights[n] = fold->held_weights[i];
		n += split_side(root, places[fold->held[i]]) == side;
	}
	for (int i = 0; i < n; i++)
		for (size_t k = 0; k < width; k++)
			scores[i * width + k] = rounds->scores[f][rounds->listed[i] * width + k];
	add_tree(rounds, tree, rounds->listed, n, scores);
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		sum += weights[i] * scores_to_probabilities(scores + i * width, tree->width,
													rounds->classes[rounds->listed[i]]);
	}
	return sum;
}

/* The tree that is read has no roots, and cannot grow. */
static void
parcel_tree(Parcel *parcel, Forest *tree)
{
	parcel_value(parcel, tree->width);
	parcel_value(parcel, tree->n_nodes);
	parcel_array(parcel, tree->nodes, tree->n_nodes);
	parcel_array(parcel, tree->values, (int64) tree->n_nodes * tree->width);
}

/* The reader must point the candidates at its own features. */
static void
parcel_side(Parcel *parcel, Side *side)
{
	parcel_tree(parcel, &side->tree);
	parcel_value(parcel, side->n_found);
	parcel_array(parcel, side->found, side->n_found);
	parcel_value(parcel, side->weight);
	parcel_value(parcel, side->log_likelihood);
}

static int
fold_of_job(const TreeRounds *rounds, int job)
{
	return job % rounds->folds.n;
}

static int
side_of_job(const TreeRounds *rounds, int job)
{
	return rounds->first_sides[fold_of_job(rounds, job)] ^ (job / rounds->folds.n);
}

static void
run_side(Work *work, int job, Parcel *result)
{
	const TreeRounds *rounds = (TreeRounds *) work;
	int f = fold_of_job(rounds, job);
	int n = list_rows(rounds, f, side_of_job(rounds, job));
	Grower *grower = rounds->grower;
	Side side = {{rounds->folds.width}, grower->found};

	WITH_CONSTANT_WIDTH(rounds->folds.width, differentiate, rounds, f, n);
	grower->weights = rounds->folds.folds[f].weights;
	for (int i = 0; i < rounds->n_features; i++)
		grower->features[i] = &rounds->features.items[rounds->trees[f].features[i]];
	side.weight = grow_side(grower, rounds->listed, n, &side.tree);
	side.n_found = grower->n_found;
	side.log_likelihood = held_log_likelihood(rounds, f, side_of_job(rounds, job), &side.tree);
	parcel_side(result, &side);
}

static bool
collect_side(Work *work, int job, Parcel *result)
{
	const TreeRounds *rounds = (TreeRounds *) work;
	Side *side = &rounds->sides[2 * fold_of_job(rounds, job) + side_of_job(rounds, job)];

	parcel_side(result, side);
	for (int i = 0; i < side->n_found; i++)
		side->found[i].feature = rounds->of_input[side->found[i].split.input];
	return true;
}

/* A worker that has just started already has the last round's trees in its scores. */
static void
parcel_round(Work *work, Parcel *request)
{
	TreeRounds *rounds = (TreeRounds *) work;
	int n_rounds = rounds->n_rounds;

	parcel_value(request, n_rounds);
	parcel_array(request, rounds->first_sides, rounds->folds.n);
	for (FoldTree *tree = rounds->trees; tree < rounds->trees + rounds->folds.n; tree++)
	{
		parcel_value(request, tree->root);
		parcel_bytes(request, tree->features, rounds->n_features * sizeof(int));
		parcel_tree(request, tree->grown);
	}
	if (rounds->n_rounds < n_rounds)
		add_trees(rounds);
}

static void
parcel_rounds(Work *work, Parcel *state)
{
	TreeRounds *rounds = (TreeRounds *) work;
	Features *features = &rounds->features;
	Folds *folds = &rounds->folds;

	parcel_value(state, rounds->n_inputs);
	parcel_value(state, rounds->n_rows);
	parcel_value(state, rounds->n_features);
	parcel_value(state, rounds->n_rounds);
	parcel_array(state, rounds->classes, rounds->n_rows);
	parcel_value(state, features->n);
	parcel_array(state, features->items, features->n);
	for (int i = 0; i < features->n; i++)
		parcel_array(state, features->items[i].places, rounds->n_rows);
	parcel_value(state, folds->n);
	parcel_value(state, folds->width);
	if (state->is_read)
	{
		folds->folds = new_array(Fold, folds->n);
		rounds->scores = new_array(double *, folds->n);
	}
	for (int f = 0; f < folds->n; f++)
	{
		Fold *fold = &folds->folds[f];

		parcel_array(state, fold->weights, rounds->n_rows);
		parcel_array(state, fold->copies, rounds->n_rows);
		parcel_value(state, fold->n_held);
		parcel_array(state, fold->held, fold->n_held);
		parcel_array(state, fold->held_weights, fold->n_held);
		parcel_array(state, rounds->scores[f], (int64) rounds->n_rows * folds->width);
	}
}

/* Allocates what each process needs for itself. Returns about how many bytes a worker holds. */
static double
make_room(TreeRounds *rounds)
{
	const Features *features = &rounds->features;
	int width = rounds->folds.width;
	int64 places = 0;

	rounds->of_input = new_array(const Feature *, rounds->n_inputs);
	for (int i = 0; i < features->n; i++)
	{
		rounds->of_input[features->items[i].input] = &features->items[i];
		places = Max(places, (int64) rounds->n_features * features->items[i].size);
	}
	for (int f = 0; f < rounds->folds.n; f++)
		rounds->trees[f] = (FoldTree){.features = new_array(int, rounds->n_features),
									  .grown = forest_create(width),
									  .found = new_array(Candidate, MAX_NODES / 2)};
	rounds->grower = grower_create(width, rounds->n_rows, rounds->n_features, places);
	rounds->grower->derivatives = rounds->derivatives =
		new_array(double, (int64) rounds->n_rows * 2 * width);
	rounds->grower->noises = rounds->noises = new_array(double, rounds->n_rows);
	rounds->grower->n_features = rounds->n_features;
	rounds->grower->rate = LEARNING_RATE;
	rounds->listed = new_array(int32, rounds->n_rows);
	return (double) rounds->n_rows * features->n +
		   sizeof(double) * (rounds->n_rows * (2.0 * width + 3 + rounds->folds.n * (width + 3.0)) +
							 2.0 * MAX_TREE_DEPTH * (double) places * width);
}

WORK_UNPACKER(bayes_unpack_tree_rounds)
{
	TreeRounds *rounds = new_object(TreeRounds);

	rounds->work = (Work){.run = run_side, .request = parcel_round};
	parcel_rounds(&rounds->work, state);
	rounds->trees = new_array(FoldTree, rounds->folds.n);
	make_room(rounds);
	return &rounds->work;
}

TreeRounds *
tree_rounds_create(const Features *features, const SlotRows *rows, const Folds *folds,
				   double *const *scores, FoldTree *trees, int n_features)
{
	TreeRounds *rounds = new_object(TreeRounds);

	*rounds = (TreeRounds){
		.work = {"bayes_unpack_tree_rounds", parcel_rounds, run_side, collect_side, parcel_round},
		.features = *features,
		.n_inputs = rows->slots->n_inputs,
		.n_rows = rows->n,
		.classes = rows->classes,
		.folds = *folds,
		.scores = copy_array(double *, scores, folds->n),
		.trees = trees,
		.n_features = n_features,
		.first_sides = new_array(int, folds->n),
		.sides = new_array(Side, 2 * (int64) folds->n)};
	rounds->work.bytes = make_room(rounds);
	for (int f = 0; f < folds->n; f++)
		trees[f].log_likelihood = fold_log_likelihood(&folds->folds[f], scores[f], folds->width);
	return rounds;
}

static int
heavier_side(const Binning *binning, const Split *root)
{
	const Input *input = &binning->slots->inputs[root->input];
	double weights[2] = {0};

	for (int place = 0; place < input->size; place++)
		weights[split_side(root, place)] += binning->weights[input->first + place];
	return weights[1] > weights[0];
}

static void
join_sides(FoldTree *tree, const Side *sides)
{
	int children;

	forest_keep(tree->grown, 0);
	tree->n_found = 0;
	if (sides[0].n_found + sides[1].n_found == 0)
		return;
	children =
		forest_add_children(tree->grown, forest_add_root(tree->grown), &tree->root,
							sides[1].weight / fmax(sides[0].weight + sides[1].weight, 1e-300));
	for (int s = 1; s >= 0; s--)
	{
		forest_graft(tree->grown, children + s, &sides[s].tree);
		for (int i = 0; i < sides[s].n_found; i++)
			tree->found[tree->n_found++] = sides[s].found[i];
	}
	tree->log_likelihood = sides[0].log_likelihood + sides[1].log_likelihood;
}

void
tree_rounds_grow(TreeRounds *rounds, int rounds_ahead)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int f = 0; f < rounds->folds.n; f++)
		rounds->first_sides[f] = heavier_side(rounds->features.binning, &rounds->trees[f].root);
	rounds->work.rounds_ahead = rounds_ahead;
	work_run(&rounds->work, 2 * rounds->folds.n);
	MemoryContextSwitchTo(caller);
	for (size_t f = 0; f < (size_t) rounds->folds.n; f++)
		join_sides(&rounds->trees[f], rounds->sides + 2 * f);
	MemoryContextDelete(scratch);
	add_trees(rounds);
}

void
tree_rounds_end(TreeRounds *rounds)
{
	work_end(&rounds->work);
}
