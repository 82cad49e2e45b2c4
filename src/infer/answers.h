/*
 * The posteriors that a question asks for, by exact inference or by sampling.
 */
#ifndef BAYES_ANSWERS_H
#define BAYES_ANSWERS_H

#include "infer/sampling/sampler.h"
#include "infer/inference.h"

#define SAMPLING_REMEDY                                                                            \
	"name fewer \"variables\", or set option \"method\" to \"likelihood_weighting\" or \"gibbs\""

extern const OptionSpec sampling_options[];

/*
 * "cells" has, for each wanted variable in turn, the probability of each state, or the mean and
 * then the variance of a number. For a joint question it is the joint table.
 */
typedef struct Answers
{
	int64 n;
	double *cells;
	double *errors; /* standard errors; NULL if exact */
} Answers;

extern int answer_width(const Variable *var);
extern Answers exact_answers(Inference *inference, const Question *question);
extern Answers sampled_answers(Sampler *sampler, const Question *question, const Json *options,
							   Notices *notices);
extern void impossible_evidence(void) __attribute__((noreturn));

#endif
