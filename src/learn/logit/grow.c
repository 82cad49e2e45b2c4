/*
 * Growing a tree, depth first. A node counts the histograms of its smaller child, and subtracts
 * them from its own to give the larger's.
 */
#include "learn/logit/grow.h"

#include "learn/logit/slot_rows.h"
#include "math/lanes.h"
#include "math/special.h"
#include "math/vector.h"

#define LEAST_CURVATURE 0.1

/* The rows that reach a node, and their sums. */
typedef struct Branch
{
	int node;
	int32 *rows;
	int n;
	double weight;
	double noise;
	double *total; /* of the derivatives */
} Branch;

typedef struct Growth
{
	Grower *grower;
	Forest *forest;
	int64 cells; /* in a histogram of all the features */
} Growth;

Grower *
grower_create(int width, int n_rows, int max_features, int64 max_places)
{
	Grower *grower = new_object(Grower);

	grower->width = width;
	grower->features = new_array(const Feature *, max_features);
	grower->found = new_array(Candidate, 1 << MAX_TREE_DEPTH);
	grower->spare = new_array(int32, n_rows);
	grower->room = new_array(double, 2 * width);
	for (int i = 0; i < MAX_TREE_DEPTH; i++)
		grower->histograms[i] = new_array(double, max_places * 2 * width);
	return grower;
}

/* Two features at a time, so that rows in one bin do not each wait for the one before. */
static pg_attribute_always_inline void
count_rows(const Grower *grower, const Branch *branch, double *histogram, size_t width)
{
	for (int f = 0; f < grower->n_features; f += 2)
	{
		const Feature *one = grower->features[f];
		const Feature *other = f + 1 < grower->n_features ? grower->features[f + 1] : NULL;
		double *second = histogram + (size_t) one->size * 2 * width;

		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < branch->n; i++)
		{
			int32 r = branch->rows[i];
			const double *derivatives = grower->derivatives + r * 2 * width;

			add_scaled(histogram + one->places[r] * 2 * width, derivatives, 1, 2 * width);
			if (other != NULL)
				add_scaled(second + other->places[r] * 2 * width, derivatives, 1, 2 * width);
		}
		histogram = second + (other != NULL ? (size_t) other->size * 2 * width : 0);
	}
}

FOUR_LANES static void
count_histogram(const Growth *growth, const Branch *branch, double *histogram)
{
	set_zero(histogram, growth->cells);
	WITH_CONSTANT_WIDTH(growth->grower->width, count_rows, growth->grower, branch, histogram);
}

static pg_attribute_always_inline void
add_rows(const Grower *grower, Branch *branch, size_t width)
{
	double small[2 * SMALL_WIDTH] = {0};
	double *total = width <= SMALL_WIDTH ? small : branch->total;
	double weight = 0;
	double noise = 0;

	for (int i = 0; i < branch->n; i++)
	{
		int32 r = branch->rows[i];

		weight += grower->weights[r];
		noise += grower->noises[r];
		add_scaled(total, grower->derivatives + r * 2 * width, 1, 2 * width);
	}
	branch->weight = weight;
	branch->noise = noise;
	if (total == small)
		set_equal(branch->total, small, 2 * width);
}

static Branch
branch_of(const Grower *grower, int32 *rows, int n)
{
	Branch branch = {.rows = rows, .n = n, .total = new_array(double, 2 * grower->width)};

	WITH_CONSTANT_WIDTH(grower->width, add_rows, grower, &branch);
	return branch;
}

/* Puts the first child's rows before the second's, each in their old order, and returns how many.
 */
static int
partition(const Grower *grower, const Candidate *candidate, int32 *rows, int n)
{
	const uint8 *places = candidate->feature->places;
	int32 *spare = grower->spare;
	int first = 0;

	for (int i = 0; i < n; i++)
	{
		int32 r = rows[i];

		spare[i - first] = rows[first] = r;
		first += 1 - split_side(&candidate->split, places[r]);
	}
	memcpy(rows + first, spare, (n - first) * sizeof(int32));
	return first;
}

/* The variance of the gradient, over what a calibrated model would give. It falls as the fit
 * tightens. */
static double
dispersion_of(const Branch *branch, int width)
{
	double curvature =
		sum_of(branch->total + width, width) * (width > 1 ? (width - 1.0) / width : 1);

	return branch->noise / (curvature + LEAST_CURVATURE);
}

static Candidate
best_split(const Growth *growth, const Branch *branch, const double *histogram)
{
	const Grower *grower = growth->grower;
	double dispersion = dispersion_of(branch, grower->width);
	Candidate best = {NULL};

	for (int f = 0; f < grower->n_features && branch->n > 1; f++)
	{
		consider_splits(grower, grower->features[f], histogram, branch->total, dispersion, &best);
		histogram += (size_t) grower->features[f]->size * 2 * grower->width;
	}
	return best;
}

static void
make_leaf(const Growth *growth, const Branch *branch)
{
	size_t width = growth->grower->width;
	double *values = node_values(growth->forest, branch->node);

	for (size_t k = 0; k < width; k++)
		values[k] = growth->grower->rate * leaf_value(branch->total, width, k);
}

static void
divide(const Growth *growth, const Branch *parent, const Candidate *candidate, Branch *children)
{
	int first = partition(growth->grower, candidate, parent->rows, parent->n);

	children[0] = branch_of(growth->grower, parent->rows, first);
	children[1] = branch_of(growth->grower, parent->rows + first, parent->n - first);
	children[0].node = forest_add_children(
		growth->forest, parent->node, &candidate->split,
		children[1].weight / fmax(children[0].weight + children[1].weight, 1e-300));
	children[1].node = children[0].node + 1;
}

/* The branch's histogram is the one at "level". Those after it are free. */
static void
grow_branch(Growth *growth, const Branch *branch, const Candidate *chosen, int depth, int level)
{
	Grower *grower = growth->grower;
	Branch children[2];
	int smaller;

	if (chosen->feature == NULL)
	{
		make_leaf(growth, branch);
		pfree(branch->total);
		return;
	}
	grower->found[grower->n_found++] = *chosen;
	divide(growth, branch, chosen, children);
	pfree(branch->total);
	smaller = children[1].n < children[0].n;
	if (depth + 1 < MAX_TREE_DEPTH)
	{
		count_histogram(growth, &children[smaller], grower->histograms[level + 1]);
		add_scaled(grower->histograms[level], grower->histograms[level + 1], -1, growth->cells);
	}
	for (int turn = 0; turn < 2; turn++)
	{
		const Branch *child = &children[smaller ^ turn];
		Candidate next = {NULL};

		if (depth + 1 < MAX_TREE_DEPTH)
			next = best_split(growth, child, grower->histograms[level + 1 - turn]);
		grow_branch(growth, child, &next, depth + 1, level + 1 - turn);
	}
}

double
grow_side(Grower *grower, int32 *rows, int n, Forest *forest)
{
	Growth growth = {grower, forest};
	Branch side = branch_of(grower, rows, n);
	Candidate first;

	for (int f = 0; f < grower->n_features; f++)
		growth.cells += (int64) grower->features[f]->size * 2 * grower->width;
	grower->n_found = 0;
	side.node = forest_add_root(forest);
	count_histogram(&growth, &side, grower->histograms[0]);
	first = best_split(&growth, &side, grower->histograms[0]);
	grow_branch(&growth, &side, &first, 1, 0);
	return side.weight;
}
