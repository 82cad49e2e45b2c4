/*
 * The recursions along one Markov chain: forward, backward, Viterbi and sampling.
 */
#ifndef BAYES_TRELLIS_H
#define BAYES_TRELLIS_H

#include "math/random.h"
#include "model/model.h"

/* What a forward pass prepares for. */
typedef enum Pass
{
	PASS_FILTER,   /* trellis_last alone, in constant memory */
	PASS_SUM,	   /* trellis_smooth, or a drawn path */
	PASS_LIKELIEST /* the Viterbi path */
} Pass;

typedef struct Trellis
{
	MemoryContext context;
	int k;
	double *moves; /* by state and then next state */
	double *log_moves;
	double *moves_back; /* by next state and then state */

	/* NULL if the steps are the states themselves. */
	const ModelNode *emission;
	double *log_scales; /* what each state adds to its log density, whatever the step */
	double *means;		/* of Gaussian steps */
	double *half_precisions;
	double *likelihoods; /* of each label, by state, over the largest of them */
	double *log_likelihoods;
	double *peaks; /* the log of that largest */

	/* The last pass. */
	Pass pass;
	int n;
	bool in_logs;
	int64 capacity;
	double *rows;  /* k numbers for each step */
	double *work;  /* 3 k numbers */
	double *ahead; /* the likelihoods of the next few steps */
	double *pairs;
} Trellis;

/* One configuration of a table as logs, with any offset of variational Bayes. */
extern void node_logs(const ModelNode *node, int config, double *logs);

extern Trellis *trellis_create(int k, const ModelNode *emission);

/* Takes in the present parameters; the moves are k configurations from "first_config". */
extern void trellis_load(Trellis *trellis, const ModelNode *moves, int first_config);

/*
 * The log probability of n steps, or for PASS_LIKELIEST that of the steps and their best path.
 * The functions below need it to be finite, and n to be at least 1.
 */
extern double trellis_forward(Trellis *trellis, const double *log_start, const BagItem *steps,
							  int n, Pass pass);

/* The posterior of the last state, and then of the one after it. */
extern void trellis_last(const Trellis *trellis, double *posterior);
extern void trellis_advance(const Trellis *trellis, double *posterior);

/* Turns each row into its state's posterior. Adds the expected moves to any counts. */
extern void trellis_smooth(Trellis *trellis, double *move_counts, double weight);

/* A path drawn from the posterior, or the likeliest if "random" is NULL. */
extern void trellis_path(const Trellis *trellis, Random *random, int *path);

static inline double *
trellis_row(const Trellis *trellis, int step)
{
	return trellis->rows + (size_t) (trellis->pass == PASS_FILTER ? step & 1 : step) * trellis->k;
}

#endif
