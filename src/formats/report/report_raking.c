/*
 * What raking costs in precision, and the margins that it gives. Those were set, not estimated, so
 * they have no intervals.
 */
#include "formats/report/report_raking.h"

#include "formats/report/grid.h"
#include "formats/report/withholding.h"
#include "model/kinds/raking.h"

static void
put_margin(const Report *report, const Model *model, int v)
{
	const Variable *var = model->schema->vars[v];
	const double *factors = ((const Raking *) model->own)->factors[v] + 1;
	const double *shares = model->nodes[v]->params;
	int *states = new_array(int, var->n_states);
	int n = choose_largest(shares, var->n_states, -INFINITY, report->most_rows, states);
	Grid grid = grid_create(n, 2, false);
	double *counts = new_array(double, n);
	double typical = 0;
	const bool *withheld;

	/* Only the ratios of a margin's factors mean anything. This is their mean before raking. */
	for (int s = 0; s < var->n_states; s++)
		typical += factors[s] > 0 ? shares[s] / factors[s] : 0;

	/* A weight and its share give away roughly how many rows the group has. */
	for (int r = 0; r < n; r++)
		if (factors[states[r]] > 0)
			counts[r] = model->totals.rows * shares[states[r]] / factors[states[r]] / typical;
	withheld = withheld_counts(report, counts, n);
	grid.headings[0] = "Weighted share";
	grid.headings[1] = "Relative weight";
	for (size_t r = 0; r < (size_t) n; r++)
	{
		double factor = factors[states[r]] > 0 ? factors[states[r]] * typical : NAN;

		grid.labels[r] = answer_text(var, states[r]);
		grid.cells[2 * r] = html_percent(shares[states[r]]);
		grid.cells[2 * r + 1] = withheld[r] ? WITHHELD : html_rounded(factor);
		grid.heat[2 * r + 1] = withheld[r] ? 0 : log2(factor);
	}
	html_heading(report->out, report->level + 1, question_text(var));
	grid_write(report->out, &grid);
	html_left_out(report->out, n, var->n_states, "answers, the rarest", "bayes.tables");
}

void
report_raking(const Report *report, const Model *model)
{
	int start = ((const Raking *) model->own)->start;
	int margins = model->schema->n - (start >= 0);
	double effect = option_number(model->meta, "design_effect", NAN);
	int shown = 0;

	if (option_bool(model->meta, "converged", true))
		report_finding(report, "The weighted sample matches the population on every margin.");
	else
		report_finding(report, "<strong>The weights do not meet every margin.</strong>");
	if (effect > 0)
		report_finding(report,
					   "Weighting leaves the sample as precise as an unweighted one "
					   "<strong>%s</strong> of its size (a design effect of %s).",
					   html_share(fmin(1 / effect, 1)), html_rounded(effect));
	html_heading(report->out, report->level, "Margins");
	html_note(report->out, "A relative weight above 1 means that the group was too rare in the "
						   "sample and counts for more, before any trimming.");
	for (int v = 0; v < model->schema->n && shown < report->most_tables; v++)
		if (v != start && report->out->len < REPORT_BYTES)
		{
			put_margin(report, model, v);
			shown++;
		}
	html_left_out(report->out, shown, margins, "margins", "bayes.tables");
}
