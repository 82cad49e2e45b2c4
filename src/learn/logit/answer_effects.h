/*
 * Summing up a fitted classifier as an effect for each answer; answer_effects.c states the
 * method.
 */
#ifndef BAYES_ANSWER_EFFECTS_H
#define BAYES_ANSWER_EFFECTS_H

#include "learn/logit/ensemble.h"
#include "learn/logit/slot_tally.h"
#include "model/logit/answers.h"

/* The slots, grouped into answers. */
typedef struct Grouping
{
	const Slots *slots;
	Answers answers;
	int *starts; /* of each input's answers, and the end of the last */

	/* For each answer: its share of the rows' weight, or 0 in a bag, whose effects are not centred.
	 */
	double *shares;

	/* For each slot. */
	int *owners;   /* its answer; -1 for the intercept, and for a gap or bin without rows */
	double *parts; /* its share of that answer's weight */
} Grouping;

/* Adds the answers to the model. "rows" are those that the ensemble was fitted to. */
extern void record_effects(Model *model, const Ensemble *ensemble, const SlotRows *rows,
						   SlotTally tally);

/* answer_variances.c. "design_effects" has one for each answer and score, or is NULL. */
extern void find_variances(const Grouping *grouping, const Additive *additive, const SlotRows *rows,
						   const double *design_effects);

#endif
