/*
 * Which sections a report has, and in what order.
 */
#include "formats/report/report.h"

#include "formats/report/charts.h"
#include "formats/report/report_classifier.h"
#include "formats/report/report_coefficients.h"
#include "formats/report/report_fit.h"
#include "formats/report/report_graph.h"
#include "formats/report/report_history.h"
#include "formats/report/report_prediction.h"
#include "formats/report/report_questions.h"
#include "formats/report/report_raking.h"
#include "formats/report/report_segments.h"
#include "formats/report/report_sequences.h"
#include "formats/report/withholding.h"
#include "model/nodes/estimates.h"

#define MOST_MEMBERS_IN_FULL 3

const OptionSpec report_options[] = {
	{"title", OPTION_TEXT, "\"Renewals\""},
	{"max_rows", OPTION_INTEGER, "100", 1, 1000, .otherwise = 40},
	{"max_tables", OPTION_INTEGER, "10", 0, 1000, .otherwise = 50},
	{"min_base", OPTION_NUMBER, "30", 0, 1e15},
	{"min_count", OPTION_NUMBER, "5", 0, 1e15},
	{"evaluation", OPTION_OBJECT, "<the result of bayes.evaluate>"},
	{"curves", OPTION_OBJECT, "<the result of bayes.curves>"},
	{"profile", OPTION_OBJECT, "<the result of bayes.profile>"},
	{"history", OPTION_OBJECT, "<what bayes.history gives>"},
	{NULL}};

static void
put_network(const Report *report, const Model *model)
{
	if (model->totals.rows == 0)
		report_finding(report, "This model was imported or written by hand, so its figures are "
							   "given, and not estimated from rows.");
	if (model->target >= 0)
		report_target(report, model);
	if (model->target >= 0)
		report_drivers(report, model);

	/* A reader wants a target's tables before the picture, but they spoil a Markov network. */
	if (model->target < 0 || model->kind->undirected)
		report_network(report, model);
	report_questions(report, model);
	if (model->target >= 0 && !model->kind->undirected)
		report_network(report, model);
}

static void
put_evidence(const Report *report, const Model *model)
{
	if (has_segments(model))
	{
		report_segments(report, model);
		return;
	}
	if (model->kind->form != FORM_LOGIT && predicts_classes(model))
		report_prediction(report, model);
	switch (model->kind->form)
	{
		case FORM_LOGIT:
			report_classifier(report, model);
			break;
		case FORM_LINEAR:
			report_explained(report, model);
			report_importance(report, model);
			break;
		case FORM_SEQUENCES:
			report_sequences(report, model);
			break;
		case FORM_NETWORK:
			(model->kind == &rake_kind ? report_raking : put_network)(report, model);
			break;
		case FORM_AVERAGE:
			break;
	}
	if (has_coefficients(model))
		report_coefficients(report, model);
}

static const char *
member_text(const Model *average, int member)
{
	return psprintf("Member %d: %s", member + 1, average->members[member]->kind->title);
}

static void
put_members(const Report *report, const Model *average)
{
	const int *order = largest_first(average->member_weights, average->n_members);
	int listed = Min(average->n_members, report->most_rows);
	StringInfo out = report->out;
	Bar *bars = new_array(Bar, listed);
	Report inner = *report;
	int full = 0;

	html_heading(out, report->level, "Members");
	for (int i = 0; i < listed; i++)
		bars[i] = (Bar){member_text(average, order[i]), average->member_weights[order[i]],
						html_percent(average->member_weights[order[i]])};
	html_note(out, "The weight of each model in the average.");
	chart_bars(out, bars, listed, 0, 1);
	report_finding(
		report,
		"This is an average of models. The findings below are those of the heaviest, %s, "
		"which has <strong>%s</strong> of the weight.",
		html_text(bars[0].label), html_share(bars[0].value));
	html_left_out(out, listed, average->n_members, "members", "bayes.members");
	inner.level++;
	for (; full < Min(listed, MOST_MEMBERS_IN_FULL) && out->len < REPORT_BYTES; full++)
	{
		const Model *member = average->members[order[full]];
		StringInfo fit = makeStringInfo();
		Report about = inner;

		html_heading(out, report->level, bars[full].label);
		about.out = fit;
		report_fit(&about, member);
		put_evidence(&inner, member);
		appendStringInfoString(out, fit->data);
		inner.findings = NULL;
	}
	html_left_out(out, full, average->n_members, "members' own reports", "bayes.members");
}

static const char *
title_of(const Model *model)
{
	if (model->kind->form == FORM_SEQUENCES)
		return model->kind->title;
	if (model->target >= 0 && !model->schema->vars[model->target]->hidden)
		return question_text(model->schema->vars[model->target]);
	if (has_latent_classes(model))
		return "Segments";
	return model->kind->title;
}

static void
require_use(const Model *model, const Json *options, const char *name, bool applies,
			const char *hint)
{
	if (!applies && json_get(options, name) != NULL)
		bad_argument(errmsg("option \"%s\" does not apply to this model of kind \"%s\"", name,
							model->kind->name),
					 errhint("%s", hint));
}

static void
check_inputs(const Model *model, const Json *options)
{
	const char *hint = "It is for a model that predicts the classes of a column.";

	require_use(model, options, "evaluation", predicts_classes(model), hint);
	require_use(model, options, "curves", predicts_classes(model), hint);
	require_use(model, options, "profile", model->kind == &latent_class_kind && has_segments(model),
				"It is for a model that bayes.latent_class has learnt.");
}

char *
model_to_report(const Model *model, const Json *options, ModelRows rows_of)
{
	StringInfo page = makeStringInfo();
	Report report = {.out = makeStringInfo(),
					 .findings = makeStringInfo(),
					 .offers = makeStringInfo(),
					 .rows_of = rows_of,
					 .options = options,
					 .most_rows = (int) spec_number(options, report_options, "max_rows"),
					 .most_tables = (int) spec_number(options, report_options, "max_tables"),
					 .min_base = spec_number(options, report_options, "min_base"),
					 .min_count = spec_number(options, report_options, "min_count"),
					 .level = 2};
	Report about = report;

	check_inputs(model, options);

	/* The fit is shown last but written first, since the tables may spoil the model. */
	about.out = makeStringInfo();
	about.findings = makeStringInfo();
	report_fit(&about, model);
	report_withholding(&report);
	put_evidence(&report, model);
	if (model->kind->form == FORM_AVERAGE)
		put_members(&report, model);
	report_history(&report, model);

	html_begin(page, option_text(options, "title", title_of(model)));
	html_note(page, sample_markup(model));
	if (report.findings->len + about.findings->len > 0)
		appendStringInfo(page, "<div class=\"findings\"><h2>Findings</h2><ul>\n%s%s</ul></div>\n",
						 report.findings->data, about.findings->data);
	appendStringInfo(page, "%s%s", report.out->data, about.out->data);
	if (report.offers->len > 0)
		appendStringInfo(page, "<p><small>%s.</small></p>\n", report.offers->data);
	html_end(page);
	return page->data;
}
