/*
 * A crosstab on the page: answers down the side, the total and the groups across, and bases below.
 * A table of many groups is cut into blocks that fit a phone and A4, each with the total again.
 */
#include "formats/report/report_crosstab.h"

#include "formats/report/charts.h"
#include "formats/report/withholding.h"

#define MOST_GROUPS 26 /* each has a letter */
#define BLOCK_GROUPS 6

/* The positions of the largest values above "floor", at most "most" of them, in their own order. */
static int
choose_largest(const double *values, int n, double floor, int most, int *chosen)
{
	const int *order = largest_first(values, n);
	bool *marked = new_array(bool, n);
	int found = 0;

	for (int i = 0; i < Min(n, most); i++)
		marked[order[i]] = !(values[order[i]] <= floor);
	for (int i = 0; i < n; i++)
		if (marked[i])
			chosen[found++] = i;
	return found;
}

static double
base_of(const Excerpt *excerpt, int column)
{
	return excerpt->table->columns[excerpt->columns[column]].base;
}

/* Unweighted counts of cells are not stored, so with weights this is an estimate. */
static double
count_of(const Excerpt *excerpt, int row, int column)
{
	const Crosstab *table = excerpt->table;
	double share = crosstab_cell(table, excerpt->rows[row], excerpt->columns[column])->estimate;

	return base_of(excerpt, column) * (kind_is_number(table->var->kind) ? 1 : share);
}

static void
withhold(const Report *report, Excerpt *excerpt)
{
	int n = excerpt->n_columns;
	bool is_set = excerpt->table->var->kind == VAR_SET;
	double *counts = new_array(double, (int64) excerpt->n_rows *n);
	double *bases = new_array(double, n);

	for (int c = 0; c < n; c++)
		bases[c] = base_of(excerpt, c);
	excerpt->withheld_bases = withheld_counts(report, bases, n);
	excerpt->withheld = new_array(bool, (int64) excerpt->n_rows *n);
	for (int r = 0; r < excerpt->n_rows; r++)
		for (int c = 0; c < n; c++)
		{
			double count = counts[r * n + c] = count_of(excerpt, r, c);

			/* The shares of a group whose base is withheld would tell that base. */
			excerpt->withheld[r * n + c] = base_is_withheld(report, bases[c]) ||
										   excerpt->withheld_bases[c] ||
										   count_is_withheld(report, count) ||
										   (is_set && count_is_withheld(report, bases[c] - count));
		}
	withhold_partners(counts, excerpt->n_rows, n, excerpt->withheld);
}

Excerpt
crosstab_excerpt(const Report *report, const Crosstab *table)
{
	Excerpt excerpt = {table, .rows = new_array(int, table->n_rows),
					   .columns = new_array(int, 1 + MOST_GROUPS)};
	double *totals = new_array(double, table->n_rows);
	double *bases = new_array(double, table->n_columns);

	for (int r = 0; r < table->n_rows; r++)
		totals[r] = crosstab_cell(table, r, table->n_columns)->estimate;
	for (int c = 0; c < table->n_columns; c++)
		bases[c] = table->columns[c].base;
	excerpt.n_rows =
		choose_largest(totals, table->n_rows, -INFINITY, report->most_rows, excerpt.rows);
	excerpt.columns[0] = table->n_columns;
	excerpt.n_columns =
		1 + choose_largest(bases, table->n_columns, 0, MOST_GROUPS, excerpt.columns + 1);
	withhold(report, &excerpt);
	return excerpt;
}

static bool
is_withheld(const Excerpt *excerpt, int row, int column)
{
	return excerpt->withheld[row * excerpt->n_columns + column];
}

const CrosstabCell *
excerpt_cell(const Excerpt *excerpt, int row, int column)
{
	const CrosstabCell *cell =
		crosstab_cell(excerpt->table, excerpt->rows[row], excerpt->columns[column]);

	return is_withheld(excerpt, row, column) || isnan(cell->estimate) ? NULL : cell;
}

const char *
excerpt_row_text(const Excerpt *excerpt, int row)
{
	const Variable *var = excerpt->table->var;

	return kind_is_number(var->kind) ? "Average" : answer_text(var, excerpt->rows[row]);
}

const char *
excerpt_column_text(const Excerpt *excerpt, int column)
{
	const Family *family = excerpt->table->family;
	const char *text = "Total";
	int states[MAX_PARENTS];

	if (column > 0)
		family_states(family, excerpt->columns[column], states);
	for (int i = 0; column > 0 && i < family->n_given; i++)
	{
		const char *answer =
			answer_text(excerpt->table->model->schema->vars[family->given[i]], states[i]);

		text = i == 0 ? answer : psprintf("%s / %s", clipped(text), clipped(answer));
	}
	return text;
}

const char *
excerpt_figure(const Excerpt *excerpt, double estimate)
{
	const Variable *var = excerpt->table->var;

	if (variable_is_time(var) && isfinite(estimate))
		return html_text(value_label(var, (Value){.number = rint(estimate)}));
	return kind_is_number(var->kind) ? html_number(estimate) : html_share(estimate);
}

static Bounds
interval_of(const Excerpt *excerpt, const CrosstabCell *cell, int column)
{
	return crosstab_interval(excerpt->table, cell, excerpt->columns[column], REPORT_LEVEL);
}

static const char *
interval_markup(const Excerpt *excerpt, Bounds bounds)
{
	if (isnan(bounds.lower))
		return "";
	if (!kind_is_number(excerpt->table->var->kind))
		return psprintf("<small>%.0f&#8211;%.0f</small>", 100 * bounds.lower, 100 * bounds.upper);
	return psprintf("<small>%s to %s</small>", excerpt_figure(excerpt, bounds.lower),
					excerpt_figure(excerpt, bounds.upper));
}

static const char *
base_markup(const Excerpt *excerpt, int column)
{
	return excerpt->withheld_bases[column] ? WITHHELD : html_count(base_of(excerpt, column));
}

static void
put_bars(StringInfo out, const Excerpt *excerpt)
{
	Bar *bars = new_array(Bar, excerpt->n_rows);

	for (int r = 0; r < excerpt->n_rows; r++)
	{
		const CrosstabCell *cell = excerpt_cell(excerpt, r, 0);

		bars[r] = (Bar){excerpt_row_text(excerpt, r), NAN,
						is_withheld(excerpt, r, 0) ? WITHHELD : html_number(NAN)};
		if (cell != NULL)
		{
			Bounds bounds = interval_of(excerpt, cell, 0);

			bars[r] = (Bar){bars[r].label, cell->estimate, excerpt_figure(excerpt, cell->estimate),
							bounds.lower, bounds.upper};
		}
	}
	chart_bars(out, bars, excerpt->n_rows, 0, 0);
	appendStringInfo(out, "<small>Base: %s</small>\n", base_markup(excerpt, 0));
}

/* For each cell, the letters of the groups that are significantly lower in its row. */
static const char **
find_letters(const Excerpt *excerpt)
{
	const Crosstab *table = excerpt->table;
	int n = excerpt->n_columns;
	const char **letters = new_array(const char *, (int64) excerpt->n_rows *n);

	for (int r = 0; r < excerpt->n_rows && n > 2 && !crosstab_is_too_large(table); r++)
	{
		bool *compared = new_array(bool, table->n_columns);
		const bool *differ;

		for (int c = 1; c < n; c++)
			compared[excerpt->columns[c]] = excerpt_cell(excerpt, r, c) != NULL;
		differ = crosstab_differences(table, excerpt->rows[r], compared, REPORT_LEVEL);
		for (int c = 1; c < n; c++)
		{
			char found[MOST_GROUPS + 1] = {0};

			for (int other = 1, i = 0; other < n; other++)
				if (differ[excerpt->columns[c] * table->n_columns + excerpt->columns[other]] &&
					excerpt_cell(excerpt, r, c)->estimate >
						excerpt_cell(excerpt, r, other)->estimate)
					found[i++] = (char) ('A' + other - 1);
			letters[r * n + c] = found[0] != '\0' ? pstrdup(found) : NULL;
		}
	}
	return letters;
}

/*
 * The gap from the total, from -1 to 1, of which 1 is 30 points or 0.6 standard deviations. A cell
 * whose interval takes in the total has none.
 */
static double
heat_of(const Excerpt *excerpt, int row, const CrosstabCell *cell, Bounds bounds)
{
	const CrosstabCell *total = excerpt_cell(excerpt, row, 0);

	if (total == NULL || (bounds.lower <= total->estimate && total->estimate <= bounds.upper))
		return 0;
	if (!kind_is_number(excerpt->table->var->kind))
		return (cell->estimate - total->estimate) / 0.3;
	return (cell->estimate - total->estimate) /
		   (0.6 * sqrt(total->precision.variance * total->effective_base));
}

double
excerpt_heat(const Excerpt *excerpt, int row, int column)
{
	const CrosstabCell *cell = excerpt_cell(excerpt, row, column);

	return cell != NULL ? heat_of(excerpt, row, cell, interval_of(excerpt, cell, column)) : 0;
}

static void
put_cell(StringInfo out, const Excerpt *excerpt, int row, int column, const char *letters)
{
	const CrosstabCell *cell = excerpt_cell(excerpt, row, column);
	Bounds bounds;

	CHECK_FOR_INTERRUPTS();
	if (cell == NULL)
	{
		html_cell(out, is_withheld(excerpt, row, column) ? WITHHELD : html_number(NAN), 0);
		return;
	}
	bounds = interval_of(excerpt, cell, column);
	html_cell(out,
			  psprintf("%s%s%s", excerpt_figure(excerpt, cell->estimate),
					   letters != NULL ? psprintf("<sup>%s</sup>", letters) : "",
					   interval_markup(excerpt, bounds)),
			  heat_of(excerpt, row, cell, bounds));
}

/* The total, and the groups from "first" up to "end". */
static void
put_block(StringInfo out, const Excerpt *excerpt, const char **letters, int first, int end)
{
	appendStringInfoString(out, "<table class=\"grid\"><thead><tr><th class=\"label\"></th>"
								"<th>Total<small>&#160;</small></th>");
	for (int c = first; c < end; c++)
		appendStringInfo(out, "<th>%s<small>%c</small></th>",
						 html_text(excerpt_column_text(excerpt, c)), 'A' + c - 1);
	appendStringInfoString(out, "</tr></thead><tbody>\n");
	for (int r = 0; r < excerpt->n_rows; r++)
	{
		appendStringInfo(out, "<tr><th class=\"label\">%s</th>",
						 html_text(excerpt_row_text(excerpt, r)));
		for (int c = 0; c < end; c = c == 0 ? first : c + 1)
			put_cell(out, excerpt, r, c, letters[r * excerpt->n_columns + c]);
		appendStringInfoString(out, "</tr>\n");
	}
	appendStringInfoString(out, "<tr class=\"base\"><th class=\"label\">Base</th>");
	for (int c = 0; c < end; c = c == 0 ? first : c + 1)
		html_cell(out, base_markup(excerpt, c), 0);
	appendStringInfoString(out, "</tr></tbody></table>\n");
}

void
report_crosstab(const Report *report, const Excerpt *excerpt)
{
	const Crosstab *table = excerpt->table;
	int groups = excerpt->n_columns - 1;
	int blocks = Max((groups + BLOCK_GROUPS - 1) / BLOCK_GROUPS, 1);
	const char **letters = find_letters(excerpt);
	int filled = 0;

	if (groups == 0 && !kind_is_number(table->var->kind))
		put_bars(report->out, excerpt);
	else
		for (int b = 0; b < blocks; b++)
			put_block(report->out, excerpt, letters, 1 + groups * b / blocks,
					  1 + groups * (b + 1) / blocks);
	for (int c = 0; c < table->n_columns; c++)
		filled += table->columns[c].base > 0;
	html_left_out(report->out, excerpt->n_rows, table->n_rows, "answers, the rarest",
				  "bayes.crosstab");
	html_left_out(report->out, groups, filled, "groups, the smallest", "bayes.crosstab");
	if (groups > 1 && crosstab_is_too_large(table))
		html_note(report->out, "This table is too large to be tested, so it has no letters.");
}

void
report_crosstab_key(const Report *report)
{
	html_note(report->out,
			  "Each column shows the shares of those in it who answered, with 95% confidence "
			  "intervals in small type; its base is how many they are. A letter means that the "
			  "figure is significantly higher than in the column with that letter. Blue is clearly "
			  "above the total, and orange clearly below.");
}
