/*
 * A report's picture and key drivers.
 */
#ifndef BAYES_REPORT_GRAPH_H
#define BAYES_REPORT_GRAPH_H

#include "formats/report/section.h"

extern double inference_cost(const Model *model); /* in cells; infinite if far too many */
extern void report_network(const Report *report, const Model *model);
extern void report_drivers(const Report *report, const Model *model); /* of a network */

#endif
