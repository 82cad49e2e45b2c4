/*
 * A star's pass over the rows. They are taken in small groups, whose sums stay in registers and do
 * not wait for each other.
 */
#include "infer/exact/star.h"
#include "infer/exact/star_layout.h"

#include "math/lanes_exp.h"
#include "math/special.h"

/* A class this far behind in log probability gets nothing, which keeps denormals away. */
#define NEGLIGIBLE (-230.0)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare */
#define FOR_GROUP(r) _Pragma("GCC unroll 8") for (int r = 0; r < GROUP; r++)

/* Up to GROUP rows of a batch. Places from n on repeat the first row, and count for nothing. */
typedef struct Group
{
	const Batch *batch;
	int n;
	size_t rows[GROUP];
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
	Lanes sums[GROUP];
	Lanes single[1][GROUP];

	FOR_GROUP(r)
		sums[r] = star->prior[block];
	for (const Leaf *leaf = star->leaves; leaf < star->leaves + star->n_leaves; leaf++)
	{
		const Lanes *logs = leaf->logs + block * leaf->width;

		FOR_GROUP(r)
			sums[r] += logs[leaf->cells[group->rows[r]]];
	}
	for (const Cluster *each = star->clusters; each < star->clusters + star->n_clusters; each++)
		if (each->d == 1)
			score_cluster(each, 1, group, block, single, sums);
		else
			score_cluster(each, each->d, group, block, star->deviations, sums);
	FOR_GROUP(r)
		star->shares[block * GROUP + r] = sums[r];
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

static pg_attribute_always_inline void
count_block(const Star *star, const Group *group, size_t block, const double *scales)
{
	Lanes shares[GROUP];
	Lanes single[1][GROUP];

	FOR_GROUP(r)
	{
		shares[r] = scales[r] > 0 ? star->shares[block * GROUP + r] * scales[r] : (Lanes){0};
		star->sizes[block] += shares[r];
	}
	for (const Leaf *leaf = star->leaves; leaf < star->leaves + star->n_leaves; leaf++)
	{
		Lanes *counts = leaf->counts + block * leaf->width;
		const int *cells = leaf->cells;

		FOR_GROUP(r)
			counts[cells[group->rows[r]]] += shares[r];
	}
	for (const Cluster *each = star->clusters; each < star->clusters + star->n_clusters; each++)
		if (each->d == 1)
			count_cluster(each, 1, group, block, single, shares);
		else
			count_cluster(each, each->d, group, block, star->deviations, shares);
}

/* Turns each row's scores into probabilities relative to its largest, and sums them. */
static pg_attribute_always_inline void
exponentiate(const Star *star, double *largest, double *totals)
{
	FOR_GROUP(r)
	{
		largest[r] = -INFINITY;
		totals[r] = 0;
	}
	for (int c = 0; c < star->k; c++)
		FOR_GROUP(r)
			largest[r] = Max(largest[r], *lane(star->shares, GROUP, r, c));
	for (int i = 0; i < star->blocks * GROUP; i++)
	{
		star->shares[i] -= largest[i % GROUP];
		lanes_exp(&star->shares[i], NEGLIGIBLE);
	}
	for (int c = 0; c < star->k; c++)
		FOR_GROUP(r)
			totals[r] += *lane(star->shares, GROUP, r, c);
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
	exponentiate(star, largest, totals);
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
	exponentiate(star, largest, totals);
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
find_cells(const Leaf *leaf, const Batch *batch)
{
	const Value *first = batch_column(batch, leaf->vars[0]);
	const Value *second = batch_column(batch, leaf->vars[1]);
	int *restrict cells = leaf->cells;
	int step = leaf->n == 2 ? leaf->sizes[0] : 0;
	int n = batch->n_rows;

	for (int r = 0; r < n; r++)
		cells[r] = first[r].code + 1 + step * (second[r].code + 1);
}

static pg_attribute_always_inline double
sum_groups(Star *star, const Batch *batch, bool *done,
		   double (*of_group)(const Star *, const Group *, bool *))
{
	Group group = {batch};
	double sum = 0;

	for (int i = 0; i < star->n_leaves; i++)
		if (star->leaves[i].n > 0)
			find_cells(&star->leaves[i], batch);
	for (int r = 0; r < batch->n_rows; r++)
	{
		done[r] = false;
		if (takes_row(star, batch, batch->values + r))
			group.rows[group.n++] = r;
		if (group.n < GROUP && (group.n == 0 || r + 1 < batch->n_rows))
			continue;
		CHECK_FOR_INTERRUPTS();
		for (int spare = group.n; spare < GROUP; spare++)
			group.rows[spare] = group.rows[0];
		sum += of_group(star, &group, done);
		group.n = 0;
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
