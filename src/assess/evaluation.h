/*
 * How well posteriors match true labels. Scores are kept in fine bins of their log-odds, so memory
 * stops growing with the rows, and the result does not depend on their order.
 */
#ifndef BAYES_EVALUATION_H
#define BAYES_EVALUATION_H

#include "base/json.h"
#include "data/count/counter.h"

/* The loss of a label with probability zero, as if it were 1e-15. */
#define RULED_OUT_LOSS 34.538776394910684

/* The scores of one class that fall in one bin. */
typedef struct ScoreBin
{
	uint64 key; /* the class, then the bin; keys sort as the scores do */
	double positive;
	double negative;
	double predicted; /* the weighted sum of the scores */
	double lowest;
	char status;
} ScoreBin;

/* Positions in Evaluation.sums. All are weighted, except SUM_ROWS. */
enum
{
	SUM_ROWS,
	SUM_WEIGHT,
	SUM_LOG_LOSS,
	SUM_BRIER,
	SUM_COST,
	SUM_RULED_OUT, /* rows whose label had probability zero */
	N_SUMS		   /* then the confusion matrix, by actual class and then predicted */
};

typedef struct Evaluation
{
	int n_classes;
	const char **labels;
	bool rescaled; /* the weights are sampling weights */
	bool has_costs;
	double *sums;
	struct scores_hash *bins;
} Evaluation;

/* One row. "actual" is negative for a label that the model lacks. */
typedef struct Outcome
{
	const double *posterior; /* NULL if the row is impossible */
	int actual;
	int predicted;
	double log_probability; /* of the actual label */
	double cost;
	double weight;
} Outcome;

static inline int64
evaluation_sums(const Evaluation *evaluation)
{
	/* A last row and column hold unseen labels and impossible rows. */
	return N_SUMS + (evaluation->n_classes + 1) * (int64) (evaluation->n_classes + 1);
}

extern Evaluation *evaluation_create(const char *const *labels, int n_classes, bool rescaled,
									 bool has_costs);
extern void evaluation_require_labels(const Evaluation *evaluation, const char *const *labels,
									  int n);
extern void evaluation_add(Evaluation *evaluation, const Outcome *outcome);
extern void evaluation_add_bin(Evaluation *evaluation, const ScoreBin *bin);
extern ScoreBin *evaluation_bins(const Evaluation *evaluation,
								 int *n); /* by class, highest first */

/* metrics.c */
extern Json *evaluation_metrics(const Evaluation *evaluation);
extern Json *evaluation_curves(const Evaluation *evaluation);

#endif
