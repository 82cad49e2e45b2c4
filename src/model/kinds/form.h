/*
 * Most models are networks, which every function takes. A function must say that it takes any other
 * form.
 */
#ifndef BAYES_FORM_H
#define BAYES_FORM_H

#include "model/model.h"

/* Combine them with |. */
enum
{
	FORM_NETWORK = 0,
	FORM_SEQUENCES = 1 << 0,
	FORM_LINEAR = 1 << 1,
	FORM_AVERAGE = 1 << 2
};

extern int model_form(const Model *model);

/* An error unless the model is a network or of a form in "takes"; "what" is the one who asks. */
extern void require_form(const Model *model, int takes, const char *what);

#endif
