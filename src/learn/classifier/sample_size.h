/*
 * How many distinct rows a classifier's ensemble is fitted to, and the memory that this takes.
 */
#ifndef BAYES_SAMPLE_SIZE_H
#define BAYES_SAMPLE_SIZE_H

#include "data/count/counter.h"

/* The size that suits the columns and classes. */
extern int sample_size_wanted(const Counts *counts);

/* That, or less if bayes.max_memory is short. An error if no useful sample fits. */
extern int sample_size(const Counts *counts);

/* An error unless a fit to so many rows has room. */
extern void sample_require_memory(const Counts *counts, double rows);

#endif
