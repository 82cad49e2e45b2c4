/*
 * The sections of a report that only a logit model has.
 */
#ifndef BAYES_REPORT_CLASSIFIER_H
#define BAYES_REPORT_CLASSIFIER_H

#include "formats/report/section.h"

extern void report_held_out(const Report *report, const Model *model);
extern void report_classes(const Report *report, const Model *model);

#endif
