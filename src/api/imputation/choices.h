/*
 * What bayes.imputations decides for itself about the columns, and the notices that say so.
 */
#ifndef BAYES_CHOICES_H
#define BAYES_CHOICES_H

#include "learn/imputation/survey.h"

#define IMPUTATION_READING ((Reading){.ordered_numbers = true})

/* The caller's options, and what the source's codebook adds where they are silent. */
extern Json *options_for_source(Oid source, const Json *options);

extern void notice_skips(const Survey *survey);

/* Warns of gaps that no donor resembles. The survey must have been planned. */
extern void notice_reach(const Survey *survey);

#endif
