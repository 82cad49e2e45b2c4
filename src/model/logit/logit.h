/*
 * A logit model in memory: the "own" of the kinds classifier and logistic.
 */
#ifndef BAYES_LOGIT_H
#define BAYES_LOGIT_H

#include "math/special.h"
#include "model/logit/forest.h"
#include "model/model.h"

typedef struct Logit
{
	const Slots *slots;
	double *effects;			 /* for each slot, one for each score */
	double *counts;				 /* for each slot, the weight of the training rows of each class */
	Forest *forest;				 /* it may have no trees */
	const struct Spread *spread; /* of a classifier that was loaded; otherwise NULL */

	/* NULL unless the classes are ordinal. There is then one score, however many they are. */
	const double *thresholds;

	/* What option "class_prior" adds to each class's log probability, once loaded; or NULL. */
	const double *shifts;
} Logit;

static inline double *
slot_effects(const Logit *logit, int slot)
{
	return logit->effects + (size_t) slot * logit->slots->width;
}

static inline double *
slot_counts(const Logit *logit, int slot)
{
	return logit->counts + (size_t) slot * logit->slots->n_classes;
}

static inline double
slot_weight(const Logit *logit, int slot)
{
	return sum_of(slot_counts(logit, slot), logit->slots->n_classes);
}

/* Counts found by subtraction can be off zero by rounding. */
static inline bool
logit_has_gaps(const Logit *logit, const Input *input)
{
	return slot_weight(logit, input->first + input_gap(input)) > 1e-12 * slot_weight(logit, 0);
}

/* Bounds every effect and every value of a tree, so that any sum of them is finite. */
#define MAX_EFFECT 1e6

/*
 * Each input's part of a row's scores, which is its credit. The credits add up to the scores less
 * logit_constant. An input may be marked absent, and then has no credit. "places" is room for a
 * byte for each input.
 */
extern void logit_credits(const Logit *logit, const Value *row, const bool *absent, uint8 *places,
						  double *credits);
extern double *logit_constant(const Logit *logit);

/* Adds what one input does alone. */
extern void logit_add_effects(const Logit *logit, const Input *input, Value value, double *scores);

/*
 * Turns scores into the probability of every class, in place, and returns the log probability of
 * "class". There must be room for all the classes.
 */
extern double logit_probabilities(const Logit *logit, double *scores, int class);

/* Adds the arrays that hold a logit to a model, and reads them back. */
extern void logit_store(Model *model, const Logit *logit);
extern Logit *logit_load(const Model *model, const Slots *(*slots_of)(const Model *model));

/* The "slots_of" of a model whose numbers are cut into bins. */
extern const Slots *binned_slots(const Model *model);

#endif
