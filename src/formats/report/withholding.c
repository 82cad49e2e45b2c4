/*
 * Cell suppression. Each withheld cell is made the corner of a rectangle of withheld cells. Rows
 * could move round that rectangle without changing any sum, so no sum gives a corner away.
 */
#include "formats/report/withholding.h"

/* A count that comes from a share is not quite whole. */
#define SLACK 1e-6

bool
base_is_withheld(const Report *report, double base)
{
	return base > 0 && base + SLACK < fmax(report->min_base, report->min_count);
}

bool
count_is_withheld(const Report *report, double count)
{
	return count > SLACK && count + SLACK < report->min_count;
}

/* Small cells lose least. An empty one is a last resort, since it cannot give up a row. */
static double
cost_of(const double *counts, const bool *withheld, int cell)
{
	if (!(counts[cell] > 0))
		return withheld[cell] ? 1e18 : 1e19;
	return withheld[cell] ? 0 : counts[cell];
}

static void
withhold_rectangle(const double *counts, int n_rows, int n_columns, int cell, bool *withheld)
{
	int row = cell / n_columns;
	int column = cell % n_columns;
	int best[3] = {cell, cell, cell};
	double least = INFINITY;

	for (int r = 0; r < n_rows; r++)
		for (int c = 0; c < n_columns; c++)
		{
			int corners[3] = {row * n_columns + c, r * n_columns + column, r * n_columns + c};
			double cost = 0;

			if ((r == row && n_rows > 1) || (c == column && n_columns > 1) || corners[2] == cell)
				continue;
			for (int i = 0; i < 3; i++)
				cost += corners[i] != cell ? cost_of(counts, withheld, corners[i]) : 0;
			if (cost < least)
			{
				least = cost;
				memcpy(best, corners, sizeof(best));
			}
		}
	for (int i = 0; i < 3; i++)
		withheld[best[i]] = true;
}

void
withhold_partners(const double *counts, int n_rows, int n_columns, bool *withheld)
{
	int n = n_rows * n_columns;
	const bool *first = copy_array(bool, withheld, n);

	for (int cell = 0; cell < n; cell++)
	{
		CHECK_FOR_INTERRUPTS();
		if (first[cell] && counts[cell] > 0)
			withhold_rectangle(counts, n_rows, n_columns, cell, withheld);
	}
}

bool *
withheld_counts(const Report *report, const double *counts, int n)
{
	bool *withheld = new_array(bool, n);
	int found = 0;

	for (int i = 0; i < n; i++)
		found += withheld[i] = count_is_withheld(report, counts[i]);
	if (found == 1)
		withhold_partners(counts, 1, n, withheld);
	return withheld;
}

Withheld
withheld_table(const Report *report, const double *counts, const double *bases, int n_rows,
			   int n_columns, bool items)
{
	Withheld withheld = {new_array(bool, (int64) n_rows *n_columns),
						 withheld_counts(report, bases, n_columns)};
	bool *whole = new_array(bool, n_columns);

	/* The shares of a group whose base is withheld would tell that base. */
	for (int c = 0; c < n_columns; c++)
		whole[c] = withheld.bases[c] || base_is_withheld(report, bases[c]);

	/* One whole column is a tidier partner for another than cells here and there. */
	withhold_partners(bases, 1, n_columns, whole);
	for (int cell = 0; cell < n_rows * n_columns; cell++)
		withheld.cells[cell] =
			whole[cell % n_columns] || count_is_withheld(report, counts[cell]) ||
			(items && count_is_withheld(report, bases[cell % n_columns] - counts[cell]));
	withhold_partners(counts, n_rows, n_columns, withheld.cells);
	return withheld;
}

void
report_withholding(const Report *report)
{
	const char *rules[2];
	int n = 0;

	if (report->min_base > report->min_count)
		rules[n++] =
			psprintf("describes a group of fewer than %s rows", html_number(report->min_base));
	if (report->min_count > 0)
		rules[n++] = psprintf("rests on fewer than %s rows", html_number(report->min_count));
	if (n > 0)
		html_note(report->out, psprintf(WITHHELD " marks a figure that is withheld because it %s, "
												 "or would give away one that does.",
										html_list(rules, n, "or")));
}
