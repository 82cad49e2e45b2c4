/*
 * The E step as a value that adds up over parts of the rows.
 */
#ifndef BAYES_EXPECTATION_H
#define BAYES_EXPECTATION_H

#include "learn/em/e_step.h"

extern const OptionSpec expectation_options[];

/* Sums over rows. Like finished counts, they have sampling weights rescaled. */
typedef struct Expectation
{
	Model *model; /* the parameters as given, with the counts, margins and totals of these rows */
	PassTotals sums;
} Expectation;

extern void require_e_step(const Model *model);

/* The model is taken over. The store is in its schema, and the totals count at least one row. */
extern Expectation *expectation_of(Model *model, RowStore *store, Totals totals,
								   const Json *options);
extern void expectation_require_model(const Expectation *expectation, const Model *model);
extern void expectation_add(Expectation *sum, const Expectation *part);
extern Model *expectation_maximize(Expectation *expectation);

#endif
