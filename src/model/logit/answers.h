/*
 * What a classifier records of each answer for bayes.effects. An answer is a state, an item, a gap,
 * or a run of neighbouring bins.
 */
#ifndef BAYES_ANSWERS_OF_LOGIT_H
#define BAYES_ANSWERS_OF_LOGIT_H

#include "model/logit/slots.h"
#include "model/model.h"

typedef struct Answer
{
	const Input *input;
	int first; /* slot */
	double base;

	/* Of bins: the least and the greatest number in them. */
	double low;
	double high;

	/* For each score. */
	double *effects;
	double *variances;

	const char *label; /* set by answers_label */
} Answer;

/* In the order of their slots. */
typedef struct Answers
{
	int n;
	Answer *items;
} Answers;

extern void answers_store(Model *model, const Answers *answers, int width);
extern Answers answers_load(const Model *model, const Slots *slots);
extern void answers_label(Answers *answers, const Schema *schema);

#endif
