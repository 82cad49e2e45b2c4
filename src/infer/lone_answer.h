/*
 * The target's posterior given one answer and nothing else, asked for many values of a variable
 * that is not categorical.
 */
#ifndef BAYES_LONE_ANSWER_H
#define BAYES_LONE_ANSWER_H

#include "infer/inference.h"

typedef struct Lone Lone;

extern Lone *lone_create(Inference *inference, int target, int var);

/* Valid until the next question to the model; NULL if the answer is impossible. */
extern const double *lone_posterior(Lone *lone, Value answer);

#endif
