/*
 * The coefficients of a regression.
 */
#ifndef BAYES_REPORT_COEFFICIENTS_H
#define BAYES_REPORT_COEFFICIENTS_H

#include "formats/report/section.h"

extern bool has_coefficients(const Model *model);
extern void report_coefficients(const Report *report, const Model *model);

/* The finding of how much a linear model explains. */
extern void report_explained(const Report *report, const Model *model);

#endif
