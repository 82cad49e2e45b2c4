/*
 * The sections of a report on a logit model, and the key drivers of any model that has importance.
 */
#include "formats/report/report_classifier.h"

#include "assess/drift.h"
#include "assess/importance/importance.h"
#include "assess/importance/trend.h"
#include "formats/report/charts.h"
#include "formats/report/report_effects.h"
#include "formats/report/report_prediction.h"
#include "formats/report/withholding.h"

#define MOST_DRIVERS 15
#define NAMED_DRIVERS 3
#define FEW_GAPS 0.1

static void
put_base_rates(const Report *report, const Model *model, const BaseRates *rates)
{
	const Variable *target = model->schema->vars[model->target];
	const int *order = largest_first(rates->shares, target->n_states);
	int shown = Min(target->n_states, report->most_rows);
	Bar *bars = new_array(Bar, shown);

	for (int i = 0; i < shown; i++)
	{
		int k = shown < target->n_states ? order[i] : i;

		bars[i] = (Bar){answer_text(target, k), rates->withheld[k] ? NAN : rates->shares[k],
						rates->withheld[k] ? WITHHELD : html_percent(rates->shares[k])};
	}
	html_heading(report->out, report->level, "Base rates");
	html_note(report->out,
			  psprintf("The share of rows with each answer to %s.", question_markup(target)));
	chart_bars(report->out, bars, shown, 0, 0);
	html_left_out(report->out, shown, target->n_states, "classes", "bayes.predict_proba");
}

/* Markup for the end of a scale that lies in a direction; NULL if its states have no order. */
static const char *
end_of_scale(const Model *model, const Variable *var, double direction)
{
	Levels levels = levels_of_states(var, baseline_of(model, var).counts);

	return levels.n < 2 ? NULL
						: answer_markup(var, levels.states[direction > 0 ? levels.n - 1 : 0]);
}

/* Markup for what a direction of 1 makes greater. */
static const char *
rising_outcome(const Model *model)
{
	const Variable *target = model->schema->vars[model->target];
	const char *end;

	if (target->kind != VAR_CATEGORICAL)
		return question_markup(target);
	end = ((const Logit *) model->own)->slots->width == 1
			  ? answer_markup(target, target->n_states - 1)
			  : end_of_scale(model, target, 1);
	if (end == NULL)
		return NULL;
	return psprintf(target->n_states == 2 ? "the chance of %s" : "the lean towards %s", end);
}

/* Codes often run against their meaning, so a direction names the answer at its end. */
static const char *
direction_markup(const Model *model, const Importance *input)
{
	const Variable *var = model->schema->vars[input->var];
	const char *end;

	if (isnan(input->direction) || input->direction == 0)
		return NULL;
	if (kind_is_number(var->kind))
		return input->direction > 0 ? "&#9650; Rises with this number"
									: "&#9660; Falls as this number rises";
	if (is_tick_box(var))
		return input->direction > 0 ? "&#9650; Higher if ticked" : "&#9660; Lower if ticked";
	end = var->kind == VAR_CATEGORICAL ? end_of_scale(model, var, 1) : NULL;
	if (end == NULL)
		return input->direction > 0 ? "&#9650; Higher if answered" : "&#9660; Lower if answered";
	return psprintf("%s %s %s", input->direction > 0 ? "&#9650; Higher" : "&#9660; Lower",
					var->n_states == 2 ? "with" : "towards", end);
}

/* A question that only some were asked shows its base. */
static const char *
detail_markup(const Report *report, const Model *model, const Importance *input)
{
	const char *direction = direction_markup(model, input);
	double rows =
		model->totals.weighting == WEIGHTING_FREQUENCY ? model->totals.weight : model->totals.rows;
	double gaps = rows - input->base;
	const char *base;

	if (!(gaps > FEW_GAPS * rows) || base_is_withheld(report, input->base) ||
		base_is_withheld(report, gaps))
		return direction;
	base =
		psprintf("%s by %s", is_tick_box(model->schema->vars[input->var]) ? "Ticked" : "Answered",
				 html_count(input->base));
	return direction != NULL ? psprintf("%s. %s", direction, base) : base;
}

static void
name_drivers(const Report *report, const Model *model, const Importance *inputs, int n)
{
	const char *others[NAMED_DRIVERS];
	bool is_clear = n == 1 || inputs[0].lower > inputs[1].upper;
	int named = 0;

	for (int i = 1; i < Min(n, NAMED_DRIVERS); i++)
		others[named++] = psprintf("%s (%s)", question_markup(model->schema->vars[inputs[i].var]),
								   html_share(inputs[i].share));
	report_finding(report,
				   "<strong>%s matters most</strong>, with %s of what the model explains%s.%s",
				   question_markup(model->schema->vars[inputs[0].var]), html_share(inputs[0].share),
				   is_clear ? "" : ", though its lead may be chance",
				   named == 0 ? ""
							  : psprintf(" Next %s %s.", named == 1 ? "is" : "are",
										 html_list(others, named, "and")));
}

/* Returns the inputs that have a share, largest first. */
static const Importance *
put_drivers(const Report *report, const Model *model, int *n)
{
	StringInfo out = report->out;
	const Importance *inputs = NULL;
	const char *outcome = NULL;
	Bar bars[MOST_DRIVERS];
	double unshared = 0;
	int all = 0;
	int shown;

	html_heading(out, report->level, "Key drivers");
	if (importance_has_rows(model))
		inputs = model_importance(model, REPORT_LEVEL, &all, &unshared);
	for (*n = 0; *n < all && inputs[*n].share > 0;)
		++*n;
	if (*n == 0)
	{
		const char *why = inputs == NULL ? "There are too few rows to tell the inputs from chance."
										 : "No input explains more than chance would.";

		html_note(out, why);
		report_finding(report, "%s", why);
		return NULL;
	}
	shown = Min(*n, Min(report->most_rows, MOST_DRIVERS));
	for (int i = 0; i < shown; i++)
	{
		bars[i] = (Bar){question_text(model->schema->vars[inputs[i].var]),
						inputs[i].share,
						html_percent(inputs[i].share),
						inputs[i].lower,
						inputs[i].upper,
						detail_markup(report, model, &inputs[i])};
		if (bars[i].lower < bars[i].upper)
			bars[i].figure = psprintf("%s<small>%.1f&#8211;%.1f</small>", bars[i].figure,
									  100 * bars[i].lower, 100 * bars[i].upper);
		if (fabs(inputs[i].direction) > 0 && outcome == NULL)
			outcome = rising_outcome(model);
	}
	name_drivers(report, model, inputs, *n);
	html_note(
		out,
		psprintf("Each question's share of what the model explains, with a 95%% interval. "
				 "This is association, not cause.%s",
				 outcome != NULL ? psprintf(" Arrows show the direction of %s.", outcome) : ""));
	chart_bars(out, bars, shown, 0, 0);
	if (*n < all)
		html_note(out,
				  psprintf("Of the %d questions, %d cannot be told from chance.%s", all, all - *n,
						   unshared > 0.25
							   ? psprintf(" Together they still carry %s of the predictions.",
										  html_share(unshared))
							   : ""));
	html_left_out(out, shown, *n, "drivers, the weakest", "bayes.importance");
	return inputs;
}

void
report_importance(const Report *report, const Model *model)
{
	put_drivers(report, model, &(int){0});
}

void
report_classifier(const Report *report, const Model *model)
{
	const Variable *target = model->schema->vars[model->target];
	BaseRates rates = base_rates(report, model);
	const Importance *drivers;
	int *vars;
	int n;

	if (!is_tick_box(target) && state_is_gap(target, target->n_states - 1))
		report_finding(report,
					   "<strong>Having no answer counts as an outcome</strong>, so the drivers "
					   "also reflect who was asked. To leave those rows out, take the target off "
					   "<code>missing_as_state</code>, or name it to <code>bayes.suggest</code>.");
	put_base_rates(report, model, &rates);
	report_prediction(report, model);
	drivers = put_drivers(report, model, &n);
	vars = new_array(int, n);
	for (int i = 0; i < n; i++)
		vars[i] = drivers[i].var;
	report_effects(report, model, &rates, vars, n);
}
