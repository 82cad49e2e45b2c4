/*
 * The rows of a learner that reads them many times. They are either in this process, in memory or
 * in a temporary file, or on shards. The learner asks only for sums over them, so it is the same
 * code in both cases.
 */
#ifndef BAYES_KEPT_ROWS_H
#define BAYES_KEPT_ROWS_H

#include "data/rows/dataset.h"
#include "model/model.h"

#include "nodes/pg_list.h"

/* The sums of a pass that belong to no one node. A pass leaves at 0 those that it does not find. */
typedef struct PassTotals
{
	double log_likelihood;
	double entropy;	  /* of the class of a latent_class model */
	double open_rows; /* those that needed inference, counting each part's distinct ones */
} PassTotals;

/*
 * One reading of the rows under a model, whose sums add up over parts of the rows. A learner embeds
 * this as the first field of the pass's own state, which is where the sums go.
 */
typedef struct RowPass
{
	/* Sums the rows that are in this process. */
	PassTotals (*run)(struct RowPass *pass, Dataset *rows);

	/*
	 * A shard runs the pass as bayes.AGGREGATE(model, row, options), which gives a
	 * bayes.expectation. "request" returns that model and adds to those options. "receive" gets the
	 * model back, with the sums of all the shards in its nodes.
	 */
	const char *aggregate;
	const Model *(*request)(struct RowPass *pass, Json *options);
	void (*receive)(struct RowPass *pass, const Model *sums);
} RowPass;

/* Whoever holds the rows embeds this as the first field of its own state. */
typedef struct KeptRows
{
	PassTotals (*sum)(struct KeptRows *rows, RowPass *pass);

	/*
	 * Only on shards. Each reads its rows as the model does, and answers a request of
	 * learn/classifier/. Returns a StringInfo for each shard that has rows.
	 */
	List *(*ask)(struct KeptRows *rows, const Model *model, StringInfo request);

	/* For work that needs single rows. NULL on shards. */
	Dataset *local;
} KeptRows;

/*
 * The rows behind these counts. The filter, which may be NULL, sees only rows in this process; a
 * shard's aggregate applies its own.
 */
extern KeptRows *kept_rows_open(const Counts *counts, RowFilter filter, void *argument);

#endif
