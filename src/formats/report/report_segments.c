/*
 * Segments: their sizes, the answers that set each apart, and then every question. Outside columns,
 * which a profile holds, are shown in the same way as the questions that made the segments.
 */
#include "formats/report/report_segments.h"

#include "assess/drift.h"
#include "formats/report/report_crosstab.h"
#include "formats/report/report_effects.h"
#include "formats/report/withholding.h"
#include "infer/by_class.h"
#include "math/special.h"
#include "model/nodes/estimates.h"

#define MOST_DESCRIBED 8 /* segments with a finding */
#define TRAITS 2		 /* in each finding */
#define GLANCE_ROWS 12
#define GLANCE_COLUMNS 7

/* A gap from the total that is worth a sentence, in the units of excerpt_heat. */
#define NOTABLE_GAP 0.2

/* Below this relative entropy, the segments overlap much. */
#define DISTINCT_ENTROPY 0.6

/* The questions of one model, by class. */
typedef struct Banner
{
	const Model *model;
	int n_classes;
	int n;
	int all; /* those beyond "n" are left out */
	Excerpt *questions;
} Banner;

/* One segment's figure for one answer. */
typedef struct Trait
{
	const Excerpt *question;
	int row;
	int column;
	double gap;
} Trait;

bool
has_segments(const Model *model)
{
	if (!has_latent_classes(model) || model->target < 0)
		return false;
	model = model_by_class(model);
	for (int i = 0; i < model->n_nodes; i++)
	{
		const ModelNode *node = model->nodes[i];

		if (node->family->counts == NULL || !(is_class_or_item(model, node) || node->covariate))
			return false;
	}
	return model->nodes[model->target]->family->n_parents == 0;
}

static Excerpt
excerpt_of(const Report *report, const Model *model, int var)
{
	Crosstab *table = crosstab_create(model, model->nodes[var]->family, NULL);

	crosstab_latent(table);
	return crosstab_excerpt(report, table);
}

static Banner
banner_of(const Report *report, const Model *model)
{
	Banner banner = {model, model->schema->vars[model->target]->n_states,
					 .questions = new_array(Excerpt, model->schema->n)};

	for (int v = 0; v < model->schema->n; v++)
	{
		const Variable *var = model->schema->vars[v];

		CHECK_FOR_INTERRUPTS();
		if (var->hidden || v == model->target || variable_is_empty(var) ||
			model->nodes[v]->covariate)
			continue;
		banner.all++;
		if (var->kind != VAR_WORDS)
			banner.questions[banner.n++] = excerpt_of(report, model, v);
	}
	return banner;
}

/* The place of a class among a question's columns, or -1 if none of it answered. */
static int
column_of(const Excerpt *question, int class)
{
	for (int c = 1; c < question->n_columns; c++)
		if (question->columns[c] == class)
			return c;
	return -1;
}

/* As excerpt_heat, which has no scale for a mean without a sampling error. */
static double
gap_of(const Excerpt *question, int row, int column)
{
	double gap = excerpt_heat(question, row, column);
	Baseline margin;

	if (!isnan(gap) || !kind_is_number(question->table->var->kind))
		return gap;
	margin = baseline_of(question->table->model, question->table->var);
	return (excerpt_cell(question, row, column)->estimate -
			excerpt_cell(question, row, 0)->estimate) /
		   (0.6 * sqrt(margin.counts[2] / margin.known));
}

/* A share stands out by being common, and a mean by being far either way. */
static Trait
strongest_trait(const Excerpt *question, int class)
{
	Trait best = {question, .column = column_of(question, class)};

	for (int r = 0; r < question->n_rows && best.column > 0; r++)
	{
		double gap = gap_of(question, r, best.column);

		if (question->table->var->kind != VAR_CATEGORICAL)
			gap = fabs(gap);
		if (gap > best.gap)
			best = (Trait){question, r, best.column, gap};
	}
	return best;
}

/* One for each question, the strongest first. */
static Trait *
traits_of(const Banner *banner, int class)
{
	Trait *traits = new_array(Trait, banner->n);
	Trait *sorted = new_array(Trait, banner->n);
	double *gaps = new_array(double, banner->n);
	const int *order;

	for (int q = 0; q < banner->n; q++)
	{
		CHECK_FOR_INTERRUPTS();
		traits[q] = strongest_trait(&banner->questions[q], class);
		gaps[q] = traits[q].gap;
	}
	order = largest_first(gaps, banner->n);
	for (int q = 0; q < banner->n; q++)
		sorted[q] = traits[order[q]];
	return sorted;
}

static const char *
trait_markup(const Trait *trait)
{
	const Excerpt *question = trait->question;
	const Variable *var = question->table->var;
	const char *own =
		excerpt_figure(question, excerpt_cell(question, trait->row, trait->column)->estimate);
	const char *total = excerpt_figure(question, excerpt_cell(question, trait->row, 0)->estimate);

	if (kind_is_number(var->kind))
		return psprintf("%s averages %s (%s overall)", question_markup(var), own, total);
	return psprintf("%s %s (%s overall)", own, excerpt_row_phrase(question, trait->row), total);
}

/* Markup for what sets a class apart, or NULL if nothing does. */
static const char *
description_of(const Banner *banner, int class, int most)
{
	const Trait *traits = traits_of(banner, class);
	const char *markups[TRAITS];
	int n = 0;

	for (; n < Min(banner->n, most) && traits[n].gap >= NOTABLE_GAP; n++)
		markups[n] = trait_markup(&traits[n]);
	return n > 0 ? html_list(markups, n, "and") : NULL;
}

static void
describe_segments(const Report *report, const Excerpt *sizes, const Banner *items,
				  const Banner *outside)
{
	for (int r = 0; r < Min(sizes->n_rows, MOST_DESCRIBED); r++)
	{
		const CrosstabCell *size = excerpt_cell(sizes, r, 0);
		const char *answers = description_of(items, sizes->rows[r], TRAITS);
		const char *others = outside != NULL ? description_of(outside, sizes->rows[r], 1) : NULL;

		if (size == NULL)
			continue;
		report_finding(report, "<strong>%s (%s)</strong>: %s.%s",
					   html_text(excerpt_row_text(sizes, r)), html_share(size->estimate),
					   answers != NULL ? answers : "nothing shown here sets it clearly apart",
					   others != NULL ? psprintf(" Also, %s.", others) : "");
	}
}

static bool
holds_row(const Trait *traits, int n, const Trait *trait)
{
	for (int i = 0; i < n; i++)
		if (traits[i].question == trait->question && traits[i].row == trait->row)
			return true;
	return false;
}

/* The same number of traits for each class, each row once. Returns how many. */
static int
choose_glance(const Banner *banner, Trait *rows)
{
	int n = 0;

	for (int class = 0; class < banner->n_classes; class ++)
	{
		const Trait *traits = traits_of(banner, class);
		int end = n + GLANCE_ROWS / banner->n_classes;

		for (int q = 0; q < banner->n && n < end && traits[q].gap >= NOTABLE_GAP; q++)
			if (!holds_row(rows, n, &traits[q]))
				rows[n++] = traits[q];
	}
	return n;
}

static void
put_glance_cell(StringInfo out, const Trait *trait, int column)
{
	const Excerpt *question = trait->question;
	const CrosstabCell *cell = column >= 0 ? excerpt_cell(question, trait->row, column) : NULL;

	if (cell != NULL)
		html_cell(out, excerpt_figure(question, cell->estimate),
				  gap_of(question, trait->row, column));
	else
		html_cell(out, column >= 0 ? WITHHELD : html_number(NAN), 0);
}

/* It would only repeat a few tables, and many segments would not fit across a phone. */
static void
put_glance(const Report *report, const Banner *banner)
{
	const Variable *classes = banner->model->schema->vars[banner->model->target];
	StringInfo out = report->out;
	Trait rows[GLANCE_ROWS];
	int n = banner->n < 3 || banner->n_classes > GLANCE_COLUMNS ? 0 : choose_glance(banner, rows);

	if (n == 0)
		return;
	html_heading(out, report->level, "What sets them apart");
	html_note(out, "The answers in which each segment is furthest from the total. Blue is clearly "
				   "above the total, and orange clearly below.");
	appendStringInfoString(
		out, "<table class=\"grid glance\"><thead><tr><th class=\"label\"></th><th>Total</th>");
	for (int class = 0; class < banner->n_classes; class ++)
		appendStringInfo(out, "<th>%s</th>", html_text(answer_text(classes, class)));
	appendStringInfoString(out, "</tr></thead><tbody>\n");
	for (const Trait *row = rows; row < rows + n; row++)
	{
		appendStringInfo(out, "<tr><th class=\"label\"><small>%s</small>%s</th>",
						 html_text(question_text(row->question->table->var)),
						 html_text(excerpt_row_text(row->question, row->row)));
		put_glance_cell(out, row, 0);
		for (int class = 0; class < banner->n_classes; class ++)
			put_glance_cell(out, row, column_of(row->question, class));
		appendStringInfoString(out, "</tr>\n");
	}
	appendStringInfoString(out, "</tbody></table>\n");
}

static void
put_questions(const Report *report, const Banner *banner)
{
	StringInfo out = report->out;
	int shown = 0;

	for (; shown < Min(banner->n, report->most_tables) && out->len < REPORT_BYTES; shown++)
	{
		html_heading(out, report->level + 1, question_text(banner->questions[shown].table->var));
		report_crosstab(report, &banner->questions[shown]);
	}
	html_left_out(out, shown, banner->all, "questions", "bayes.crosstab");
}

static void
note_errors(const Report *report, const Model *model)
{
	if (why_no_errors(model) != NULL)
		html_note(report->out,
				  psprintf("There are no intervals or tests here, so any shade may be chance. %s",
						   why_no_errors(model)));
	else if (json_get(model->meta, "intervals") == NULL)
		html_note(report->out, "This model holds no sampling errors, so any shade may be chance. "
							   "Learn it again for intervals and tests.");
}

static void
put_items(const Report *report, const Banner *items)
{
	put_glance(report, items);
	html_heading(report->out, report->level, "How each segment answers");
	report_crosstab_key(report);
	html_note(report->out, "No row's segment is known for sure, so the bases are estimates.");
	put_questions(report, items);
}

static void
put_outside(const Report *report, const Banner *outside)
{
	html_heading(report->out, report->level, "Who is in each segment");
	html_note(
		report->out,
		"Other columns by segment, corrected for the rows that the model would put in the wrong one.");
	note_errors(report, outside->model);
	put_questions(report, outside);
}

/* The covariates' effects are measured from the sizes of the segments. */
static void
put_covariates(const Report *report, const Model *model)
{
	BaseRates rates = base_rates(report, model);
	int *vars = new_array(int, model->schema->n);
	int n = 0;

	for (int v = 0; v < model->schema->n; v++)
		if (model->nodes[v]->covariate)
			vars[n++] = v;
	report_effects(report, model, &rates, vars, n);
}

static bool
same_classes(const Variable *a, const Variable *b)
{
	bool same = a->n_states == b->n_states;

	for (int s = 0; same && s < a->n_states; s++)
		same = strcmp(answer_text(a, s), answer_text(b, s)) == 0;
	return same;
}

static const Model *
given_profile(const Report *report, const Model *model)
{
	const Json *given = json_get(report->options, "profile");
	const Json *kind = json_get(given, "kind");
	const Model *profile = NULL;

	if (given == NULL)
		return NULL;
	if (kind != NULL && kind->kind == JSON_STRING && strcmp(kind->text, profile_kind.name) == 0)
		profile = report_option_model(report, "profile");
	if (profile == NULL || !has_segments(profile) ||
		!same_classes(profile->schema->vars[profile->target], model->schema->vars[model->target]))
		bad_argument(errmsg("option \"profile\" is not a profile of this model"),
					 errhint("Give the result of bayes.profile(model, row)."));
	return profile;
}

static void
judge_segments(const Report *report, const Model *model)
{
	double entropy = number_in(report->rows_of(model, "summary")->items[0], "entropy");

	if (entropy < DISTINCT_ENTROPY)
		report_finding(report,
					   "The segments overlap: many rows could belong to more than one "
					   "(relative entropy %.2f, where 1 is no doubt).",
					   entropy);
}

void
report_segments(const Report *report, const Model *model)
{
	const Model *by_class = model_by_class(model);
	const Model *profile = given_profile(report, model);
	Excerpt sizes = excerpt_of(report, by_class, model->target);
	Banner own = banner_of(report, by_class);
	Banner outside = profile != NULL ? banner_of(report, profile) : (Banner){0};

	describe_segments(report, &sizes, &own, profile != NULL ? &outside : NULL);
	judge_segments(report, model);
	html_heading(report->out, report->level, "Sizes of the segments");
	note_errors(report, by_class);
	report_crosstab(report, &sizes);
	if (model->kind == &profile_kind)
	{
		put_glance(report, &own);
		put_outside(report, &own);
		report_crosstab_key(report);
		return;
	}
	put_items(report, &own);
	if (profile != NULL)
		put_outside(report, &outside);
	else
		report_offer(report, "other columns by segment", "option <code>profile</code>");
	if (model->membership != NULL)
		put_covariates(report, model);
}
