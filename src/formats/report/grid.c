/*
 * Writing a table of figures in blocks, and choosing what goes in it.
 */
#include "formats/report/grid.h"

#include "math/ranking.h"

/* Beside the labels and any total. */
#define BLOCK_COLUMNS 6

Grid
grid_create(int n_rows, int n_columns, bool has_total)
{
	int64 cells = (int64) n_rows * n_columns;

	return (Grid){n_rows,
				  n_columns,
				  has_total,
				  new_array(const char *, n_rows),
				  new_array(const char *, n_columns),
				  new_array(const char *, n_columns),
				  new_array(const char *, cells),
				  new_array(double, cells)};
}

static void
put_block(StringInfo out, const Grid *grid, const int *columns, int n)
{
	appendStringInfo(out, "<table class=\"grid%s\"><thead><tr><th class=\"label\"></th>",
					 grid->n_columns <= 2 ? " narrow" : "");
	for (int i = 0; i < n; i++)
		appendStringInfo(out, "<th>%s</th>", grid->headings[columns[i]]);
	appendStringInfoString(out, "</tr></thead><tbody>\n");
	for (int r = 0; r < grid->n_rows; r++)
	{
		int first = r * grid->n_columns;

		appendStringInfo(out, "<tr><th class=\"label\">%s</th>", html_text(grid->labels[r]));
		for (int i = 0; i < n; i++)
			html_cell(out, grid->cells[first + columns[i]], grid->heat[first + columns[i]]);
		appendStringInfoString(out, "</tr>\n");
	}
	if (n > 0 && grid->bases[0] != NULL)
	{
		appendStringInfoString(out, "<tr class=\"base\"><th class=\"label\">Base</th>");
		for (int i = 0; i < n; i++)
			html_cell(out, grid->bases[columns[i]], 0);
		appendStringInfoString(out, "</tr>");
	}
	appendStringInfoString(out, "</tbody></table>\n");
}

void
grid_write(StringInfo out, const Grid *grid)
{
	int others = grid->n_columns - grid->has_total;
	int blocks = Max((others + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS, 1);

	for (int b = 0; b < blocks; b++)
	{
		int columns[1 + BLOCK_COLUMNS] = {0};
		int n = grid->has_total;

		for (int c = others * b / blocks; c < others * (b + 1) / blocks; c++)
			columns[n++] = grid->has_total + c;
		put_block(out, grid, columns, n);
	}
}

int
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
