/*
 * The E step of a directed network, over rows that are in this process or on shards.
 */
#ifndef BAYES_E_STEP_H
#define BAYES_E_STEP_H

#include "infer/exact/engine.h"
#include "infer/exact/pieces.h"
#include "learn/em/class_logit.h"
#include "learn/em/em_task.h"
#include "learn/kept_rows.h"

extern const OptionSpec e_step_option[];

/* A row is open if it needs inference, and otherwise settled: it adds the same at every step. */
typedef struct EStep
{
	Model *model;
	const Counts *counts;
	bool mean_field;
	Family **settled;	/* the counts of the settled rows in this process */
	Family **available; /* the counts of all other rows, in the families that they know */
	KeptRows *rows;		/* those other rows */
	double open_rows;	/* how many distinct rows are open, here or on the shards */
	MemoryContext context;
	Engine *engine;	   /* made in that context by the first pass that needs it */
	ClassLogit *logit; /* of latent classes with covariates; or NULL */
	bool may_cut;	   /* the rows into pieces, which pays only over several passes */
	Pieces *pieces;	   /* or NULL */
} EStep;

/* The model has its nodes. Its variables are those of the counts, then any hidden ones. */
extern EStep *e_step_create(Model *model, const Counts *counts, const Json *options);

/* Fills the nodes' counts under the present parameters, and returns the log likelihood. */
extern double e_step_run(EStep *step, Filling filling, Random *random, Focus focus);

/*
 * The same in parts, for rows in this process. The first fills the nodes' counts with the settled
 * rows, and the last adds a slice of the open ones; each returns their log likelihood. That is NaN
 * if a piece nears underflow, which only a whole pass can mend. A worker needs only to refresh.
 */
extern double e_step_begin(EStep *step);
extern void e_step_refresh(EStep *step);
extern double e_step_count_slice(EStep *step, Filling filling, Focus focus, Slice slice);

/* The rows' pieces, cut by the first pass that can use them; or NULL. */
extern const Pieces *e_step_pieces(EStep *step, Filling filling);

/* For the present parameters; NULL if the model is not a star. */
extern Star *e_step_star(const EStep *step);

/* See EmTask for these three. The second needs the rows to be in this process. */
extern double e_step_work(const EStep *step, bool is_star);
extern double e_step_focus_share(const EStep *step, Focus focus);
extern bool e_step_count_row(EStep *step, const Value *row);

/*
 * Finds what only a finished model needs. With weights, fills the nodes' unweighted bases. Returns
 * the weighted sum of the entropy of each row's class for a latent_class model, and otherwise 0.
 */
extern double e_step_finish(EStep *step);

#endif
