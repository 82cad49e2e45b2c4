/*
 * Recording the sampling errors of a model that EM has fitted; see model/nodes/estimates.h.
 */
#ifndef BAYES_EM_ERRORS_H
#define BAYES_EM_ERRORS_H

#include "learn/em/em_task.h"

/* After em_run, and after any renumbering of states. Where it cannot, the model records why. */
extern void em_record_errors(EmTask *task, const Counts *counts, const Json *options);

#endif
