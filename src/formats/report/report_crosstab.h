/*
 * One question's answers in total and in each group, as a report shows them.
 */
#ifndef BAYES_REPORT_CROSSTAB_H
#define BAYES_REPORT_CROSSTAB_H

#include "assess/crosstab/crosstab.h"
#include "formats/report/section.h"

/* What the page shows of a crosstab. Findings must come from this too, and so omit what it does. */
typedef struct Excerpt
{
	const Crosstab *table;
	int n_rows;
	int *rows; /* in the order of the scale */
	int n_columns;
	int *columns; /* the total is first */

	/* These go by place in the excerpt, row by row. */
	bool *withheld;
	bool *withheld_bases;
} Excerpt;

/* The table must be filled, by crosstab_count or crosstab_latent. */
extern Excerpt crosstab_excerpt(const Report *report, const Crosstab *table);

/* A cell by its place in the excerpt; NULL if it is withheld or empty. */
extern const CrosstabCell *excerpt_cell(const Excerpt *excerpt, int row, int column);

/* Markup for what the people in a row do, to follow their share in a sentence. */
extern const char *excerpt_row_phrase(const Excerpt *excerpt, int row);

/* Text, not yet escaped. */
extern const char *excerpt_row_text(const Excerpt *excerpt, int row);
extern const char *excerpt_column_text(const Excerpt *excerpt, int column);

/* Markup for a share or a mean. */
extern const char *excerpt_figure(const Excerpt *excerpt, double estimate);

/* A cell's clear gap from the total, where 1 is 30 points or 0.6 standard deviations; or 0. */
extern double excerpt_heat(const Excerpt *excerpt, int row, int column);

/* Two cells of a row that differ significantly, by their places in the excerpt. */
typedef struct Contrast
{
	int row;
	int high;
	int low;
	double gap; /* between their intervals, as a share or its like; 0 if there is no contrast */
} Contrast;

/* The one with the widest gap. */
extern Contrast excerpt_contrast(const Excerpt *excerpt);

/* The table, shaded against the total, or bars if it has no groups. It has no heading. */
extern void report_crosstab(const Report *report, const Excerpt *excerpt);

/* How to read such tables; once for each section. */
extern void report_crosstab_key(const Report *report);

#endif
