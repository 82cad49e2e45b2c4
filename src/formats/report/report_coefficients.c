/*
 * A report's chart of coefficients.
 */
#include "formats/report/report_coefficients.h"

#include "formats/report/charts.h"
#include "formats/report/withholding.h"
#include "model/logit/logit.h"

bool
has_coefficients(const Model *model)
{
	return model->kind->form == FORM_LINEAR ||
		   (model->kind == &logistic_kind && ((const Logit *) model->own)->slots->width == 1);
}

/* Some labels and four figures from a row of a function. */
static void
put_term(StringInfo out, const Json *row, const char *const *labels, int n_labels,
		 const char *const figures[4])
{
	appendStringInfoString(out, "<tr>");
	for (int i = 0; i < n_labels; i++)
		html_label_cell(out, option_text(row, labels[i],
										 strcmp(labels[i], "variable") == 0 ? "(intercept)" : ""));
	for (int i = 0; i < 4; i++)
		html_number_cell(out, option_number(row, figures[i], NAN));
	appendStringInfoString(out, "</tr>\n");
}

void
report_coefficients(const Report *report, const Model *model)
{
	static const char *const labels[] = {"variable", "state"};
	static const char *const figures[] = {"mean", "sd", "lower", "upper"};
	const Json *rows = report->rows_of(model, "coefficients");
	const Json *noise = json_get(model->meta, "noise_sd");
	int shown = Min(rows->n, report->most_rows);
	StringInfo out = report->out;

	html_heading(out, report->level, "Coefficients");
	html_note(out, "Posterior means with 95% credible intervals. A state that shows only zeros is "
				   "the one with which the others are compared.");
	html_table(out, 2, HEADINGS("Variable", "State", "Mean", "SD", "Lower", "Upper"));
	for (int i = 0; i < shown; i++)
		put_term(out, rows->items[i], labels, lengthof(labels), figures);
	html_table_end(out);
	html_left_out(out, shown, rows->n, "coefficients", "bayes.coefficients");
	if (noise != NULL && (noise->kind == JSON_NUMBER || noise->kind == JSON_STRING))
		html_note(out, psprintf("The standard deviation of the noise is %s%s.",
								noise->kind == JSON_NUMBER ? "" : "in column ",
								noise->kind == JSON_NUMBER ? html_number(noise->number)
														   : html_text(noise->text)));
}
