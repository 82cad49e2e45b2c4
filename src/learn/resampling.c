/*
 * The loop over replicates, and the bootstrap's way to draw one.
 */
#include "learn/resampling.h"

/*
 * A multinomial draw, as a binomial for each distinct row. A frequency stands for that many rows; a
 * sampling weight belongs to one respondent, and goes with it.
 */
Rows *
bootstrap_rows(const Resampling *resampling, int number, Random *random)
{
	Dataset *rows = resampling->rows;
	const Totals *totals = &resampling->counts->totals;
	Rows *resampled = rows_create_copy(rows->schema);
	bool by_respondent = totals->weighting == WEIGHTING_SAMPLING;
	double units_left = by_respondent ? totals->rows : rows->weight;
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

/* Stream 0 of the seed is left to the fit of the rows as given. */
static void *
fit_replicate(const Resampling *resampling, int number)
{
	Random random = random_stream(resampling->seed, 1 + number);
	Counts *counts = copy_array(Counts, resampling->counts, 1);

	counts->rows = resampling->draw(resampling, number, &random);
	return resampling->refit(resampling, counts, &random);
}

void
resampling_run(Resampling *resampling, int replicates)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);

	for (int number = 0; number < replicates; number++)
	{
		MemoryContext caller = MemoryContextSwitchTo(scratch);
		const void *result;

		CHECK_FOR_INTERRUPTS();
		result = fit_replicate(resampling, number);
		MemoryContextSwitchTo(caller);
		resampling->collect(resampling, number, result);
		MemoryContextReset(scratch);
	}
	MemoryContextDelete(scratch);
}
