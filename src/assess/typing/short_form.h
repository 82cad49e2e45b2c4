/*
 * A short form: the few questions that best recover the class that a model gives to whole rows.
 */
#ifndef BAYES_SHORT_FORM_H
#define BAYES_SHORT_FORM_H

#include "assess/typing/questions.h"
#include "data/rows/dataset.h"

typedef struct ShortForm
{
	Questions questions;
	double *weights; /* of the rows that the whole model puts in each class */
	double *kept;	 /* for each step and class, the part of that which the form puts there too */
} ShortForm;

/*
 * Starts with the questions in "first", and adds candidates until it has "steps" or has used them
 * all. Rows that are impossible under the model are left out.
 */
extern ShortForm short_form_find(const Model *model, int target, Dataset *rows, Questions first,
								 const Questions *candidates, int steps);

#endif
