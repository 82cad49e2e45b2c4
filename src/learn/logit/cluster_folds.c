/*
 * A sample's rows do not know their clusters, so the rows of the clusters find them by a hash.
 */
#include "learn/logit/cluster_folds.h"

#include "common/hashfn.h"
#include "lib/qunique.h"
#include "math/random.h"
#include "math/special.h"
#include "math/vector.h"

/* A replicate weighs a row down if it leaves it less than this share of its weight. */
#define WEIGHED_DOWN 0.77

typedef struct Keyed
{
	uint64 key;
	int index;
} Keyed;

typedef struct Matching
{
	const Schema *schema;
	StringInfo packed;
	Keyed *rows; /* of the sample, in order of their hashes */
	int n_rows;

	/* For each of those, its weight in some columns: a layer's is listed, or counted from "first".
	 */
	double *table;
	int width;
	const int *columns;
	int first;
} Matching;

static int
compare_keys(const void *a, const void *b)
{
	uint64 x = ((const Keyed *) a)->key;
	uint64 y = ((const Keyed *) b)->key;

	return (x > y) - (x < y);
}

static void
mark_cluster(void *argument, int layer, Value *row, double weight)
{
	((bool *) argument)[layer] = true;
}

/* The clusters that have rows are shuffled within their strata, and dealt round the folds. */
static int
deal_clusters(const Counts *counts, uint64 seed, int *of_cluster)
{
	const Design *design = counts->totals.design;
	bool *has_rows = new_array(bool, design_layers(design));
	Keyed *order = new_array(Keyed, design_layers(design));
	Random random = random_stream(seed, 0);
	int n = 0;

	layer_rows_visit(counts->layer_rows, mark_cluster, has_rows);
	for (int c = 0; c < design_layers(design); c++)
		if (has_rows[c])
			order[n++] = (Keyed){((uint64) design->cluster_strata[c] << 32) +
									 (uint32) (random_uniform(&random) * 0x1p32),
								 c};
	qsort(order, n, sizeof(Keyed), compare_keys);
	for (int i = 0; i < n; i++)
		of_cluster[order[i].index] = i % N_FOLDS;
	return Min(n, N_FOLDS);
}

static uint64
hash_of(const Matching *matching, const Value *row)
{
	resetStringInfo(matching->packed);
	row_pack(matching->packed, matching->schema, row);
	return hash_bytes_extended((const uint8 *) matching->packed->data, matching->packed->len, 0);
}

static const Keyed *
find_row(const Matching *matching, const Value *row)
{
	return bsearch(&(Keyed){hash_of(matching, row)}, matching->rows, matching->n_rows,
				   sizeof(Keyed), compare_keys);
}

static void
add_to_table(void *argument, int layer, Value *row, double weight)
{
	const Matching *matching = argument;
	int column = matching->columns != NULL ? matching->columns[layer] : layer - matching->first;
	const Keyed *found;

	if (column < 0 || column >= matching->width)
		return;
	found = find_row(matching, row);
	if (found != NULL)
		matching->table[(size_t) found->index * matching->width + column] += weight;
}

static Matching
matching_create(Dataset *sample)
{
	Matching matching = {sample->schema, makeStringInfo(), new_array(Keyed, sample->n_rows)};
	Value *row = unknown_row(sample->schema);
	const Batch *batch;

	for (int page = 0; (batch = dataset_batch(sample, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++, matching.n_rows++)
		{
			batch_row(batch, r, row);
			matching.rows[matching.n_rows] = (Keyed){hash_of(&matching, row), matching.n_rows};
		}
	qsort(matching.rows, matching.n_rows, sizeof(Keyed), compare_keys);
	return matching;
}

static ClusterFolds *
folds_of_clusters(const Counts *counts, Dataset *sample, uint64 seed)
{
	ClusterFolds *folds = new_object(ClusterFolds);
	Matching matching;

	folds->of_cluster = new_array(int, design_layers(counts->totals.design));
	folds->n = deal_clusters(counts, seed, folds->of_cluster);
	if (folds->n < 2)
		return NULL;
	matching = matching_create(sample);
	matching.columns = folds->of_cluster;
	matching.width = folds->n;
	matching.table = folds->shares = new_array(double, sample->n_rows * folds->n);
	layer_rows_visit(counts->layer_rows, add_to_table, &matching);
	for (size_t r = 0; r < (size_t) matching.n_rows; r++)
	{
		double *shares = folds->shares + r * folds->n;
		double total = sum_of(shares, folds->n);

		/* Division gives exactly 1 to a row that lies in one fold. */
		for (int f = 0; f < folds->n && total > 0; f++)
			shares[f] /= total;
	}
	return folds;
}

static void
add_full_weight(void *argument, Value *row, double weight, double repeats)
{
	add_to_table(argument, 0, row, weight);
}

/*
 * For each of the sample's rows, a hash of which replicates weigh it down; 0 if none does. "partly"
 * marks those that one weighs down but does not drop.
 */
static uint64 *
find_patterns(const Counts *counts, Matching matching, uint64 seed, bool *partly)
{
	size_t n = matching.n_rows;
	uint64 *patterns = new_array(uint64, n);
	double *full = matching.table = new_array(double, n);
	int replicates = counts->totals.design->n_replicates;

	matching.width = 1;
	rows_visit(counts->rows, add_full_weight, &matching);
	matching.width =
		(int) fmin(fmax(memory_limit() / 8 / sizeof(double) / (double) n, 1), replicates);
	for (; matching.first < replicates; matching.first += matching.width)
	{
		matching.table = new_array(double, n *matching.width);
		layer_rows_visit(counts->layer_rows, add_to_table, &matching);
		for (size_t r = 0; r < n; r++)
			for (int c = 0; c < Min(matching.width, replicates - matching.first); c++)
			{
				double weight = matching.table[r * matching.width + c];

				if (weight >= WEIGHED_DOWN * full[r])
					continue;
				patterns[r] += hash_bytes_uint32_extended(matching.first + c, seed);
				partly[r] |= weight > 0;
			}
		pfree(matching.table);
	}
	return patterns;
}

/*
 * The rows of a cluster are weighed down by the same replicates. Equal rows from several clusters
 * have a mixed pattern, so a pattern is taken for a cluster only if a single row has it, or rows
 * that are dropped whole.
 */
static ClusterFolds *
folds_of_replicates(const Counts *counts, Dataset *sample, uint64 seed)
{
	Matching matching = matching_create(sample);
	bool *partly = new_array(bool, sample->n_rows);
	const uint64 *patterns = find_patterns(counts, matching, seed, partly);
	Keyed *clusters = new_array(Keyed, sample->n_rows);
	ClusterFolds *folds = new_object(ClusterFolds);
	const Batch *batch;
	size_t n = 0;
	size_t at = 0;

	for (int page = 0; (batch = dataset_batch(sample, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++, at++)
			if ((batch->repeats[r] == 1 || !partly[at]) && patterns[at] != 0)
				clusters[n++].key = patterns[at];
	qsort(clusters, n, sizeof(Keyed), compare_keys);
	n = qunique(clusters, n, sizeof(Keyed), compare_keys);
	if (n < N_FOLDS)
		return NULL;
	*folds = (ClusterFolds){N_FOLDS, NULL, new_array(double, sample->n_rows *N_FOLDS),
							copy_array(Matching, &matching, 1)};
	for (size_t r = 0; r < at; r++)
	{
		const Keyed *found =
			bsearch(&(Keyed){patterns[r]}, clusters, n, sizeof(Keyed), compare_keys);

		if (found != NULL)
			folds->shares[r * N_FOLDS + (found - clusters) % N_FOLDS] = 1;
	}
	return folds;
}

ClusterFolds *
cluster_folds_deal(const Counts *counts, Dataset *sample, uint64 seed)
{
	const Design *design = counts->totals.design;

	if (design != NULL && design->kind == DESIGN_CLUSTERS)
		return folds_of_clusters(counts, sample, seed);
	if (design != NULL && design->kind == DESIGN_REPLICATES)
		return folds_of_replicates(counts, sample, seed);
	return NULL;
}

int
cluster_fold_of(const ClusterFolds *folds, int layer, const Value *row)
{
	const Keyed *found;

	if (folds->of_cluster != NULL)
		return layer >= 0 ? folds->of_cluster[layer] : -1;
	found = find_row(folds->matching, row);
	for (int f = 0; found != NULL && f < folds->n; f++)
		if (folds->shares[(size_t) found->index * folds->n + f] > 0)
			return f;
	return -1;
}
