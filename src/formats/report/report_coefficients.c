/*
 * A regression's coefficients as a chart, and the clearest of them in words.
 */
#include "formats/report/report_coefficients.h"

#include "formats/report/charts.h"
#include "formats/report/grid.h"
#include "formats/report/withholding.h"
#include "model/kinds/regression.h"
#include "model/logit/logit.h"

#define MOST_DESCRIBED 3

/* A row of bayes.coefficients. */
typedef struct Coefficient
{
	const Variable *var; /* NULL for an intercept or a threshold */
	const char *code;
	int state; /* -1 for a number */
	double mean;
	double sd;
	double lower;
	double upper;
	bool withheld;
	const struct Coefficient *reference; /* the answer with which it is compared; or NULL */
} Coefficient;

bool
has_coefficients(const Model *model)
{
	return model->kind->form == FORM_LINEAR ||
		   (model->kind == &logistic_kind && ((const Logit *) model->own)->slots->width == 1);
}

/* Under sampling weights this is an estimate. */
static double
rows_with(const Model *model, int var, int state)
{
	const Family *family = model->nodes[var]->family;
	double weight = family->counts != NULL ? family_weight(family, 0) : 0;

	if (family->counts == NULL || weight == 0)
		return 0;
	return (state >= 0 ? family->counts[kind_is_bag(family->kind) + state] : weight) *
		   (family->base != NULL ? family->base[0] / weight : 1);
}

/* A variable's rows are together. One whose reference is withheld would give that away. */
static Coefficient *
read_coefficients(const Report *report, const Model *model, const Json *rows)
{
	Coefficient *all = new_array(Coefficient, rows->n);
	const Coefficient **references = new_array(const Coefficient *, model->schema->n);
	int *vars = new_array(int, rows->n);
	bool hides_reference = false;

	for (int i = 0; i < rows->n; i++)
	{
		const Json *row = rows->items[i];
		const char *name = option_text(row, "variable", NULL);
		int v = vars[i] = name != NULL ? schema_find(model->schema, name) : -1;
		Coefficient *own = &all[i];

		*own = (Coefficient){v >= 0 ? model->schema->vars[v] : NULL,
							 option_text(row, "state", NULL),
							 -1,
							 option_number(row, "mean", NAN),
							 option_number(row, "sd", NAN),
							 option_number(row, "lower", NAN),
							 option_number(row, "upper", NAN)};
		if (v < 0)
			continue;
		own->state = own->code != NULL ? variable_find(own->var, span_of(own->code)) : -1;
		own->withheld = base_is_withheld(report, rows_with(model, v, own->state));
		if (own->state >= 0 && own->mean == 0 && own->sd == 0 && references[v] == NULL &&
			rows_with(model, v, own->state) > 0)
		{
			references[v] = own;
			hides_reference |= own->withheld;
		}
	}
	for (int i = 0; i < rows->n; i++)
	{
		all[i].reference = vars[i] >= 0 ? references[vars[i]] : NULL;
		all[i].withheld |= all[i].reference != NULL && all[i].reference->withheld;
		all[i].withheld |=
			vars[i] < 0 && (hides_reference || base_is_withheld(report, model->totals.rows));
	}
	return all;
}

static bool
is_clear(const Coefficient *own)
{
	return !own->withheld && (own->lower > 0 || own->upper < 0);
}

static Bar
bar_of(const Coefficient *own)
{
	double unit = kind_is_number(own->var->kind) ? sqrt(variance_or_one(own->var)) : 1;
	Bar bar = {question_text(own->var), NAN, WITHHELD};

	if (own->state < 0)
		bar.detail = variable_is_time(own->var) ? "for each day later" : "for each unit more";
	else if (own->reference == NULL)
		bar.detail = answer_markup(own->var, own->state);
	else
		bar.detail = psprintf("%s rather than %s", answer_markup(own->var, own->state),
							  answer_markup(own->var, own->reference->state));
	if (own->withheld)
		return bar;
	return (Bar){bar.label,
				 unit * own->mean,
				 psprintf("%s<small>%s to %s</small>", html_rounded(own->mean),
						  html_rounded(own->lower), html_rounded(own->upper)),
				 unit * own->lower,
				 unit * own->upper,
				 bar.detail,
				 !is_clear(own)};
}

/* What a positive coefficient raises. */
static const char *
outcome_markup(const Model *model)
{
	const Variable *target = model->schema->vars[model->target];

	if (model->kind->form == FORM_LINEAR)
		return question_markup(target);
	if (target->n_states == 2)
		return psprintf("the odds of %s", answer_markup(target, 1));
	return psprintf("the odds of an answer nearer to %s",
					answer_markup(target, target->n_states - 1));
}

static void
describe(const Report *report, const Model *model, const Coefficient *own)
{
	const char *cause =
		own->state >= 0
			? psprintf("with %s on %s", bar_of(own).detail, question_markup(own->var))
			: psprintf("%s of %s", variable_is_time(own->var) ? "for each day" : "for each unit",
					   question_markup(own->var));

	if (model->kind->form == FORM_LINEAR)
		report_finding(report, "Other things equal, %s is <strong>%s %s</strong> %s.",
					   outcome_markup(model), html_rounded(fabs(own->mean)),
					   own->mean > 0 ? "higher" : "lower", cause);
	else if (fabs(own->mean) < 0.1)
		report_finding(report, "Other things equal, %s are <strong>%s%% %s</strong> %s.",
					   outcome_markup(model), html_rounded(100 * fabs(expm1(own->mean))),
					   own->mean > 0 ? "higher" : "lower", cause);
	else
		report_finding(report, "Other things equal, %s are <strong>%s times</strong> as high %s.",
					   outcome_markup(model), html_rounded(exp(own->mean)), cause);
}

/* The clearest coefficient of each of a few variables. A logit has other findings already. */
static void
put_findings(const Report *report, const Model *model, const Coefficient *all, const int *order,
			 int n)
{
	const Variable *described[MOST_DESCRIBED] = {NULL};
	int most = model->kind->form == FORM_LINEAR ? MOST_DESCRIBED : 1;
	int found = 0;

	for (int i = 0; i < n && found < most; i++)
	{
		const Coefficient *own = &all[order[i]];
		bool is_new = own->var != NULL && is_clear(own);

		for (int j = 0; j < found; j++)
			is_new &= described[j] != own->var;
		if (is_new)
		{
			describe(report, model, own);
			described[found++] = own->var;
		}
	}
}

static void
put_constants(const Report *report, const Model *model, const Coefficient *all, int n)
{
	const Json *noise = json_get(model->meta, "noise_sd");
	StringInfo text = makeStringInfo();

	for (int i = 0; i < Min(n, report->most_rows) && all[i].var == NULL; i++)
		appendStringInfo(
			text, "The %s is %s. ",
			all[i].code != NULL ? psprintf("threshold %s", html_quoted(all[i].code)) : "intercept",
			all[i].withheld ? WITHHELD
							: psprintf("%s (%s to %s)", html_number(all[i].mean),
									   html_number(all[i].lower), html_number(all[i].upper)));
	if (noise != NULL && noise->kind == JSON_NUMBER)
		appendStringInfo(text, "The standard deviation of the noise is %s.",
						 html_number(noise->number));
	else if (noise != NULL && noise->kind == JSON_STRING)
		appendStringInfo(text, "The standard deviation of the noise is in column %s.",
						 html_text(noise->text));
	if (text->len > 0)
		html_note(report->out, text->data);
}

void
report_coefficients(const Report *report, const Model *model)
{
	const Json *rows = report->rows_of(model, "coefficients");
	const Coefficient *all = read_coefficients(report, model, rows);
	double *clarities = new_array(double, rows->n);
	int *chosen = new_array(int, rows->n);
	Bar *bars = new_array(Bar, rows->n);
	int n_terms = 0;
	int shown;

	for (int i = 0; i < rows->n; i++)
	{
		bool is_term = all[i].var != NULL && !(all[i].mean == 0 && all[i].sd == 0);

		clarities[i] = !is_term ? -1 : all[i].withheld ? 0 : fabs(all[i].mean) / all[i].sd;
		n_terms += is_term;
	}
	shown = choose_largest(clarities, rows->n, -1, report->most_rows, chosen);
	for (int i = 0; i < shown; i++)
		bars[i] = bar_of(&all[chosen[i]]);
	html_heading(report->out, report->level, "Coefficients");
	html_note(
		report->out,
		psprintf("What each input adds to %s%s, other things equal, with a 95%% credible "
				 "interval. Grey bars may be chance. A number's bar is drawn for one standard "
				 "deviation of it, so that bars can be compared.",
				 model->kind->form == FORM_LINEAR ? "" : "the logarithm of ",
				 outcome_markup(model)));
	chart_bars(report->out, bars, shown, 0, 0);
	html_left_out(report->out, shown, n_terms, "coefficients, the least clear",
				  "bayes.coefficients");
	put_constants(report, model, all, rows->n);
	put_findings(report, model, all, largest_first(clarities, rows->n), rows->n);
}

void
report_explained(const Report *report, const Model *model)
{
	const Regression *regression = regression_of(model);

	if (regression->learns_noise && regression->intercept &&
		model->totals.rows > regression->p + 1 &&
		margin_squares(model->schema->vars[model->target], model_margin(model, model->target)) > 0)
		report_finding(report,
					   "The inputs account for about <strong>%s</strong> of the variation in %s.",
					   html_share(fmax(1 - regression->variance / regression->spread, 0)),
					   outcome_markup(model));
}
