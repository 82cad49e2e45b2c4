/*
 * A sample's rows do not know their clusters, so the rows of the clusters find them by a hash.
 */
#include "learn/logit/cluster_folds.h"

#include "common/hashfn.h"
#include "math/random.h"
#include "math/special.h"
#include "math/vector.h"

typedef struct Keyed
{
	uint64 key;
	int index;
} Keyed;

typedef struct Matching
{
	ClusterFolds *folds;
	const Schema *schema;
	StringInfo packed;
	Keyed *rows; /* of the sample, in order of their hashes */
	int n_rows;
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

static void
add_to_fold(void *argument, int layer, Value *row, double weight)
{
	const Matching *matching = argument;
	const ClusterFolds *folds = matching->folds;
	const Keyed *found = bsearch(&(Keyed){hash_of(matching, row)}, matching->rows, matching->n_rows,
								 sizeof(Keyed), compare_keys);

	if (found != NULL)
		folds->shares[(size_t) found->index * folds->n + folds->of_cluster[layer]] += weight;
}

ClusterFolds *
cluster_folds_deal(const Counts *counts, Dataset *sample, uint64 seed)
{
	const Design *design = counts->totals.design;
	Matching matching = {new_object(ClusterFolds), sample->schema, makeStringInfo()};
	ClusterFolds *folds = matching.folds;
	Value *row = unknown_row(sample->schema);
	const Batch *batch;

	if (design == NULL || design->kind != DESIGN_CLUSTERS)
		return NULL;
	folds->of_cluster = new_array(int, design_layers(design));
	folds->n = deal_clusters(counts, seed, folds->of_cluster);
	if (folds->n < 2)
		return NULL;

	matching.rows = new_array(Keyed, sample->n_rows);
	for (int page = 0; (batch = dataset_batch(sample, page)) != NULL; page++)
		for (int r = 0; r < batch->n_rows; r++, matching.n_rows++)
		{
			batch_row(batch, r, row);
			matching.rows[matching.n_rows] = (Keyed){hash_of(&matching, row), matching.n_rows};
		}
	qsort(matching.rows, matching.n_rows, sizeof(Keyed), compare_keys);

	folds->shares = new_array(double, sample->n_rows * folds->n);
	layer_rows_visit(counts->layer_rows, add_to_fold, &matching);
	for (size_t r = 0; r < (size_t) matching.n_rows; r++)
	{
		double *shares = folds->shares + r * folds->n;
		double total = sum_of(shares, folds->n);

		/* Division gives exactly 1 to a row that lies in one fold. */
		for (int f = 0; f < folds->n && total > 0; f++)
			shares[f] /= total;
	}
	pfree(matching.rows);
	return folds;
}
