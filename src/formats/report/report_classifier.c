/*
 * How well a logit model predicts, and the base rates that it has to beat.
 */
#include "formats/report/report_classifier.h"

#include "model/logit/logit.h"

static void
put_loss(StringInfo out, const char *label, double loss, double largest)
{
	appendStringInfoString(out, "<tr>");
	html_label_cell(out, label);
	html_number_cell(out, loss);
	html_bar_cell(out, largest > 0 ? loss / largest : 0);
	appendStringInfoString(out, "</tr>\n");
}

void
report_held_out(const Report *report, const Model *model)
{
	double loss = option_number(model->meta, "held_out_log_loss", NAN);
	double base = option_number(model->meta, "base_log_loss", NAN);
	StringInfo out = report->out;

	if (isnan(loss) || isnan(base))
		return;
	html_heading(out, report->level, "Prediction");
	html_note(out, loss < base ? psprintf("On held-out rows, the model's log loss is "
										  "<strong>%s</strong> below that of the base rates.",
										  html_percent(1 - loss / base))
							   : "<strong>On held-out rows, the model does no better than the "
								 "base rates.</strong>");
	html_table(out, 1, HEADINGS("Predicted from", "Log loss", ""));
	put_loss(out, "The base rates", base, fmax(base, loss));
	put_loss(out, "This model", loss, fmax(base, loss));
	html_table_end(out);
	html_note(out, "Lower is better. The same rows tuned the model, so its figure is a little "
				   "optimistic; bayes.cross_validate gives an independent one.");
}

void
report_classes(const Report *report, const Model *model)
{
	const Logit *logit = model->own;
	const Variable *target = model->schema->vars[model->target];
	const double *counts = slot_counts(logit, 0);
	const int *order = largest_first(counts, target->n_states);
	int shown = Min(target->n_states, report->most_rows);
	double total = slot_weight(logit, 0);
	StringInfo out = report->out;

	html_heading(out, report->level, "Base rates");
	html_table(out, 1, HEADINGS("Class", "Share", ""));
	for (int i = 0; i < shown; i++)
	{
		appendStringInfoString(out, "<tr>");
		html_label_cell(out, value_label(target, (Value){.code = order[i]}));
		appendStringInfo(out, "<td>%s</td>", html_percent(counts[order[i]] / total));
		html_bar_cell(out, counts[order[i]] / total);
		appendStringInfoString(out, "</tr>\n");
	}
	html_table_end(out);
	html_left_out(out, shown, target->n_states, "classes", "bayes.predict_proba");
}
