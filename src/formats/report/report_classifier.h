/*
 * The sections of a report on a model that only predicts.
 */
#ifndef BAYES_REPORT_CLASSIFIER_H
#define BAYES_REPORT_CLASSIFIER_H

#include "formats/report/section.h"

extern void report_classifier(const Report *report, const Model *model); /* any logit model */
extern void report_importance(const Report *report, const Model *model); /* a linear one too */

#endif
