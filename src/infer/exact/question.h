/*
 * What the engine is asked about one row.
 */
#ifndef BAYES_QUESTION_H
#define BAYES_QUESTION_H

#include "data/read/given.h"

typedef struct Question
{
	const Value *row;
	bool want_all; /* the variables whose posteriors will be read */
	int n_wanted;
	const int *wanted;
	bool jointly;		 /* their joint posterior too; all must be categorical */
	bool maximize;		 /* find the likeliest state in place of summing */
	bool mean_field;	 /* approximate the sum, for engine_expect alone */
	bool relative;		 /* the log probability may be off by a constant of the model */
	double *const *soft; /* NULL, or for each variable NULL, a likelihood of each state, or the two
							ends of a Gaussian's range */
	const Given *given;	 /* for a conditional model: NULL, or one for each variable */
	const bool *forced;	 /* NULL, or for each variable whether its value is an intervention */
	const char *remedy;	 /* if the tree is too large; see memory_require */
} Question;

typedef struct Engine Engine;

#endif
