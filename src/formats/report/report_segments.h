/*
 * The sections of a report on latent classes, or on their profile.
 */
#ifndef BAYES_REPORT_SEGMENTS_H
#define BAYES_REPORT_SEGMENTS_H

#include "formats/report/section.h"

/* Whether the model's tables are those of a crosstab by class. */
extern bool has_segments(const Model *model);
extern void report_segments(const Report *report, const Model *model);

#endif
