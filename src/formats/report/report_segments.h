/*
 * The sections of a report on a model whose target is hidden.
 */
#ifndef BAYES_REPORT_SEGMENTS_H
#define BAYES_REPORT_SEGMENTS_H

#include "formats/report/section.h"

extern void report_segments(const Report *report, const Model *model);

#endif
