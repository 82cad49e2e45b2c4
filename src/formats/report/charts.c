/*
 * Bar charts, as tables, and line charts, as SVG in percentages.
 */
#include "formats/report/charts.h"

#include "formats/pictures/diagram.h"

#define MOST_POINTS 300
#define PLOT_HEIGHT 180

static const char *const colors[] = {"#2f6bab", "#c8682a", "#2e8b6b",
									 "#8659ad", "#b8405e", "#7a7420"};

typedef struct Scale
{
	double low;
	double high;
} Scale;

static void
widen(Scale *scale, double x)
{
	if (isfinite(x))
		*scale = (Scale){fmin(scale->low, x), fmax(scale->high, x)};
}

/* From 0 to 100. The ends are halved first, so that their difference cannot overflow. */
static double
place(Scale scale, double x)
{
	double range = scale.high / 2 - scale.low / 2;

	return range > 0 ? 100 * fmin(fmax((x / 2 - scale.low / 2) / range, 0), 1) : 0;
}

static void
put_span(StringInfo out, const char *class, Scale scale, double from, double to)
{
	appendStringInfo(out, "<span class=\"%s\" style=\"left:%.1f%%;width:%.1f%%\"></span>", class,
					 place(scale, from), place(scale, to) - place(scale, from));
}

static void
put_bar(StringInfo out, const Bar *bar, Scale scale)
{
	appendStringInfo(out, "<tr><th class=\"label\">%s", html_text(bar->label));
	if (bar->detail != NULL)
		appendStringInfo(out, "<small>%s</small>", bar->detail);
	appendStringInfoString(out, "</th><td class=\"track\"><div>");
	put_span(out, "zero", scale, 0, 0);
	if (!isnan(bar->value))
		put_span(out,
				 bar->faint		  ? "faint"
				 : bar->value < 0 ? "down"
								  : "up",
				 scale, fmin(bar->value, 0), fmax(bar->value, 0));
	if (!isnan(bar->value) && bar->lower < bar->upper)
		put_span(out, "range", scale, bar->lower, bar->upper);
	appendStringInfo(out, "</div></td><td class=\"figure\">%s</td></tr>\n", bar->figure);
}

void
chart_bars(StringInfo out, const Bar *bars, int n, double low, double high)
{
	Scale scale = {0, 0};

	widen(&scale, low);
	widen(&scale, high);
	for (int i = 0; i < n; i++)
	{
		widen(&scale, bars[i].value);
		if (!isnan(bars[i].value) && bars[i].lower < bars[i].upper)
		{
			widen(&scale, bars[i].lower);
			widen(&scale, bars[i].upper);
		}
	}
	appendStringInfoString(out, "<table class=\"bars\"><tbody>\n");
	for (int i = 0; i < n; i++)
		put_bar(out, &bars[i], scale);
	appendStringInfoString(out, "</tbody></table>\n");
}

static bool
is_point(const Series *series, int i)
{
	return isfinite(series->x[i]) && isfinite(series->y[i]);
}

/* The first steps of a long series are the steepest, so only later ones are thinned. */
static bool
is_drawn(const Series *series, int i)
{
	return is_point(series, i) &&
		   (i < MOST_POINTS || i % (1 + series->n / MOST_POINTS) == 0 || i == series->n - 1);
}

static const char *
color_of(const Series *series, int index)
{
	int earlier = 0;

	for (int s = 0; s < index; s++)
		earlier += !series[s].guide;
	return series[index].guide ? "#8795a5" : colors[earlier % lengthof(colors)];
}

static void
put_series(StringInfo out, const Series *series, const char *color, Scale x, Scale y)
{
	int last = -1;

	appendStringInfo(out,
					 "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><polyline "
					 "stroke=\"%s\"%s points=\"",
					 color, series->guide ? " stroke-dasharray=\"5 4\"" : "");
	for (int i = 0; i < series->n; i++)
		if (is_drawn(series, i))
		{
			appendStringInfo(out, "%.1f,%.1f ", place(x, series->x[i]),
							 100 - place(y, series->y[i]));
			last = i;
		}
	appendStringInfoString(out, "\"/></svg>");
	for (int i = 0; i <= last && !series->guide; i++)
		if (i == last || (series->dots && is_drawn(series, i)))
			appendStringInfo(out, "<circle cx=\"%.1f%%\" cy=\"%.1f%%\" r=\"3.5\" fill=\"%s\"/>",
							 place(x, series->x[i]), 100 - place(y, series->y[i]), color);
}

/* Each end, and the middle of an upright axis, in the order in which the page reads them. */
static void
put_ticks(StringInfo out, Axis axis, Scale scale, bool upright)
{
	const char *(*markup)(double) = axis.markup != NULL ? axis.markup : html_number;
	const char *low = axis.ends[0] != NULL ? html_text(axis.ends[0]) : markup(scale.low);
	const char *high = axis.ends[1] != NULL ? html_text(axis.ends[1]) : markup(scale.high);
	const char *middle = !upright && axis.title != NULL ? html_text(axis.title) : "";

	if (scale.low == scale.high)
		high = "";
	else if (upright && axis.ends[0] == NULL)
		middle = markup(scale.low / 2 + scale.high / 2);
	appendStringInfo(out, "<div class=\"%s\"><span>%s</span><span>%s</span><span>%s</span></div>",
					 upright ? "y" : "x", upright ? high : low, middle, upright ? low : high);
}

bool
chart_lines(StringInfo out, const Series *series, int n, Axis x_axis, Axis y_axis)
{
	Scale x = {INFINITY, -INFINITY};
	Scale y = x;

	for (int s = 0; s < n; s++)
		for (int i = 0; i < series[s].n; i++)
			if (is_point(&series[s], i))
			{
				widen(&x, series[s].x[i]);
				widen(&y, series[s].y[i]);
			}
	if (x.low > x.high)
		return false;
	appendStringInfo(out, "<figure class=\"chart\"><div class=\"legend\"><span>%s</span>",
					 y_axis.title != NULL ? html_text(y_axis.title) : "");
	for (int s = 0; s < n; s++)
		if (series[s].name != NULL)
			appendStringInfo(out, "<span style=\"color:%s\">%s %s</span>", color_of(series, s),
							 series[s].guide ? "- -" : "&#9679;", html_text(series[s].name));
	appendStringInfoString(out, "</div>");
	put_ticks(out, y_axis, y, true);
	appendStringInfo(out, "<svg width=\"100%%\" height=\"%d\">", PLOT_HEIGHT);
	for (int percent = 0; percent <= 100; percent += 50)
		appendStringInfo(
			out, "<rect y=\"%d%%\" width=\"100%%\" height=\"0.6\" fill=\"" FAINT_COLOR "\"/>",
			percent);
	for (int s = 0; s < n; s++)
		put_series(out, &series[s], color_of(series, s), x, y);
	appendStringInfoString(out, "</svg>");
	put_ticks(out, x_axis, x, false);
	appendStringInfoString(out, "</figure>\n");
	return true;
}
