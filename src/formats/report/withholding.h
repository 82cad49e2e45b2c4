/*
 * Leaving out the figures that rest on few rows. What is withheld must leave no trace in a finding,
 * a shade or the geometry of a chart.
 */
#ifndef BAYES_WITHHOLDING_H
#define BAYES_WITHHOLDING_H

#include "formats/report/section.h"

/* The markup that stands in place of a figure. */
#define WITHHELD "*"

/* Whether to withhold the figures that describe a group of so many rows. */
extern bool base_is_withheld(const Report *report, double base);

/* Whether a count, or the share that it makes, is too small to show. Zero is not. */
extern bool count_is_withheld(const Report *report, double count);

/*
 * Adds cells to those "withheld" until none follows from the others by subtraction. The table is
 * held row by row. Its rows' and columns' sums are taken as known, unless there is only one.
 */
extern void withhold_partners(const double *counts, int n_rows, int n_columns, bool *withheld);

/* Which to withhold of some counts whose sum is known, such as the sizes of the classes. */
extern bool *withheld_counts(const Report *report, const double *counts, int n);

typedef struct Withheld
{
	bool *cells;
	bool *bases;
} Withheld;

/*
 * What to withhold of a table of shares, given its counts and each column's base. In a table of
 * "items", those who did not tick one are a cell too.
 */
extern Withheld withheld_table(const Report *report, const double *counts, const double *bases,
							   int n_rows, int n_columns, bool items);

/* Says what the mark means, if anything may have been withheld. */
extern void report_withholding(const Report *report);

#endif
