/*
 * Answering questions about the class of a logit model.
 */
#ifndef BAYES_LOGIT_ENGINE_H
#define BAYES_LOGIT_ENGINE_H

#include "infer/exact/question.h"
#include "model/logit/logit.h"

typedef struct LogitEngine LogitEngine;

extern LogitEngine *logit_engine_create(const Model *model);

/* The probability of each class, valid until the next call. The row's own class is ignored. */
extern const double *logit_posterior(LogitEngine *engine, const Question *question);

/* The log of one of those, which does not underflow. */
extern double logit_log_posterior(LogitEngine *engine, const Question *question, int class);

/* A row's scores, as a constant and a part for each input that the row gives. */
typedef struct LogitParts
{
	const double *constant;
	const double *parts;
	const bool *absent;
} LogitParts;

extern LogitParts logit_parts(LogitEngine *engine, const Question *question);

#endif
