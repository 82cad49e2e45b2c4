/*
 * The logit of class membership while EM fits it. The driver must see a node whose parameters are
 * the logit's, and inference a table, so the two take turns as the model's node for the class.
 */
#ifndef BAYES_CLASS_LOGIT_H
#define BAYES_CLASS_LOGIT_H

#include "learn/em/patterns.h"

typedef struct ClassLogit
{
	/*
	 * Its counts are, for each parameter, the sum of its column over the rows of its class. One
	 * more count is 1 if they are those of all the rows, and otherwise 0.
	 */
	ModelNode node;
	ModelNode *table;
	Model *model;
	Membership *membership;
	const Patterns *patterns;
	double *penalty; /* the prior's precision among the columns, for effects centred over classes */

	/* What follows from the parameters in "settled_at"; see class_logit_settle. */
	double *settled_at;
	double *fitted;	   /* the counts that they lead one to expect */
	double normalizer; /* the weighted sum of the logs of the softmax's denominators */

	/* The Cholesky factor of the curvature at some recent parameters. */
	bool has_factor;
	double *factor;
	double *factored_at;
} ClassLogit;

/* Gives the model its membership. Without smoothing, only the effects of gaps have a prior. */
extern ClassLogit *class_logit_create(Model *model, Dataset *rows, bool smoothed);

/* Puts the other node in the model. Like class_logit_reset, it does nothing to NULL. */
extern void class_logit_swap(ClassLogit *logit);
extern void class_logit_reset(ClassLogit *logit); /* to no effects and equal shares */

/* Brings the membership, and the shares in the table, up to date with the parameters. */
extern void class_logit_settle(ClassLogit *logit);

/* An E step. Rows are counted by patterns_expect, or singly with their posteriors. */
extern void class_logit_begin(ClassLogit *logit);
extern void class_logit_count(ClassLogit *logit, const Value *row, const double *posterior,
							  double weight);

/* After a row has been counted alone, makes the gradient that of its own likelihood. */
extern void class_logit_isolate(ClassLogit *logit, const Value *row);

/* Class c becomes class places[c]. */
extern void class_logit_move(ClassLogit *logit, const int *places);

#endif
