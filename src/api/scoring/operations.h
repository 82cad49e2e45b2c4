/*
 * What each form of model can answer. The SQL functions ask through these operations, and refuse a
 * model whose form leaves the one that they need NULL.
 */
#ifndef BAYES_OPERATIONS_H
#define BAYES_OPERATIONS_H

#include "api/scoring/scorer.h"

struct Explanation;

struct Operations
{
	/* Builds the scorer's work areas, once for each model. */
	void (*compile)(Scorer *scorer);

	/* Sets the scorer's target, reader and batch, once for each set of options. */
	void (*bind)(Scorer *scorer, const Json *options, const Use *use);

	/* Reads the evidence from an argument. */
	Question (*read)(Scorer *scorer, FunctionCallInfo fcinfo, int index);

	/*
	 * The probability of each state of the scorer's categorical target, valid until the next call;
	 * NULL if the evidence is impossible. A conditional model must ignore the row's own target.
	 */
	const double *(*class_posterior)(Scorer *scorer, Question *question);

	/* The log of one of those that may have underflowed. If NULL, evaluation takes it as it is. */
	double (*class_log_posterior)(Scorer *scorer, Value *row, int state);

	/* Of a target that is a number; NaN if there is none for this evidence. */
	double (*mean)(Scorer *scorer, Question *question);

	/* Of the evidence or, in a conditional model, of its target given the rest; or NaN for NULL. */
	double (*log_likelihood)(Scorer *scorer, Question *question);

	/* Splits the log-odds of the two likeliest classes among the variables; see explain.h. */
	void (*explain)(struct Explanation *why, Value *row);
};

extern const Operations *operations_of(const Model *model);

/* Whether the scorer's model can answer what the function asks. */
extern bool scorer_serves(const Scorer *scorer, const Use *use);

#endif
