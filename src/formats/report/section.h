/*
 * What the sections of a report share.
 */
#ifndef BAYES_SECTION_H
#define BAYES_SECTION_H

#include "formats/report/html.h"
#include "math/ranking.h"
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

#endif
