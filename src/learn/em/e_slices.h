/*
 * The E step in slices of the rows, which parallel workers share; see base/slices.h.
 */
#ifndef BAYES_E_SLICES_H
#define BAYES_E_SLICES_H

#include "learn/em/e_step.h"

typedef struct ESlices ESlices;

extern ESlices *e_slices_create(EStep *step);

/* As e_step_run. Any workers then wait for the next pass, so the graph must not change. */
extern double e_slices_run(ESlices *slices, Filling filling, Random *random, Focus focus);

/* Stops the workers, until passes prove long again. */
extern void e_slices_end(ESlices *slices);

#endif
