/*
 * The working state of every learner, and the finished counts that it yields. Parallel workers,
 * and merges of stored values, hand each other finished counts.
 */
#ifndef BAYES_COUNTER_H
#define BAYES_COUNTER_H

#include "base/json.h"
#include "data/count/clues.h"
#include "data/count/layer_moments.h"
#include "data/design/design_reader.h"
#include "data/design/layer_rows.h"
#include "data/pairs/pair_layers.h"
#include "data/pairs/pair_tally.h"
#include "data/rows/rows.h"

typedef enum Weighting
{
	WEIGHTING_NONE,
	WEIGHTING_FREQUENCY,
	WEIGHTING_SAMPLING,
	N_WEIGHTINGS
} Weighting;

/* Sums over the rows used, of the weights as given. */
typedef struct Totals
{
	Weighting weighting;
	double rows;
	double weight;
	double squares;
	Design *design; /* NULL for a simple random sample */
} Totals;

/* What a learner needs from its rows. */
typedef enum Gathering
{
	GATHER_TABLES,		  /* a family for each variable: by the structure, or given the target */
	GATHER_PAIRS,		  /* those given the target, and all pairs */
	GATHER_ROWS,		  /* the margins, and the rows themselves */
	GATHER_COMPLETE_ROWS, /* the same, but only the rows without gaps */
	GATHER_LEAST_SQUARES  /* the margins and the factor of a regression, over the complete rows */
} Gathering;

typedef struct CountPlan
{
	Gathering gather;
	Weighting weighting;
	const char *target;	   /* or NULL; unless rows are gathered, every row knows it */
	const Json *structure; /* or NULL */
	const char *noise;	   /* the column of a regression's noise, or NULL */
	const Design *design;  /* empty, or NULL */
	int max_words;
	bool binning; /* quantile bins are still to be cut, so rows are gathered for now */
} CountPlan;

/* In canonical order, with sampling weights rescaled to sum to the number of rows. */
typedef struct Counts
{
	Schema *schema;
	int target; /* or -1 */
	Totals totals;
	Family **families;	   /* one for each variable */
	Pairs *pairs;		   /* or NULL */
	Rows *rows;			   /* or NULL; valid while the counter is unchanged */
	LayerRows *layer_rows; /* likewise, under a sample design */
	LeastSquares *squares; /* or NULL */
	Gaps gaps;
	Clues clues;
	struct KeptRows *shards; /* if not NULL, they hold the rows; see learn/kept_rows.h */
} Counts;

typedef struct Counter
{
	MemoryContext context;
	CountPlan plan;
	Schema *schema;
	Totals totals;
	Batch *batch; /* rows not yet counted */
	int n_vars;
	int64 family_capacity;
	Family **families;
	int64 margin_capacity;
	Family **margins; /* NULL where the family's own rows give the margin */
	PairTally *pairs;
	PairLayers *pair_layers; /* under a sample design */
	RowStore *rows;
	int n_layers; /* that the families have room for */
	LayerStore *layer_rows;
	LeastSquares *squares;
	Gaps gaps;
	Clues clues;
} Counter;

static inline Gathering
plan_gathers(const CountPlan *plan)
{
	return plan->binning || plan->gather == GATHER_COMPLETE_ROWS ? GATHER_ROWS : plan->gather;
}

static inline bool
plan_leaves_out_gaps(const CountPlan *plan)
{
	return plan->gather == GATHER_COMPLETE_ROWS || plan->gather == GATHER_LEAST_SQUARES;
}

extern const char *const weighting_names[N_WEIGHTINGS];

extern double totals_scale(const Totals *totals);
extern double totals_size(const Totals *totals);
extern double totals_effective_size(const Totals *totals);

extern Weighting weighting_of(const Json *options);
extern CountPlan count_plan(Gathering gather, const Json *options);
extern Counter *counter_create(CountPlan plan);
extern void counter_flush(Counter *counter);
extern void counter_absorb(Counter *counter, const Counts *counts);

/*
 * Both copy the counts, and leave the counter usable. counter_partial is for counts that will be
 * merged, so it keeps every word and leaves quantile bins uncut. counter_finish is for fitting: it
 * cuts those bins, and drops the words past "max_words".
 */
extern Counts *counter_partial(Counter *counter);
extern Counts *counter_finish(Counter *counter);

/*
 * Frees the counter's large tables, once counter_partial or counter_finish has copied them. The
 * counter must not be used again.
 */
extern void counter_release(Counter *counter);

/* The batch that the next row goes in. A full one is counted and emptied first. */
static inline Batch *
counter_batch(Counter *counter)
{
	if (batch_is_full(counter->batch))
		counter_flush(counter);
	return counter->batch;
}

/* counter_layers.c */
extern void counter_begin_layers(Counter *counter);
extern void counter_grow_layers(Counter *counter);
extern void counter_count_layers(Counter *counter);
extern void counter_count_in_layer(Counter *counter, int layer, const Value *row, double weight);
extern void counter_absorb_layer_rows(Counter *counter, const LayerRows *rows,
									  const Recoding *recoding, double scale);
extern const Family *family_as_layered(const Family *family, const Family *like,
									   const Totals *totals, const Schema *schema);

extern Counter *counter_with_quantiles(const Counts *counts, CountPlan plan);

/* With fewer rows, a column of one value or an odd weight is no sign of a mistake. */
#define FEWEST_ROWS_JUDGED 30

extern void notice_mistakes(const Counts *counts, const Json *options, Notices *notices);

#endif
