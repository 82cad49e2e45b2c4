/*
 * The classes of a mixture, whose hidden target has no parents: numbering them, and warning of weak
 * ones.
 */
#ifndef BAYES_CLASSES_H
#define BAYES_CLASSES_H

#include "learn/em/em_driver.h"

#define MAX_CLASSES 1000

/* Smoothing that hardly moves the fit: one row, spread over each table. */
#define MIXTURE_PRIOR ((Prior){true, 1})

extern const OptionSpec k_option[];

/* Option "k", checked against the number of rows. */
extern int class_count(const Counts *counts, const Json *options);

/* Labels the states by option "names", which may be NULL. A name goes with a number. */
extern void name_classes(Variable *class, const Json *names);

/* After em_run: largest first, or as in option "init". Returns the new places, or NULL. */
extern int *number_classes(EmTask *task);
extern void warn_of_weak_classes(const Model *model, Notices *notices);

/* "entropy" is the weighted sum over the rows of the entropy of their class. */
extern void record_entropy(Model *model, double entropy);

#endif
