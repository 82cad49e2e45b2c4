/*
 * The questions of a typing tool: the variables of a network that a respondent can be asked.
 */
#ifndef BAYES_QUESTIONS_H
#define BAYES_QUESTIONS_H

#include "model/model.h"

typedef struct Questions
{
	int n;
	int *vars;	  /* in the order in which they were added */
	bool *listed; /* for each variable of the model */
} Questions;

extern Questions questions_none(const Model *model);
extern Questions questions_all(const Model *model, int target);
extern void questions_add(Questions *questions, int var); /* unless it is there already */

/* Those that an option gives by name or by pattern, in its order; none if it is absent. */
extern Questions questions_named(const Model *model, int target, const Json *options,
								 const char *option);

#endif
