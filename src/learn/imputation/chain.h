/*
 * One imputation, by chained equations. It reads the survey and changes nothing in it, and depends
 * only on the seed and its own number.
 */
#ifndef BAYES_CHAIN_H
#define BAYES_CHAIN_H

#include "learn/imputation/survey.h"

/*
 * For each item and row, the row whose answer it holds: itself, a donor, or n_rows for none. Works
 * in the current memory context.
 */
extern int32 **chain_run(const Survey *survey, int iterations, uint64 seed, int number);

/* An upper bound on the memory that it takes. */
extern double chain_bytes(const Survey *survey);

#endif
