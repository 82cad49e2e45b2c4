/*
 * The E step as a value that adds up over parts of the rows, and EM on rows that are held
 * elsewhere.
 */
#ifndef BAYES_EXPECTATION_H
#define BAYES_EXPECTATION_H

#include "learn/em/em.h"

extern const OptionSpec expectation_options[];

/* Sums over rows. Like finished counts, they have sampling weights rescaled. */
typedef struct Expectation
{
	Model *model; /* the parameters as given, with the counts, margins and totals of these rows */
	double log_likelihood;
	double entropy;	  /* of the class of a latent_class model */
	double open_rows; /* those that needed inference, counting each part's distinct ones */
} Expectation;

/* Whoever holds the rows embeds this as the first field of its own state. */
typedef struct Shards
{
	/* The options are those of bayes.expected_counts, without the weight. */
	Expectation *(*expect)(const struct Shards *shards, const Model *model, Json *options);
} Shards;

/* expectation.c */
extern void require_e_step(const Model *model);

/* The model is taken over. The store is in its schema, and the totals count at least one row. */
extern Expectation *expectation_of(Model *model, RowStore *store, Totals totals,
								   const Json *options);
extern void expectation_require_model(const Expectation *expectation, const Model *model);
extern void expectation_add(Expectation *sum, const Expectation *part);
extern Model *expectation_maximize(Expectation *expectation);

/* em_shards.c */
extern void shards_begin(NetworkEm *em);
extern void shards_finish(NetworkEm *em);

#endif
