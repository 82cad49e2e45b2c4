/*
 * A report's tables and profiles.
 */
#ifndef BAYES_REPORT_TABLES_H
#define BAYES_REPORT_TABLES_H

#include "formats/report/section.h"

extern void report_profiles(const Report *report, const Model *model);
extern void report_tables(const Report *report, const Model *model);

#endif
