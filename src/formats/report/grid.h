/*
 * A table of figures that fits a phone and A4 however many columns it has: it is cut into blocks.
 */
#ifndef BAYES_GRID_H
#define BAYES_GRID_H

#include "formats/report/html.h"

typedef struct Grid
{
	int n_rows;
	int n_columns;
	bool has_total;		   /* the first column, which each block repeats */
	const char **labels;   /* text, for each row */
	const char **headings; /* markup, for each column */
	const char **bases;	   /* markup, for each column; or all NULL */
	const char **cells;	   /* markup, row by row */
	double *heat;		   /* of each cell, as for html_cell */
} Grid;

extern Grid grid_create(int n_rows, int n_columns, bool has_total);
extern void grid_write(StringInfo out, const Grid *grid);

/* The positions of the largest values above "floor", at most "most" of them, in their own order. */
extern int choose_largest(const double *values, int n, double floor, int most, int *chosen);

#endif
