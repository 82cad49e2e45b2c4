/*
 * Charts that stretch to the page's width while their text keeps its size.
 */
#ifndef BAYES_CHARTS_H
#define BAYES_CHARTS_H

#include "formats/report/html.h"

typedef struct Bar
{
	const char *label;	/* text */
	double value;		/* NaN for no bar, as when it is withheld */
	const char *figure; /* markup, shown beside the bar */
	double lower;		/* the interval, which is drawn only if lower < upper */
	double upper;
	const char *detail; /* markup in small type under the label; or NULL */
	bool faint;			/* a yardstick, or a value that may be chance */
} Bar;

/* Bars start from zero, to either side. The scale takes in them all, and "low" and "high". */
extern void chart_bars(StringInfo out, const Bar *bars, int n, double low, double high);

typedef struct Series
{
	const char *name; /* text for the legend; or NULL */
	int n;
	const double *x;
	const double *y; /* a point is left out unless both are finite */
	bool dots;		 /* marks every point, and not only the last */
	bool guide;		 /* a dashed grey line to compare with */
} Series;

typedef struct Axis
{
	const char *title;			   /* text; or NULL */
	const char *(*markup)(double); /* of a tick; html_number if NULL */
	const char *ends[2];		   /* text in place of the first and last ticks, such as dates */
} Axis;

/* The axes span the points. Writes nothing, and returns false, if there are none. */
extern bool chart_lines(StringInfo out, const Series *series, int n, Axis x, Axis y);

#endif
