/*
 * Notices about a classifier that is too poor, or too good, to be what its author meant.
 */
#ifndef BAYES_ADVICE_H
#define BAYES_ADVICE_H

#include "model/logit/logit.h"

/* The model's meta must already hold its held-out figures, if it has any. */
extern void logit_advise(const Model *model, const Logit *logit, Notices *notices);

#endif
