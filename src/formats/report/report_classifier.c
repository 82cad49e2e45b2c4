/*
 * How well a logit model predicts, and the base rates that it has to beat.
 */
#include "formats/report/report_classifier.h"

#include "assess/importance/importance.h"
#include "formats/report/report_coefficients.h"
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

static void
put_held_out(const Report *report, const Model *model)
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

static void
put_classes(const Report *report, const Model *model)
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

static void
put_share(StringInfo out, const char *name, const Importance *input, double largest)
{
	appendStringInfoString(out, "<tr>");
	html_label_cell(out, name);
	html_label_cell(out, input->direction > 0 ? "raises" : input->direction < 0 ? "lowers" : "");
	html_number_cell(out, input->base);
	appendStringInfo(out, "<td>%s</td><td>%s</td><td>%s</td>", html_percent(input->lower),
					 html_percent(input->upper), html_percent(input->share));
	html_bar_cell(out, input->share / largest);
	appendStringInfoString(out, "</tr>\n");
}

void
report_importance(const Report *report, const Model *model)
{
	StringInfo out = report->out;
	const Variable *target = model->schema->vars[model->target];
	const Importance *inputs;
	int shown = 0;
	int n;

	html_heading(out, report->level, "Key drivers");
	if (!importance_has_rows(model))
	{
		html_note(out, "There are too few rows to tell the inputs from chance.");
		return;
	}
	inputs = model_importance(model, 0.95, &n, &(double){0});
	if (n == 0 || inputs[0].share == 0)
	{
		html_note(out, "No input explains more than chance would.");
		return;
	}
	html_note(out, psprintf("Each input's share of what the model explains of <strong>%s</strong>, "
							"with a 95%% interval. This is association, not cause.",
							html_text(target->name)));
	if (target->n_states == 2)
		html_note(out, psprintf("Directions are those of the chance of <strong>%s</strong>.",
								html_text(target->states[1])));
	html_table(out, 2, HEADINGS("Variable", "Direction", "Base", "Lower", "Upper", "Share", ""));
	for (; shown < Min(n, report->most_rows) && inputs[shown].share > 0; shown++)
		put_share(out, model->schema->vars[inputs[shown].var]->name, &inputs[shown],
				  inputs[0].share);
	html_table_end(out);
	html_left_out(out, shown, n, "inputs", "bayes.importance");
}

/* Some labels and four figures from a row of a function. */
static void
put_row(StringInfo out, const Json *row, const char *const *labels, int n_labels,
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

/* Marks the "n" rows whose effects lie most standard deviations from zero. */
static bool *
clearest_effects(const Json *rows, int n)
{
	double *clarities = new_array(double, rows->n);
	bool *chosen = new_array(bool, rows->n);
	const int *order;

	for (int i = 0; i < rows->n; i++)
		clarities[i] = fabs(option_number(rows->items[i], "effect", NAN)) /
					   option_number(rows->items[i], "sd", NAN);
	order = largest_first(clarities, rows->n);
	for (int i = 0; i < n; i++)
		chosen[order[i]] = true;
	return chosen;
}

static void
put_effects(const Report *report, const Model *model)
{
	static const char *const labels[] = {"class", "variable", "state"};
	static const char *const figures[] = {"effect", "lower", "upper", "base"};
	const Json *rows = report->rows_of(model, "effects");
	int shown = Min(rows->n, report->most_rows);
	const bool *chosen = clearest_effects(rows, shown);
	StringInfo out = report->out;

	html_heading(out, report->level, "Effects");
	html_note(out,
			  "What each answer adds to the log-odds of the class, beside the average answer, "
			  "with 95% credible intervals. A row without a state is for one unit of a number.");
	html_table(out, 3, HEADINGS("Class", "Variable", "State", "Effect", "Lower", "Upper", "Base"));
	for (int i = 0; i < rows->n; i++)
		if (chosen[i])
			put_row(out, rows->items[i], labels, lengthof(labels), figures);
	html_table_end(out);
	html_left_out(out, shown, rows->n, "effects, the least clear", "bayes.effects");
}

void
report_classifier(const Report *report, const Model *model)
{
	put_held_out(report, model);
	put_classes(report, model);
	report_importance(report, model);
	if (!has_coefficients(model))
		put_effects(report, model);
}
