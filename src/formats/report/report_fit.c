/*
 * The line under a report's title, and its last section.
 */
#include "formats/report/report_fit.h"

#include "formats/report/charts.h"
#include "model/evidence/evidence.h"
#include "model/stored/stored.h"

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

	html_heading(report->out, report->level, "About the model");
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
	if (!option_bool(summary, "likelihood_is_exact", true))
		html_note(report->out, "The log likelihood, AIC and BIC are approximate.");
	if (evidence_ignores_design(model) && json_get(summary, "aic") != NULL)
		html_note(report->out,
				  model->kind == &logistic_kind
					  ? "AIC and BIC do not allow for the sample's design."
					  : "AIC, BIC and the evidence do not allow for the sample's design.");
	if (!option_bool(summary, "converged", true) && model->kind != &rake_kind)
		report_finding(report, "<strong>The fit stopped before it converged,</strong> so its "
							   "figures may not be the best ones.");
}

static void
put_trace(const Report *report, const Model *model)
{
	const Json *trace = meta_field(model->meta, "trace", JSON_ARRAY, "model");
	int n = trace != NULL ? trace->n : 0;
	double *steps = new_array(double, n);
	double *values = new_array(double, n);

	for (int i = 0; i < n; i++)
	{
		steps[i] = i;
		values[i] = trace->items[i]->kind == JSON_NUMBER ? trace->items[i]->number : NAN;
	}
	chart_lines(report->out, &(Series){NULL, n, steps, values}, 1, (Axis){"Iteration"},
				(Axis){"The objective of the fit"});
}

void
report_fit(const Report *report, const Model *model)
{
	put_summary(report, model);
	put_trace(report, model);
}

const char *
sample_markup(const Model *model)
{
	const Totals *totals = &model->totals;
	StringInfo text = makeStringInfo();

	appendStringInfoString(text, html_text(model->kind->title));
	if (totals->rows > 0)
		appendStringInfo(text, ", from %s %s", html_count(totals->rows),
						 totals->rows == 1 ? "row" : "rows");
	if (totals->rows > 0 && totals->weighting == WEIGHTING_FREQUENCY && model->kind != &rake_kind)
		appendStringInfo(text, " that stand for %s cases", html_count(totals->weight));
	appendStringInfoChar(text, '.');
	if (totals->weighting == WEIGHTING_SAMPLING && model->kind != &rake_kind)
		appendStringInfoString(text, " Figures are weighted; bases are not.");
	if (totals->design != NULL && totals->design->kind != DESIGN_WEIGHTS)
		appendStringInfoString(text, " Intervals allow for the sample's design.");
	return text->data;
}
