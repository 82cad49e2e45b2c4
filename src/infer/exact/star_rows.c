/*
 * A star's pass over the rows. They are taken in small groups, whose sums stay in registers and do
 * not wait for each other.
 */
#include "infer/exact/star.h"
#include "infer/exact/star_layout.h"

#include "math/special.h"

#define LEAVES_AT_ONCE ((size_t) 4)

/* Up to GROUP rows of a batch. Places from n on repeat the first row, and count for nothing. */
typedef struct Group
{
	const Batch *batch;
	int n;
	size_t first; /* its place among the rows that the star takes */
	const int *rows;
} Group;

static inline bool
lacks(const Batch *batch, const Value *row, int var)
{
	return var >= batch->n_vars || row[var * batch->stride].code == UNKNOWN;
}

static inline bool
takes_row(const Star *star, const Batch *batch, const Value *row)
{
	const Cluster *last = star->n_clusters > 0 ? &star->clusters[star->n_clusters - 1] : NULL;
	int gaps = 0;

	for (int i = 0; i < star->n_chained; i++)
		if (lacks(batch, row, star->chained[i]->vars[1]) &&
			!lacks(batch, row, star->chained[i]->vars[0]))
			return false;
	for (int i = 0; last != NULL && i < last->d; i++)
		gaps += isnan(row[last->vars[i] * batch->stride].number) != 0;
	return (gaps == 0 || gaps == last->d) && lacks(batch, row, star->centre) &&
		   (star->style < 0 || lacks(batch, row, star->style));
}

/* Fills the deviations from the means. A row that lacks the cluster has none, and "known" 0. */
static pg_attribute_always_inline void
find_deviations(const Cluster *cluster, int d, const Group *group, size_t block,
				Lanes (*deviations)[GROUP], double *known)
{
	for (int i = 0; i < d; i++)
	{
		const Value *column = batch_column(group->batch, cluster->vars[i]);
		Lanes mean = cluster->params[block * cluster->width + 1 + i];

		FOR_GROUP(r)
		{
			double value = column[group->rows[r]].number;

			known[r] = 1;
			deviations[i][r] = value - mean;
			if (unlikely(isnan(value)))
			{
				known[r] = 0;
				deviations[i][r] = (Lanes){0};
			}
		}
	}
}

/* This and count_cluster are also compiled for a constant d of 1, which needs only registers. */
static pg_attribute_always_inline void
score_cluster(const Cluster *cluster, int d, const Group *group, size_t block,
			  Lanes (*deviations)[GROUP], Lanes *sums)
{
	const Lanes *params = cluster->params + block * cluster->width;
	double known[GROUP] = {0};

	find_deviations(cluster, d, group, block, deviations, known);
	FOR_GROUP(r)
		sums[r] += known[r] * params[0];
	params += 1 + d;
	for (int i = 0; i < d; params += ++i)
	{
		Lanes residuals[GROUP];

		FOR_GROUP(r)
			residuals[r] = params[0] * deviations[0][r];
		for (int j = 1; j <= i; j++)
			FOR_GROUP(r)
				residuals[r] += params[j] * deviations[j][r];
		FOR_GROUP(r)
			sums[r] -= residuals[r] * residuals[r];
	}
}

static pg_attribute_always_inline void
score_block(const Star *star, const Group *group, size_t block)
{
	const Lanes *logs = star->logs + block * star->n_cells;
	Lanes *scores = star->shares + block * GROUP;
	Lanes sums[GROUP];
	Lanes single[1][GROUP];

	FOR_GROUP(r)
		sums[r] = star->prior[block];
	if (star->row_priors != NULL)
		FOR_GROUP(r)
			sums[r] += star->row_priors[block * DATASET_BATCH_ROWS + group->rows[r]];
	for (size_t leaf = 0; leaf < star->n_leaves; leaf++)
	{
		const int *cells = star->cells + leaf * DATASET_BATCH_ROWS + group->first;

		FOR_GROUP(r)
			sums[r] += logs[cells[r]];
	}
	for (const Cluster *each = star->clusters; each < star->clusters + star->n_clusters; each++)
		if (each->d == 1)
			score_cluster(each, 1, group, block, single, sums);
		else
			score_cluster(each, each->d, group, block, star->deviations, sums);
	FOR_GROUP(r)
		scores[r] = sums[r];
}

static pg_attribute_always_inline void
count_cluster(const Cluster *cluster, int d, const Group *group, size_t block,
			  Lanes (*deviations)[GROUP], const Lanes *shares)
{
	Lanes *sums = cluster->sums + block * cluster->width;
	Lanes *products = sums + 1 + d;
	double known[GROUP] = {0};
	Lanes sum = {0};

	find_deviations(cluster, d, group, block, deviations, known);
	FOR_GROUP(r)
		sum += known[r] * shares[r];
	sums[0] += sum;
	for (int i = 0; i < d; i++)
	{
		Lanes weighted[GROUP];

		sum = (Lanes){0};
		FOR_GROUP(r)
			sum += weighted[r] = shares[r] * deviations[i][r];
		sums[1 + i] += sum;
		for (int j = 0; j <= i; j++)
		{
			sum = (Lanes){0};
			FOR_GROUP(r)
				sum += weighted[r] * deviations[j][r];
			*products++ += sum;
		}
	}
}

/* Scales one block of the shares to the rows' weights, and counts all but the leaves. */
static pg_attribute_always_inline void
count_block(const Star *star, const Group *group, size_t block, const double *scales)
{
	Lanes *shares = star->shares + block * GROUP;
	Lanes sizes = star->sizes[block];
	Lanes single[1][GROUP];

	FOR_GROUP(r)
		sizes += shares[r] = scales[r] > 0 ? shares[r] * scales[r] : (Lanes){0};
	star->sizes[block] = sizes;
	for (int r = 0; star->row_sizes != NULL && r < group->n; r++)
		star->row_sizes[block * DATASET_BATCH_ROWS + group->rows[r]] = shares[r];
	for (const Cluster *each = star->clusters; each < star->clusters + star->n_clusters; each++)
		if (each->d == 1)
			count_cluster(each, 1, group, block, single, shares);
		else
			count_cluster(each, each->d, group, block, star->deviations, shares);
}

/*
 * Adds a row's shares to its cells in n leaves, a constant. All are looked up before the first
 * store, since a processor may hold a load back until it knows where earlier stores go.
 */
static pg_attribute_always_inline void
count_cells(Lanes *counts, size_t n_cells, const int *cells, size_t n, const Lanes *shares,
			bool two)
{
	Lanes *places[LEAVES_AT_ONCE];

#pragma GCC unroll 4
	for (size_t i = 0; i < n; i++)
		places[i] = counts + cells[i * DATASET_BATCH_ROWS];
#pragma GCC unroll 4
	for (size_t i = 0; i < n; i++)
	{
		places[i][0] += shares[0];
		if (two)
			places[i][n_cells] += shares[1];
	}
}

/*
 * Counts one block, or two. Neighbouring rows often share a cell, and adding to it twice running
 * would stall, so each row goes through all the leaves before the next starts.
 */
static pg_attribute_always_inline void
count_leaves(const Star *star, const Group *group, size_t block, bool two)
{
	size_t n_cells = star->n_cells;
	Lanes *counts = star->counts + block * n_cells;

	for (int r = 0; r < group->n; r++)
	{
		const int *cells = star->cells + group->first + r;
		Lanes shares[] = {star->shares[block * GROUP + r], star->shares[(block + two) * GROUP + r]};
		size_t left = star->n_leaves;

		for (; left >= LEAVES_AT_ONCE; left -= LEAVES_AT_ONCE)
		{
			count_cells(counts, n_cells, cells, LEAVES_AT_ONCE, shares, two);
			cells += LEAVES_AT_ONCE * DATASET_BATCH_ROWS;
		}
		for (size_t i = 0; i < left; i++)
			count_cells(counts, n_cells, cells + i * DATASET_BATCH_ROWS, 1, shares, two);
	}
}

/*
 * The E step for one group; returns its log likelihood. An impossible row is not marked as done.
 * Rows with the first row's weight share one call of log().
 */
WIDEST_LANES static double
expect_group(const Star *star, const Group *group, bool *done)
{
	const double *weights = group->batch->weights;
	double largest[GROUP];
	double totals[GROUP];
	double scales[GROUP] = {0};
	double log_likelihood = 0;
	double product = 1;

	for (int block = 0; block < star->blocks; block++)
		score_block(star, group, block);
	group_exponentiate(star->shares, star->k, largest, totals);
	for (int r = 0; r < group->n; r++)
	{
		double weight = weights[group->rows[r]];
		bool usual = weight == weights[group->rows[0]];

		if (!isfinite(largest[r] + totals[r]))
			continue;
		scales[r] = weight / totals[r];
		product *= usual ? totals[r] : 1;
		log_likelihood += weight * (largest[r] + (usual ? 0 : log(totals[r])));
		done[group->rows[r]] = true;
	}
	for (int block = 0; block < star->blocks; block++)
		count_block(star, group, block, scales);
	for (int block = 0; block + 1 < star->blocks; block += 2)
		count_leaves(star, group, block, true);
	if (star->blocks % 2 != 0)
		count_leaves(star, group, star->blocks - 1, false);
	return log_likelihood + weights[group->rows[0]] * log(product);
}

/* An impossible row is left to the caller. */
WIDEST_LANES static double
group_entropy(const Star *star, const Group *group, bool *done)
{
	double largest[GROUP];
	double totals[GROUP];
	double entropy = 0;

	for (int block = 0; block < star->blocks; block++)
		score_block(star, group, block);
	group_exponentiate(star->shares, star->k, largest, totals);
	for (int r = 0; r < group->n; r++)
	{
		if (!isfinite(largest[r] + totals[r]))
			continue;
		for (int first = 0; first < star->k; first += star->styles)
		{
			double posterior = 0;

			for (int c = first; c < first + star->styles; c++)
				posterior += *lane(star->shares, GROUP, r, c) / totals[r];
			entropy -= group->batch->weights[group->rows[r]] * x_log_y(posterior, posterior);
		}
		done[group->rows[r]] = true;
	}
	return entropy;
}

WIDEST_LANES static void
find_cells(const Leaf *leaf, const Batch *batch, int *restrict cells)
{
	const Value *first = batch_column(batch, leaf->vars[0]);
	const Value *second = batch_column(batch, leaf->vars[1]);
	int start = leaf->first;
	int step = leaf->n == 2 ? leaf->sizes[0] : 0;
	int n = batch->n_rows;

	for (int r = 0; r < n; r++)
		cells[r] = start + first[r].code + 1 + step * (second[r].code + 1);
}

/* Lists the rows that the star takes, and their cells. Returns how many there are. */
static int
take_rows(const Star *star, const Batch *batch, int *rows)
{
	int n = 0;
	int spare;

	for (int r = 0; r < batch->n_rows; r++)
		if (takes_row(star, batch, batch->values + r))
			rows[n++] = r;
	for (spare = n; spare % GROUP != 0; spare++)
		rows[spare] = rows[n - n % GROUP];
	for (size_t leaf = 0; leaf < star->n_leaves; leaf++)
	{
		int *cells = star->cells + leaf * DATASET_BATCH_ROWS;

		find_cells(&star->leaves[leaf], batch, cells);
		for (int i = 0; n < batch->n_rows && i < n; i++)
			cells[i] = cells[rows[i]];
		for (int i = n; i < spare; i++)
			cells[i] = cells[n - n % GROUP];
	}
	return n;
}

static pg_attribute_always_inline double
sum_groups(Star *star, const Batch *batch, bool *done,
		   double (*of_group)(const Star *, const Group *, bool *))
{
	int rows[DATASET_BATCH_ROWS];
	int n = take_rows(star, batch, rows);
	double sum = 0;

	StaticAssertStmt(DATASET_BATCH_ROWS % GROUP == 0, "a batch has room for whole groups");
	memset(done, false, batch->n_rows);
	for (int first = 0; first < n; first += GROUP)
	{
		CHECK_FOR_INTERRUPTS();
		sum += of_group(star, &(Group){batch, Min(n - first, GROUP), first, rows + first}, done);
	}
	return sum;
}

double
star_expect(Star *star, const Batch *batch, bool *done)
{
	return sum_groups(star, batch, done, expect_group);
}

double
star_entropy(Star *star, const Batch *batch, bool *done)
{
	return sum_groups(star, batch, done, group_entropy);
}
