/*
 * The loop over replicates, and the bootstrap's way to draw one.
 */
#include "learn/resampling.h"

#include "data/rows/row_parcels.h"
#include "math/special.h"
#include "model/stored/model_parcels.h"

/* The rows as given, a replicate's, and those sorted for its fit, with or without gaps filled. */
#define ROW_COPIES 3

/* Each replicate is a job. */
typedef struct Replicates
{
	Work work;
	Resampling *resampling;
} Replicates;

typedef struct ClusterDraw
{
	double *factors; /* on each cluster's weights */
	Rows *rows;
	bool has_rows;
} ClusterDraw;

static void
add_drawn_row(void *argument, int cluster, Value *row, double weight)
{
	ClusterDraw *draw = argument;

	if (draw->factors[cluster] == 0)
		return;
	row_store_add(draw->rows->store, row, weight * draw->factors[cluster], 1);
	draw->has_rows = true;
}

/*
 * Draws n - 1 of each stratum's n clusters, and scales their weights by n / (n - 1) (Rao and Wu
 * 1988). A stratum's only cluster is always kept. A draw that misses the whole subgroup is
 * repeated.
 */
static Rows *
bootstrap_clusters(const Resampling *resampling, Random *random)
{
	const Design *design = resampling->counts->totals.design;
	ClusterDraw draw = {new_array(double, design->cluster_keys.n),
						rows_create_copy(resampling->rows->schema)};

	while (!draw.has_rows)
	{
		int *met = new_array(int, design->stratum_names.n);
		double *drawn = new_array(double, design->stratum_names.n);

		for (int c = 0; c < design->cluster_keys.n; c++)
		{
			int h = design->cluster_strata[c];
			double n = design->strata[h].size;
			double wanted = fmax(n - 1, 1);
			double left = n - met[h]++;
			double draws = left <= 1 ? wanted - drawn[h]
									 : random_binomial(random, wanted - drawn[h], 1 / left);

			CHECK_FOR_INTERRUPTS();
			drawn[h] += draws;
			draw.factors[c] = draws * n / wanted;
		}
		layer_rows_visit(resampling->counts->layer_rows, add_drawn_row, &draw);
	}
	return draw.rows;
}

static double
total_repeats(Dataset *rows)
{
	double total = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		total += sum_of(batch->repeats, batch->n_rows);
	return total;
}

/*
 * A multinomial draw, as a binomial for each distinct row. A frequency stands for that many rows; a
 * sampling weight belongs to one respondent, and goes with it.
 */
static Rows *
bootstrap_respondents(const Resampling *resampling, Random *random)
{
	Dataset *rows = resampling->rows;
	const Totals *totals = &resampling->counts->totals;
	Rows *resampled = rows_create_copy(rows->schema);
	bool by_respondent = totals->weighting == WEIGHTING_SAMPLING;
	double units_left = by_respondent ? total_repeats(rows) : rows->weight;
	double draws_left = fmax(rint(units_left), 1);
	int64 rows_left = rows->n_rows;
	Value *row = unknown_row(rows->schema);
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			double units = by_respondent ? batch->repeats[r] : batch->weights[r];
			double draws = --rows_left == 0 || units >= units_left
							   ? draws_left
							   : random_binomial(random, draws_left, units / units_left);

			batch_row(batch, r, row);
			if (draws > 0)
				row_store_add(resampled->store, row, draws * (batch->weights[r] / units), draws);
			draws_left -= draws;
			units_left -= units;
		}
	return resampled;
}

Rows *
bootstrap_rows(const Resampling *resampling, int number, Random *random)
{
	const Design *design = resampling->counts->totals.design;

	return design != NULL && design->kind == DESIGN_CLUSTERS
			   ? bootstrap_clusters(resampling, random)
			   : bootstrap_respondents(resampling, random);
}

/* Stream 0 of the seed is left to the fit of the rows as given. */
static void
fit_replicate(Work *work, int number, Parcel *result)
{
	const Resampling *resampling = ((Replicates *) work)->resampling;
	Random random = random_stream(resampling->seed, 1 + number);
	Counts *counts = copy_array(Counts, resampling->counts, 1);

	counts->rows = resampling->draw(resampling, number, &random);
	counts->layer_rows = NULL;
	parcel_bytes(result, resampling->refit(resampling, number, counts, &random),
				 resampling->result_bytes);
}

static bool
collect_replicate(Work *work, int number, Parcel *result)
{
	Resampling *resampling = ((Replicates *) work)->resampling;
	char *bytes = new_array(char, (int64) resampling->result_bytes);

	parcel_bytes(result, bytes, resampling->result_bytes);
	resampling->collect(resampling, number, bytes);
	pfree(bytes);
	return !resampling->is_settled;
}

static void
parcel_replicates(Work *work, Parcel *state)
{
	Resampling *resampling = ((Replicates *) work)->resampling;
	Counts *counts = parcel_counts(state, resampling->counts);

	resampling->counts = counts;
	parcel_layer_rows(state, &counts->layer_rows, counts->schema);
	parcel_dataset(state, &resampling->rows, counts->schema, rows_copy_budget());
	parcel_value(state, resampling->seed);
	parcel_value(state, resampling->result_bytes);
	resampling->parcel_own(state, resampling);
}

Work *
resampling_unpack(Parcel *state, Resampling *resampling)
{
	Replicates *replicates = new_object(Replicates);

	*replicates = (Replicates){{.run = fit_replicate}, resampling};
	parcel_replicates(&replicates->work, state);
	return &replicates->work;
}

void
resampling_run(Resampling *resampling, int replicates)
{
	Replicates own = {{resampling->unpacker, parcel_replicates, fit_replicate, collect_replicate},
					  resampling};

	own.work.bytes = ROW_COPIES * rows_bytes(resampling->counts->rows) + resampling->own_bytes;
	work_run(&own.work, replicates);
	work_end(&own.work);
}
