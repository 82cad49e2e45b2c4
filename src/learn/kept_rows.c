/*
 * Kept rows that are in this process. Those on shards are in api/training/shards.c.
 */
#include "learn/kept_rows.h"

static PassTotals
sum_locally(KeptRows *rows, RowPass *pass)
{
	return pass->run(pass, rows->local);
}

KeptRows *
kept_rows_open(const Counts *counts, RowFilter filter, void *argument)
{
	KeptRows *rows;

	if (counts->shards != NULL)
		return counts->shards;
	rows = new_object(KeptRows);
	rows->sum = sum_locally;
	rows->local = dataset_build(counts->rows, filter, argument);
	return rows;
}
