/*
 * The sections of a report on raked weights.
 */
#ifndef BAYES_REPORT_RAKING_H
#define BAYES_REPORT_RAKING_H

#include "formats/report/section.h"

extern void report_raking(const Report *report, const Model *model);

#endif
