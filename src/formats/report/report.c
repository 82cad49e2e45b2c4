/*
 * Which sections a report has, and those that show a model as a whole.
 */
#include "formats/report/report.h"

#include "formats/report/report_classifier.h"
#include "formats/report/report_graph.h"
#include "formats/report/report_tables.h"
#include "model/logit/logit.h"
#include "model/stored/stored.h"
#include "model/evidence/evidence.h"

#define MOST_MEMBERS_IN_FULL 3

const OptionSpec report_options[] = {{"title", OPTION_TEXT, "\"Renewals\""},
									 {"max_rows", OPTION_INTEGER, "100", 1, 1000, .otherwise = 40},
									 {"max_tables", OPTION_INTEGER, "10", 0, 1000, .otherwise = 50},
									 {NULL}};

static const char *const summary_labels[][2] = {{"target", "Target"},
												{"variables", "Variables"},
												{"rows", "Rows"},
												{"weight", "Total weight"},
												{"effective_size", "Effective size"},
												{"parameters", "Free parameters"},
												{"log_likelihood", "Log likelihood"},
												{"aic", "AIC"},
												{"bic", "BIC"},
												{"log_evidence", "Log evidence"},
												{"evidence_method", "Evidence method"},
												{"entropy", "Relative entropy"},
												{"starts", "Starts"},
												{"starts_at_best", "Starts at the best fit"},
												{"iterations", "Iterations"},
												{"converged", "Converged"}};

static const char *
scalar_markup(const Json *value)
{
	if (value->kind == JSON_BOOL)
		return value->number != 0 ? "yes" : "no";
	return value->kind == JSON_NUMBER ? html_number(value->number) : html_text(value->text);
}

static void
put_summary(const Report *report, const Model *model)
{
	const Json *summary = report->rows_of(model, "summary")->items[0];
	double rows = option_number(summary, "rows", 0);

	html_heading(report->out, report->level, "Summary");
	appendStringInfo(report->out, "<dl><div><dt>Model</dt><dd>%s</dd></div>",
					 html_text(model->kind->title));
	for (int i = 0; i < (int) lengthof(summary_labels); i++)
	{
		const char *key = summary_labels[i][0];
		const Json *value = json_get(summary, key);
		bool is_size = strcmp(key, "weight") == 0 || strcmp(key, "effective_size") == 0;

		if (value != NULL && !(is_size && fabs(value->number - rows) < 1e-9 * rows))
			appendStringInfo(report->out, "<div><dt>%s</dt><dd>%s</dd></div>", summary_labels[i][1],
							 scalar_markup(value));
	}
	appendStringInfoString(report->out, "</dl>\n");
	if (rows == 0)
		html_note(report->out, "This model was not learnt from rows, so it has no figures of fit.");
	if (!option_bool(summary, "likelihood_is_exact", true))
		html_note(report->out, "The log likelihood, AIC and BIC are approximate.");
	if (evidence_ignores_design(model))
		html_note(report->out,
				  model->kind == &logistic_kind
					  ? "AIC and BIC do not allow for the sample's design."
					  : "AIC, BIC and the evidence do not allow for the sample's design.");
	if (!option_bool(summary, "converged", true))
		html_note(report->out, "<strong>The fit stopped before it converged.</strong>");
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

static void
put_coefficients(const Report *report, const Model *model)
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
		put_row(out, rows->items[i], labels, lengthof(labels), figures);
	html_table_end(out);
	html_left_out(out, shown, rows->n, "coefficients", "bayes.coefficients");
	if (noise != NULL && (noise->kind == JSON_NUMBER || noise->kind == JSON_STRING))
		html_note(out,
				  psprintf("The standard deviation of the noise is %s%s.",
						   noise->kind == JSON_NUMBER ? "" : "in column ", scalar_markup(noise)));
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

static void
put_trace(const Report *report, const Model *model)
{
	const Json *trace = meta_field(model->meta, "trace", JSON_ARRAY, "model");

	if (trace == NULL || trace->n == 0)
		return;
	html_heading(report->out, report->level, "Convergence");
	html_note(report->out, "The objective of the winning start, by iteration.");
	if (!html_line_chart(report->out, trace, "iteration"))
		html_note(report->out, "It was never finite.");
}

static void
put_model(const Report *report, const Model *model)
{
	ModelForm form = model->kind->form;

	put_summary(report, model);
	if (form == FORM_LOGIT)
	{
		report_held_out(report, model);
		report_classes(report, model);
	}
	if (form == FORM_LINEAR || form == FORM_LOGIT)
		report_importance(report, model);
	if (form == FORM_LINEAR ||
		(model->kind == &logistic_kind && ((const Logit *) model->own)->slots->width == 1))
		put_coefficients(report, model);
	else if (form == FORM_LOGIT)
		put_effects(report, model);
	if (model->kind->conditional)
		put_trace(report, model);
	if (model->kind->conditional || form == FORM_AVERAGE)
		return;
	report_network(report, model);
	if (form == FORM_NETWORK && model->target >= 0)
	{
		if (model->schema->vars[model->target]->hidden)
			report_profiles(report, model);
		report_drivers(report, model);
	}
	put_trace(report, model);
	report_tables(report, model);
}

static void
put_members(const Report *report, const Model *average)
{
	const int *order = largest_first(average->member_weights, average->n_members);
	int listed = Min(average->n_members, report->most_rows);
	StringInfo out = report->out;
	Report inner = *report;
	int full = 0;

	html_heading(out, report->level, "Members");
	html_table(out, 2, HEADINGS("Member", "Model", "Weight", ""));
	for (int i = 0; i < listed; i++)
	{
		appendStringInfo(out, "<tr><td class=\"label\">%d</td>", order[i] + 1);
		html_label_cell(out, average->members[order[i]]->kind->title);
		html_number_cell(out, average->member_weights[order[i]]);
		html_bar_cell(out, average->member_weights[order[i]]);
		appendStringInfoString(out, "</tr>\n");
	}
	html_table_end(out);
	html_left_out(out, listed, average->n_members, "members", "bayes.members");
	inner.level++;
	for (; full < Min(listed, MOST_MEMBERS_IN_FULL) && out->len < REPORT_BYTES; full++)
	{
		const Model *member = average->members[order[full]];

		html_heading(out, report->level,
					 psprintf("Member %d: %s", order[full] + 1, member->kind->title));
		put_model(&inner, member);
	}
	html_left_out(out, full, average->n_members, "members' own reports", "bayes.members");
}

char *
model_to_report(const Model *model, const Json *options, ModelRows rows_of)
{
	Report report = {makeStringInfo(), rows_of,
					 (int) spec_number(options, report_options, "max_rows"),
					 (int) spec_number(options, report_options, "max_tables"), 2};
	const char *title = model->kind->title;

	if (model->target >= 0 && !model->schema->vars[model->target]->hidden)
		title = psprintf("%s: %s", title, model->schema->vars[model->target]->name);
	html_begin(report.out, option_text(options, "title", title));
	put_model(&report, model);
	if (model->kind->form == FORM_AVERAGE)
		put_members(&report, model);
	html_end(report.out);
	return report.out->data;
}
