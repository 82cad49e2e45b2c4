/*
 * A node's fitted or given parameters, for where there are no observed counts to show.
 */
#ifndef BAYES_REPORT_PARAMETERS_H
#define BAYES_REPORT_PARAMETERS_H

#include "formats/report/section.h"

/* The table has no heading. "potentials" are not shown as percentages. */
extern void report_parameters(const Report *report, const Model *model, const ModelNode *node,
							  bool potentials);

/* How to read such tables; once for each section. */
extern void report_parameters_key(const Report *report, const Model *model);

#endif
