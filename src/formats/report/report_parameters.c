/*
 * A table of parameters, with a column for each configuration of the parents. Intervals are found
 * only for the cells that are shown.
 */
#include "formats/report/report_parameters.h"

#include "formats/report/grid.h"
#include "formats/report/withholding.h"
#include "model/nodes/estimates.h"
#include "model/nodes/interval.h"

#define MOST_COLUMNS 36

/* What is shown of a node. */
typedef struct Sheet
{
	const Model *model;
	const ModelNode *node;
	bool potentials;
	int *states; /* of each row, unless the variable is a number */
	Grid grid;
} Sheet;

/* The states likeliest in the first configurations, in their own order. */
static int
choose_states(const ModelNode *node, int n_configs, int most, int *states)
{
	double *sums = new_array(double, node_width(node));

	for (int config = 0; config < n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < node_width(node); s++)
			sums[s] += fmax(node_block(node, config)[s], 0);
	}
	return choose_largest(sums, node_width(node), -INFINITY, most, states);
}

static const char *
with_interval(const char *figure, Bounds bounds, const char *(*markup)(double) )
{
	if (isnan(bounds.lower))
		return figure;
	return psprintf("%s<small>%s to %s</small>", figure, markup(bounds.lower),
					markup(bounds.upper));
}

static void
fill_probabilities(Sheet *sheet, int config)
{
	const ModelNode *node = sheet->node;
	bool has_intervals = node->family->counts != NULL && !sheet->model->kind->undirected;

	for (int r = 0; r < sheet->grid.n_rows; r++)
	{
		double value = node_block(node, config)[sheet->states[r]];
		int cell = r * sheet->grid.n_columns + config;

		CHECK_FOR_INTERRUPTS();
		sheet->grid.cells[cell] = sheet->potentials ? html_number(value) : html_percent(value);
		sheet->grid.heat[cell] = sheet->potentials || value < 0.05 ? 0 : value;
		if (has_intervals)
			sheet->grid.cells[cell] = with_interval(
				sheet->grid.cells[cell],
				probability_interval(sheet->model, node, config, sheet->states[r], REPORT_LEVEL),
				html_share);
	}
}

/* The rows are the mean or intercept, any slopes, and the standard deviation. */
static void
fill_moments(Sheet *sheet, int config)
{
	const ModelNode *node = sheet->node;
	const char **cells = sheet->grid.cells + config;
	size_t last = sheet->grid.n_rows - 1;

	cells[0] = with_interval(html_number(node_mean(node, config, NULL)),
							 mean_interval(sheet->model, node, config, REPORT_LEVEL), html_number);
	for (size_t r = 1; r < last; r++)
		cells[r * sheet->grid.n_columns] = html_number(node_block(node, config)[r]);
	cells[last * sheet->grid.n_columns] = html_number(sqrt(node_variance(node, config)));
}

static const char *
row_text(const Sheet *sheet, int row)
{
	const Family *family = sheet->node->family;
	Variable *const *vars = sheet->model->schema->vars;

	if (!kind_is_number(family->kind))
		return answer_text(vars[family->var], sheet->states[row]);
	if (row == 0)
		return family->n_inputs > 0 ? "Intercept" : "Average";
	if (row == sheet->grid.n_rows - 1)
		return "Standard deviation";
	return psprintf("Slope on %s", question_text(vars[family->inputs[row - 1]]));
}

/* Adds the bases, and blanks what rests on too few rows. */
static void
withhold(const Report *report, Sheet *sheet)
{
	const Family *family = sheet->node->family;
	Grid *grid = &sheet->grid;
	int n = grid->n_columns;
	double *bases = new_array(double, n);
	double *counts = new_array(double, (int64) grid->n_rows *n);
	Withheld withheld;

	for (int c = 0; c < n; c++)
	{
		double weight = family_weight(family, c);

		bases[c] = family->base != NULL ? family->base[c] : weight;
		for (int r = 0; r < grid->n_rows && weight > 0; r++)
			counts[r * n + c] =
				kind_is_number(family->kind)
					? bases[c]
					: bases[c] / weight *
						  family_block(family, c)[kind_is_bag(family->kind) + sheet->states[r]];
	}
	withheld = withheld_table(report, counts, bases, grid->n_rows, n, family->kind == VAR_SET);
	for (int c = 0; c < n; c++)
		grid->bases[c] = withheld.bases[c] ? WITHHELD : html_count(bases[c]);
	for (int cell = 0; cell < grid->n_rows * n; cell++)
		if (withheld.cells[cell])
		{
			grid->cells[cell] = WITHHELD;
			grid->heat[cell] = 0;
		}
}

void
report_parameters(const Report *report, const Model *model, const ModelNode *node, bool potentials)
{
	const Family *family = node->family;
	bool is_number = kind_is_number(family->kind);
	int n_columns = Min(family->n_configs, MOST_COLUMNS);
	int most_rows = table_rows(report, n_columns);
	Sheet sheet = {model, node, potentials, new_array(int, most_rows)};
	int n_rows = is_number ? 2 + Min(family->n_inputs, most_rows)
						   : choose_states(node, n_columns, most_rows, sheet.states);

	sheet.grid = grid_create(n_rows, n_columns, false);
	for (int r = 0; r < n_rows; r++)
		sheet.grid.labels[r] = row_text(&sheet, r);
	for (int c = 0; c < n_columns; c++)
	{
		sheet.grid.headings[c] =
			html_text(family->n_given > 0 ? group_text(model, family, c) : "All");
		(is_number ? fill_moments : fill_probabilities)(&sheet, c);
	}
	if (family->counts != NULL)
		withhold(report, &sheet);
	grid_write(report->out, &sheet.grid);
	html_left_out(report->out, n_columns, family->n_configs, "groups", "bayes.tables");
	if (is_number)
		html_left_out(report->out, n_rows - 2, family->n_inputs, "slopes", "bayes.tables");
	else
		html_left_out(report->out, n_rows, node_width(node), "answers, the rarest", "bayes.tables");
}

void
report_parameters_key(const Report *report, const Model *model)
{
	if (model->totals.rows == 0)
		html_note(report->out, "Each column shows the model's figures for one group.");
	else if (why_no_errors(model) != NULL)
		html_note(report->out, psprintf("Each column shows the model's estimates for one group. "
										"They have no intervals. %s",
										why_no_errors(model)));
	else
		html_note(report->out, "Each column shows the model's estimates for one group, with 95% "
							   "credible intervals in small type. Its base is the number of "
							   "observations behind it.");
	if (errors_are_outdated(model))
		html_note(report->out,
				  "The intervals treat expected counts as observed, so they may be too narrow.");
}
