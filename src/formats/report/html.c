/*
 * Writing a web page: its frame, numbers, tables and a line chart.
 */
#include "formats/report/html.h"

#include "formats/pictures/diagram.h"

#include "mb/pg_wchar.h"

#define MOST_CHARACTERS 120
#define MOST_POINTS 300
#define PLOT_LEFT 96
#define PLOT_TOP 12
#define PLOT_WIDTH 520
#define PLOT_HEIGHT 160

static const char style[] =
	"body{font:15px/1.45 Helvetica,Arial,sans-serif;color:" TEXT_COLOR ";background:#fff;"
	"max-width:1040px;margin:32px auto;padding:0 20px;overflow-wrap:break-word;"
	"print-color-adjust:exact}"
	"h1{font-size:28px}h2{font-size:20px;margin:36px 0 10px;border-bottom:1px solid " FAINT_COLOR
	"}h3{font-size:17px;margin:24px 0 6px}h4{margin:20px 0 4px}"
	"p{color:" EDGE_COLOR ";margin:6px 0}.omitted{color:#8a5a12}"
	"dl{display:grid;grid-template-columns:repeat(auto-fill,minmax(150px,1fr));gap:8px}"
	"dl div{background:#f3f6fa;border-radius:6px;padding:8px 12px}dl div:first-child{grid-column:span 2}"
	"dt,small{font-size:12px;color:" EDGE_COLOR "}dd{margin:0;font-size:18px}"
	"small{display:block;white-space:normal}"
	".wide,figure{overflow-x:auto;margin:8px 0}figure svg{max-width:100%;height:auto}"
	"table{border-collapse:collapse;font-variant-numeric:tabular-nums}tr{break-inside:avoid}"
	"th{max-width:200px}th,td{padding:4px 10px;text-align:right;border-bottom:1px solid #e4e9ef}"
	"td{white-space:nowrap}thead th{border-bottom:2px solid " FAINT_COLOR ";vertical-align:bottom}"
	".label{text-align:left;white-space:normal;max-width:300px}"
	".bar{width:260px}.bar div{height:12px;border-radius:2px;background:#5b8bbf}";

void
html_begin(StringInfo out, const char *text)
{
	appendStringInfo(out,
					 "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
					 "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
					 "<meta http-equiv=\"Content-Security-Policy\" "
					 "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
					 "<title>%s</title>\n<style>%s</style></head>\n<body>\n",
					 html_text(text), style);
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
html_bar_cell(StringInfo out, double share)
{
	appendStringInfo(out, "<td class=\"bar\"><div style=\"width:%.1f%%\"></div></td>",
					 share > 0 ? 100 * fmin(share, 1) : 0);
}

static bool
is_point(const Json *value)
{
	return value->kind == JSON_NUMBER && isfinite(value->number);
}

static void
put_tick(StringInfo out, int x, int y, const char *anchor, const char *markup)
{
	appendStringInfo(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>", x, y, anchor,
					 markup);
}

static void
put_axes(StringInfo out, double low, double high, int last, const char *x_text)
{
	int bottom = PLOT_TOP + PLOT_HEIGHT;

	appendStringInfo(out, "<path d=\"M%d,%dV%dh%d\" fill=\"none\" stroke=\"" FAINT_COLOR "\"/>",
					 PLOT_LEFT, PLOT_TOP, bottom, PLOT_WIDTH);
	put_tick(out, PLOT_LEFT - 8, PLOT_TOP + 4, "end", html_number(high));
	if (low < high)
		put_tick(out, PLOT_LEFT - 8, bottom + 4, "end", html_number(low));
	put_tick(out, PLOT_LEFT, bottom + 18, "middle", "0");
	put_tick(out, PLOT_LEFT + PLOT_WIDTH / 2, bottom + 18, "middle", html_text(x_text));
	if (last > 0)
		put_tick(out, PLOT_LEFT + PLOT_WIDTH, bottom + 18, "middle", html_number(last));
}

bool
html_line_chart(StringInfo out, const Json *values, const char *x_text)
{
	int stride = 1 + values->n / MOST_POINTS;
	int last = values->n - 1;
	double low = INFINITY;
	double high = -INFINITY;
	double x = PLOT_LEFT;
	double y = PLOT_TOP;

	for (int i = 0; i <= last; i++)
		if (is_point(values->items[i]))
		{
			low = fmin(low, values->items[i]->number);
			high = fmax(high, values->items[i]->number);
		}
	if (low > high)
		return false;
	appendStringInfoString(out,
						   "<figure class=\"chart\"><svg width=\"644\" height=\"200\" "
						   "viewBox=\"0 0 644 200\" font-size=\"12\" fill=\"" EDGE_COLOR "\">");
	put_axes(out, low, high, last, x_text);
	appendStringInfoString(
		out, "<polyline fill=\"none\" stroke=\"#2f6bab\" stroke-width=\"2\" points=\"");

	/* The first steps are the steepest, so only later ones are thinned. */
	for (int i = 0; i <= last; i++)
		if (is_point(values->items[i]) && (i < MOST_POINTS || i % stride == 0 || i == last))
		{
			/* The ends are halved first, so that their difference cannot overflow. */
			double range = high / 2 - low / 2;
			double drop = range > 0 ? (high / 2 - values->items[i]->number / 2) / range : 0;

			x = PLOT_LEFT + (double) PLOT_WIDTH * i / Max(last, 1);
			y = PLOT_TOP + PLOT_HEIGHT * drop;
			appendStringInfo(out, "%.1f,%.1f ", x, y);
		}
	appendStringInfo(
		out, "\"/><circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"#2f6bab\"/></svg></figure>\n", x,
		y);
	return true;
}
