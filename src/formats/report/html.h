/*
 * The pieces of a web page that needs no script or outside file. Every "text" is escaped here, and
 * every "markup" is written as it is.
 */
#ifndef BAYES_HTML_H
#define BAYES_HTML_H

#include "base/json.h"

#include "lib/stringinfo.h"

extern void html_begin(StringInfo out, const char *text);
extern void html_end(StringInfo out);

/* These return markup. NaN is a dash, and a long text is cut short. */
extern const char *html_text(const char *text);
extern const char *html_number(double x);
extern const char *html_rounded(double x);	   /* to three figures, or a whole number */
extern const char *html_percent(double share); /* to a tenth of a point */
extern const char *html_share(double share);   /* to a whole point */
extern const char *html_count(double count);   /* whole, with commas */
extern const char *html_quoted(const char *text);
extern const char *html_list(const char *const *markups, int n, const char *conjunction);

extern void html_heading(StringInfo out, int level, const char *text);
extern void html_note(StringInfo out, const char *markup);

/* Silent if all are shown. "where" names the function that gives the rest. */
extern void html_left_out(StringInfo out, int64 shown, int64 all, const char *plural,
						  const char *where);

/* The first "n_labels" columns hold text and the rest numbers. The headings end with NULL. */
#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
extern void html_table(StringInfo out, int n_labels, const char *const *headings);
extern void html_table_end(StringInfo out);
extern void html_label_cell(StringInfo out, const char *text);
extern void html_number_cell(StringInfo out, double x);

/* Shaded blue for a "heat" up to 1, and orange for one down to -1. */
extern void html_cell(StringInfo out, const char *markup, double heat);

typedef struct Tile
{
	const char *label;	/* text */
	const char *figure; /* markup */
} Tile;

extern void html_tiles(StringInfo out, const Tile *tiles, int n);

#endif
