/*
 * A crosstab on the page: answers down the side, the total and the groups across, and bases below.
 */
#include "formats/report/report_crosstab.h"

#include "formats/report/charts.h"
#include "formats/report/grid.h"
#include "formats/report/withholding.h"
#include "model/nodes/estimates.h"

#define MOST_GROUPS 26 /* each has a letter */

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
	double *counts = new_array(double, (int64) excerpt->n_rows *n);
	double *bases = new_array(double, n);
	Withheld withheld;

	for (int c = 0; c < n; c++)
	{
		bases[c] = base_of(excerpt, c);
		for (int r = 0; r < excerpt->n_rows; r++)
			counts[r * n + c] = count_of(excerpt, r, c);
	}
	withheld = withheld_table(report, counts, bases, excerpt->n_rows, n,
							  excerpt->table->var->kind == VAR_SET);
	excerpt->withheld = withheld.cells;
	excerpt->withheld_bases = withheld.bases;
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
	excerpt.columns[0] = table->n_columns;
	excerpt.n_columns =
		1 + choose_largest(bases, table->n_columns, 0, MOST_GROUPS, excerpt.columns + 1);
	excerpt.n_rows = choose_largest(totals, table->n_rows, -INFINITY,
									table_rows(report, excerpt.n_columns), excerpt.rows);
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
excerpt_row_phrase(const Excerpt *excerpt, int row)
{
	const Variable *var = excerpt->table->var;

	if (state_is_gap(var, excerpt->rows[row]))
		return psprintf("%s %s", var->n_states == 2 ? "do not tick" : "have no answer to",
						question_markup(var));
	return psprintf("answer %s to %s", html_quoted(excerpt_row_text(excerpt, row)),
					question_markup(var));
}

const char *
excerpt_column_text(const Excerpt *excerpt, int column)
{
	const Crosstab *table = excerpt->table;

	return column > 0 ? group_text(table->model, table->family, excerpt->columns[column]) : "Total";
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
		return psprintf("<small>%.0f&#8211;%.0f</small>", fmin(100 * bounds.lower, 99),
						fmax(100 * bounds.upper, 1));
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

/* The difference in a number that counts for as much as 100 points: two standard deviations. */
static double
unit_of(const Excerpt *excerpt, int row)
{
	const Crosstab *table = excerpt->table;
	const CrosstabCell *total = crosstab_cell(table, excerpt->rows[row], table->n_columns);

	return kind_is_number(table->var->kind)
			   ? 2 * sqrt(total->precision.variance * total->effective_base)
			   : 1;
}

/* The gap from the total, of which 1 is 30 points. A cell has none unless its interval is clear. */
static double
heat_of(const Excerpt *excerpt, int row, const CrosstabCell *cell, Bounds bounds)
{
	const CrosstabCell *total = excerpt_cell(excerpt, row, 0);

	if (total == NULL || (bounds.lower <= total->estimate && total->estimate <= bounds.upper))
		return 0;

	/* A counted cell lacks an interval for want of rows; segments may have been fitted without. */
	if (isnan(bounds.lower) && !has_latent_classes(excerpt->table->model))
		return 0;
	return (cell->estimate - total->estimate) / (0.3 * unit_of(excerpt, row));
}

Contrast
excerpt_contrast(const Excerpt *excerpt)
{
	const char **letters = find_letters(excerpt);
	int n = excerpt->n_columns;
	Bounds *bounds = new_array(Bounds, n);
	Contrast widest = {0};

	for (int r = 0; r < excerpt->n_rows; r++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int c = 1; c < n; c++)
			if (excerpt_cell(excerpt, r, c) != NULL)
				bounds[c] = interval_of(excerpt, excerpt_cell(excerpt, r, c), c);
		for (int c = 1; c < n; c++)
			for (const char *letter = letters[r * n + c]; letter != NULL && *letter != '\0';
				 letter++)
			{
				int low = *letter - 'A' + 1;
				double gap = (bounds[c].lower - bounds[low].upper) / unit_of(excerpt, r);

				if (gap > widest.gap + 1e-9) /* of two answers, the first wins */
					widest = (Contrast){r, c, low, gap};
			}
	}
	return widest;
}

double
excerpt_heat(const Excerpt *excerpt, int row, int column)
{
	const CrosstabCell *cell = excerpt_cell(excerpt, row, column);

	return cell != NULL ? heat_of(excerpt, row, cell, interval_of(excerpt, cell, column)) : 0;
}

static void
fill_cell(Grid *grid, const Excerpt *excerpt, int row, int column, const char *letters)
{
	const CrosstabCell *cell = excerpt_cell(excerpt, row, column);
	int place = row * grid->n_columns + column;
	Bounds bounds;

	CHECK_FOR_INTERRUPTS();
	if (cell == NULL)
	{
		grid->cells[place] = is_withheld(excerpt, row, column) ? WITHHELD : html_number(NAN);
		return;
	}
	bounds = interval_of(excerpt, cell, column);
	grid->cells[place] = psprintf("%s%s%s", excerpt_figure(excerpt, cell->estimate),
								  letters != NULL ? psprintf("<sup>%s</sup>", letters) : "",
								  interval_markup(excerpt, bounds));
	grid->heat[place] = heat_of(excerpt, row, cell, bounds);
}

static void
put_grid(StringInfo out, const Excerpt *excerpt)
{
	const char **letters = find_letters(excerpt);
	Grid grid = grid_create(excerpt->n_rows, excerpt->n_columns, true);

	for (int r = 0; r < grid.n_rows; r++)
		grid.labels[r] = excerpt_row_text(excerpt, r);
	for (int c = 0; c < grid.n_columns; c++)
	{
		grid.headings[c] =
			psprintf("%s<small>%s</small>", html_text(excerpt_column_text(excerpt, c)),
					 c > 0 ? psprintf("%c", 'A' + c - 1) : "&#160;");
		grid.bases[c] = base_markup(excerpt, c);
		for (int r = 0; r < grid.n_rows; r++)
			fill_cell(&grid, excerpt, r, c, letters[r * grid.n_columns + c]);
	}
	grid_write(out, &grid);
}

void
report_crosstab(const Report *report, const Excerpt *excerpt)
{
	const Crosstab *table = excerpt->table;
	int groups = excerpt->n_columns - 1;
	int filled = 0;

	if (groups == 0 && !kind_is_number(table->var->kind))
		put_bars(report->out, excerpt);
	else
		put_grid(report->out, excerpt);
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
