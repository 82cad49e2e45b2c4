/*
 * What a report says of the sample and of the fit.
 */
#ifndef BAYES_REPORT_FIT_H
#define BAYES_REPORT_FIT_H

#include "formats/report/section.h"

extern const char *sample_markup(const Model *model);
extern void report_fit(const Report *report, const Model *model);

#endif
