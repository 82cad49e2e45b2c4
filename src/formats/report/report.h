/*
 * A model of any form as one web page, whose size is bounded whatever the model's.
 */
#ifndef BAYES_REPORT_H
#define BAYES_REPORT_H

#include "formats/report/html.h"
#include "model/model.h"

/* No further table is begun once the page is this long. */
#define REPORT_BYTES 1000000

/* The rows that the SQL function of this name gives for a model: objects that leave out NULLs. */
typedef const Json *(*ModelRows)(const Model *model, const char *function);

typedef struct Report
{
	StringInfo out;
	ModelRows rows_of;
	int most_rows;
	int most_tables;
	int level; /* of a section's heading */
} Report;

extern const OptionSpec report_options[];

/* report.c. Spoils a Markov network for any other use. */
extern char *model_to_report(const Model *model, const Json *options, ModelRows rows_of);
extern int *largest_first(const double *values, int n);

/* report_graph.c */
extern double inference_cost(const Model *model); /* in cells; infinite if far too many */
extern void report_network(const Report *report, const Model *model);
extern void report_drivers(const Report *report, const Model *model);

/* report_tables.c */
extern void report_profiles(const Report *report, const Model *model);
extern void report_tables(const Report *report, const Model *model);

#endif
