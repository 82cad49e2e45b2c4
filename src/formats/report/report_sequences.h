/*
 * The sections of a report on a model of sequences.
 */
#ifndef BAYES_REPORT_SEQUENCES_H
#define BAYES_REPORT_SEQUENCES_H

#include "formats/report/section.h"

extern void report_sequences(const Report *report, const Model *model);

#endif
