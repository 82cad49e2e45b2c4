/*
 * Writing a web page: its frame, numbers and tables.
 */
#include "formats/report/html.h"

#include "formats/report/style.h"
#include "formats/text.h"

#include "mb/pg_wchar.h"

#define MOST_CHARACTERS 300

void
html_begin(StringInfo out, const char *text)
{
	appendStringInfo(out,
					 "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
					 "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
					 "<meta http-equiv=\"Content-Security-Policy\" "
					 "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
					 "<title>%s</title>\n<style>%s</style></head>\n<body>\n",
					 html_text(text), report_style);
	html_heading(out, 1, text);
}

void
html_end(StringInfo out)
{
	appendStringInfoString(out, "</body></html>");
}

const char *
html_text(const char *text)
{
	int length = pg_mbcharcliplen(
		text, (int) strnlen(text, (size_t) MOST_CHARACTERS * MAX_MULTIBYTE_CHAR_LEN),
		MOST_CHARACTERS);

	if (text[length] == '\0')
		return markup_text(text);
	return psprintf("%s&#8230;", markup_text(pnstrdup(text, length)));
}

const char *
html_number(double x)
{
	if (isnan(x))
		return "&#8211;";
	if (isinf(x))
		return x > 0 ? "&#8734;" : "-&#8734;";
	if (fabs(x) >= 1000 && fabs(x) < 1e12)
		return psprintf("%.*f", x == rint(x) ? 0 : 1, x);
	return psprintf("%.4g", x == 0 ? 0 : x);
}

const char *
html_rounded(double x)
{
	if (!(fabs(x) < 1e12) || x == 0)
		return html_number(x);
	return fabs(x) < 100 ? psprintf("%.3g", x)
						 : psprintf("%s%s", x < 0 ? "-" : "", html_count(fabs(x)));
}

/* Only what is impossible reads 0%, and only what is certain 100%. */
const char *
html_percent(double share)
{
	if (isnan(share))
		return html_number(share);
	if (share > 0 && share < 0.001)
		return share < 0.0001 ? "&lt;0.01%" : psprintf("%.2f%%", 100 * share);
	return share > 0.999 && share < 1 ? "&gt;99.9%" : psprintf("%.1f%%", 100 * share);
}

const char *
html_share(double share)
{
	if (isnan(share))
		return html_number(share);
	if (share > 1e-12 && share <= 0.005)
		return "&lt;1%";
	return share >= 0.995 && share < 1 - 1e-12 ? "&gt;99%" : psprintf("%.0f%%", 100 * share + 0.0);
}

const char *
html_count(double count)
{
	if (!(count >= 0 && count < 1e15))
		return html_number(count);
	count = rint(count);
	if (count < 1000)
		return psprintf("%.0f", count);
	return psprintf("%s,%03.0f", html_count(floor(count / 1000)), fmod(count, 1000));
}

const char *
html_quoted(const char *text)
{
	return psprintf("<q>%s</q>", html_text(text));
}

const char *
html_list(const char *const *markups, int n, const char *conjunction)
{
	const char *list = n > 0 ? markups[0] : "";

	for (int i = 1; i < n; i++)
		list = i < n - 1 ? psprintf("%s, %s", list, markups[i])
						 : psprintf("%s %s %s", list, conjunction, markups[i]);
	return list;
}

void
html_heading(StringInfo out, int level, const char *text)
{
	appendStringInfo(out, "<h%d>%s</h%d>\n", level, html_text(text), level);
}

void
html_note(StringInfo out, const char *markup)
{
	appendStringInfo(out, "<p>%s</p>\n", markup);
}

void
html_left_out(StringInfo out, int64 shown, int64 all, const char *plural, const char *where)
{
	if (shown < all)
		appendStringInfo(
			out, "<p class=\"omitted\">Left out: %lld of %lld %s. See <code>%s</code>.</p>\n",
			(long long) (all - shown), (long long) all, plural, where);
}

void
html_table(StringInfo out, int n_labels, const char *const *headings)
{
	appendStringInfoString(out, "<div class=\"wide\"><table><thead><tr>");
	for (int i = 0; headings[i] != NULL; i++)
		appendStringInfo(out, "<th%s>%s</th>", i < n_labels ? " class=\"label\"" : "",
						 html_text(headings[i]));
	appendStringInfoString(out, "</tr></thead><tbody>\n");
}

void
html_table_end(StringInfo out)
{
	appendStringInfoString(out, "</tbody></table></div>\n");
}

void
html_label_cell(StringInfo out, const char *text)
{
	appendStringInfo(out, "<td class=\"label\">%s</td>", html_text(text));
}

void
html_number_cell(StringInfo out, double x)
{
	appendStringInfo(out, "<td>%s</td>", html_number(x));
}

void
html_cell(StringInfo out, const char *markup, double heat)
{
	if (fabs(heat) >= 0.01)
		appendStringInfo(out, "<td style=\"background:rgba(%s,%.2f)\">%s</td>",
						 heat > 0 ? "91,148,208" : "232,145,80", 0.1 + 0.45 * fmin(fabs(heat), 1),
						 markup);
	else
		appendStringInfo(out, "<td>%s</td>", markup);
}

void
html_tiles(StringInfo out, const Tile *tiles, int n)
{
	appendStringInfoString(out, "<dl>");
	for (int i = 0; i < n; i++)
		appendStringInfo(out, "<div><dt>%s</dt><dd>%s</dd></div>", html_text(tiles[i].label),
						 tiles[i].figure);
	appendStringInfoString(out, "</dl>\n");
}
