/*
 * Skip patterns. A table is counted from the rows that know the variable's parents, so a parent
 * whose gaps are not random gives its child the distribution of the wrong people.
 */
#ifndef BAYES_SKIPS_H
#define BAYES_SKIPS_H

#include "model/model.h"

typedef struct Skips Skips;

/* The counts must have pairs. */
extern Skips *skips_create(const Counts *counts);

/* Whether the parent's gaps would distort the child's table: in one class, or with -1 in all. */
extern bool skips_bar_edge(Skips *skips, int parent, int child, int class);

/* For a structure that is given, and so cannot avoid such edges. */
extern void warn_of_skips(const Counts *counts, Notices *notices);

#endif
