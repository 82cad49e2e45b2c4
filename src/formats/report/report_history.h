/*
 * A registered model's runs, and how its rows have drifted.
 */
#ifndef BAYES_REPORT_HISTORY_H
#define BAYES_REPORT_HISTORY_H

#include "formats/report/section.h"

/* From option "history", which bayes.history gives. */
extern void report_history(const Report *report, const Model *model);

#endif
