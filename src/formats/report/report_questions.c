/*
 * Where a model counted its rows, each question is shown as a crosstab of those counts. Otherwise
 * it is shown as the model's parameters.
 */
#include "formats/report/report_questions.h"

#include "formats/report/grid.h"
#include "formats/report/report_crosstab.h"
#include "formats/report/report_graph.h"
#include "formats/report/report_parameters.h"
#include "infer/inference.h"
#include "math/special.h"

#define MOST_INFERENCE_CELLS 1e7
#define MOST_CROSSTAB_CELLS 200000
#define MOST_CONTRASTS 3

/* What the tests of the crosstabs have found so far. */
typedef struct Tally
{
	double threshold; /* of a p-value, allowing for the number of tables */
	int tested;
	int different;
	double *gaps; /* for each table that differs */
	const char **sentences;
} Tally;

static bool
is_counted(const Model *model, const ModelNode *node)
{
	const Family *family = node->family;

	return family->counts != NULL && !model->kind->undirected &&
		   json_get(model->meta, "iterations") == NULL && !node_variable(model, node)->hidden &&
		   family->kind != VAR_WORDS && family_cells(family) <= MOST_CROSSTAB_CELLS &&
		   family_total(family) > 0;
}

static bool
has_own_section(const Model *model, int index)
{
	return index == model->target && model->nodes[index]->family->n_parents == 0 &&
		   model->nodes[index]->family->kind == VAR_CATEGORICAL &&
		   is_counted(model, model->nodes[index]);
}

static Excerpt
counted_excerpt(const Report *report, const Model *model, const Family *family)
{
	Crosstab *table = crosstab_create(model, family, NULL);

	crosstab_count(table);
	return crosstab_excerpt(report, table);
}

void
report_target(const Report *report, const Model *model)
{
	const Variable *target = model->schema->vars[model->target];
	const char *answers[3];
	Excerpt excerpt;
	double *shares;
	const int *order;
	int n = 0;

	if (!has_own_section(model, model->target))
		return;
	excerpt = counted_excerpt(report, model, model->nodes[model->target]->family);
	html_heading(report->out, report->level, "Overall");
	html_note(report->out, psprintf("The answers to %s. Lines are 95%% confidence intervals.",
									question_markup(target)));
	report_crosstab(report, &excerpt);

	shares = new_array(double, excerpt.n_rows);
	for (int r = 0; r < excerpt.n_rows; r++)
		shares[r] = excerpt_cell(&excerpt, r, 0) ? excerpt_cell(&excerpt, r, 0)->estimate : NAN;
	order = largest_first(shares, excerpt.n_rows);
	for (; n < Min(excerpt.n_rows, (int) lengthof(answers)) && shares[order[n]] > 0; n++)
		answers[n] =
			psprintf("%s (<strong>%s</strong>)", html_quoted(excerpt_row_text(&excerpt, order[n])),
					 html_share(shares[order[n]]));
	if (n > 0)
		report_finding(report, "The answers to %s %s %s.", question_markup(target),
					   n < target->n_states ? "include" : "are", html_list(answers, n, "and"));
}

static const char *
questions_markup(const Model *model, const int *vars, int n)
{
	const char *markups[MAX_PARENTS];

	for (int i = 0; i < n; i++)
		markups[i] = question_markup(model->schema->vars[vars[i]]);
	return html_list(markups, n, "and");
}

/* The same rows by the first parent alone. Unlike family_without, it keeps bases and layers. */
static const Family *
by_first_parent(const Model *model, const Family *family)
{
	int parents[MAX_PARENTS] = {family->given[0]};
	int merged = family->n_configs / family->sizes[0];
	Family *alone;

	memory_fill(parents + 1, family->inputs, family->n_inputs * sizeof(int));
	alone = family_create(model->schema, family->var, parents, 1 + family->n_inputs,
						  family->base != NULL);
	if (family->layers != NULL)
		family_reserve_layers(alone, model->schema, family->n_layers);
	for (int config = 0; config < family->n_configs; config++)
	{
		int into = config / merged;

		CHECK_FOR_INTERRUPTS();
		family_merge_block(family, family_block(alone, into), family_block(family, config), 1);
		if (family->base != NULL)
			alone->base[into] += family->base[config];
		for (int layer = 0; family->layers != NULL && layer < family->n_layers; layer++)
			family_merge_block(family, family_layer(alone, into, layer),
							   family_layer(family, config, layer), 1);
	}
	return alone;
}

static const char *
contrast_sentence(const Excerpt *excerpt, Contrast contrast)
{
	const Crosstab *table = excerpt->table;
	const Family *family = table->family;
	bool by_target = family->n_given == 1 && family->given[0] == table->model->target;
	const char *high =
		excerpt_figure(excerpt, excerpt_cell(excerpt, contrast.row, contrast.high)->estimate);
	const char *low =
		excerpt_figure(excerpt, excerpt_cell(excerpt, contrast.row, contrast.low)->estimate);
	const char *claim =
		kind_is_number(table->var->kind)
			? psprintf("%s averages <strong>%s</strong>", question_markup(table->var), high)
			: psprintf("<strong>%s</strong> %s", high, excerpt_row_phrase(excerpt, contrast.row));

	return psprintf("In the group %s%s, %s, against <strong>%s</strong> in %s.",
					html_quoted(excerpt_column_text(excerpt, contrast.high)),
					by_target ? ""
							  : psprintf(" of %s", questions_markup(table->model, family->given,
																	family->n_given)),
					claim, low, html_quoted(excerpt_column_text(excerpt, contrast.low)));
}

static void
test_table(Tally *tally, const Excerpt *excerpt)
{
	double p = excerpt->table->n_columns > 0 ? crosstab_p_value(excerpt->table) : NAN;
	Contrast contrast;

	tally->tested += !isnan(p);
	if (!(p <= tally->threshold))
		return;
	contrast = excerpt_contrast(excerpt);
	tally->gaps[tally->different] = contrast.gap;
	tally->sentences[tally->different++] =
		contrast.gap > 0 ? contrast_sentence(excerpt, contrast) : NULL;
}

static void
put_findings(const Report *report, const Tally *tally)
{
	const int *order = largest_first(tally->gaps, tally->different);

	for (int i = 0; i < Min(tally->different, MOST_CONTRASTS); i++)
		if (tally->sentences[order[i]] != NULL)
			report_finding(report, "%s", tally->sentences[order[i]]);
	if (tally->tested > 0 && tally->different == 0)
		report_finding(report, "No table shows a difference between its groups that is clearly "
							   "more than chance, allowing for the number of tables.");
	else if (tally->tested > 1)
		report_finding(report,
					   "The groups clearly differ in %d of the %d tables that were tested, "
					   "allowing for the number of tables.",
					   tally->different, tally->tested);
}

/* A TAN links each question to a second one, which helps it predict but would clutter a table. */
static bool
drops_second_parent(const Model *model, const ModelNode *node)
{
	return model->kind == &tan_kind && node->when < 0 && node->family->n_parents == 2 &&
		   node->family->parents[0] == model->target && node->family->n_given > 0 &&
		   node->family->given[0] == model->target;
}

static bool
is_crosstab(const Model *model, const ModelNode *node)
{
	return is_counted(model, node) &&
		   (node->family->n_inputs == 0 || drops_second_parent(model, node));
}

/* Says what the columns are, and which rows the table covers. */
static void
put_caption(StringInfo out, const Model *model, const ModelNode *node, const Family *shown)
{
	const Family *family = node->family;
	Variable *const *vars = model->schema->vars;
	const double *margin = vars[family->var]->margin;
	StringInfo caption = makeStringInfo();

	if (shown->n_given > 0)
		appendStringInfo(caption, "By %s. ", questions_markup(model, shown->given, shown->n_given));
	if (node->when >= 0)
		appendStringInfo(caption, "Only where %s is %s. ", question_markup(vars[model->target]),
						 answer_markup(vars[model->target], node->when));
	if (shown != family && margin != NULL &&
		family_total(family) <
			(1 - 1e-9) * sum_of(margin, kind_is_number(family->kind) ? 1 : family->width))
		appendStringInfo(caption, "Among those who also answered %s. ",
						 question_markup(vars[family->parents[1]]));
	if (family->kind == VAR_SET)
		appendStringInfoString(caption, "Several answers were allowed. ");
	if (caption->len > 0)
		appendStringInfo(out, "<p class=\"caption\">%s</p>\n", caption->data);
}

static void
put_question(const Report *report, const Model *model, const ModelNode *node, bool potentials,
			 Tally *tally)
{
	const Variable *var = node_variable(model, node);
	const Family *family = node->family;

	html_heading(report->out, report->level + 1, question_text(var));
	if (variable_is_empty(var))
		html_note(report->out, "Nobody answered this.");
	else if (is_crosstab(model, node))
	{
		Excerpt excerpt;

		if (drops_second_parent(model, node))
			family = by_first_parent(model, family);
		excerpt = counted_excerpt(report, model, family);
		put_caption(report->out, model, node, family);
		report_crosstab(report, &excerpt);

		/* A finding would not say that such a table covers only one class. */
		if (node->when < 0)
			test_table(tally, &excerpt);
	}
	else
	{
		put_caption(report->out, model, node, family);
		if (is_counted(model, model->nodes[0]))
			html_note(report->out, "These are the model's estimates, which are not tested.");
		report_parameters(report, model, node, potentials);
	}
}

/* The information between a variable and its parents, less what chance would give (Miller 1955). */
static double
table_strength(const Model *model, const ModelNode *node)
{
	Family *family = node->family;
	double strength = 0;

	if (!is_counted(model, node))
		return 0;
	if (drops_second_parent(model, node))
		family = family_without(family, model->schema, family->parents[1]);
	for (int p = 0; p < family->n_parents; p++)
		strength += family_information(family, model->schema, family->parents[p], 0);
	return fmax(
		strength - (family->n_configs - 1.0) * (family->width - 1) / (2 * family_total(family)), 0);
}

/* If there are too many tables, those that depend most on their parents are kept. */
static int
choose_tables(const Report *report, const Model *model, int *chosen)
{
	double *strengths = new_array(double, model->n_nodes);

	for (int i = 0; i < model->n_nodes && model->n_nodes > report->most_tables; i++)
	{
		CHECK_FOR_INTERRUPTS();
		strengths[i] = table_strength(model, model->nodes[i]);
	}
	if (model->target >= 0 && has_own_section(model, model->target))
		strengths[model->target] = -1;
	return choose_largest(strengths, model->n_nodes, -1, report->most_tables, chosen);
}

void
report_questions(const Report *report, const Model *model)
{
	bool potentials = model->kind->undirected && inference_cost(model) > MOST_INFERENCE_CELLS;
	int all = model->n_nodes - (model->target >= 0 && has_own_section(model, model->target));
	int *chosen = new_array(int, model->n_nodes);
	int n = choose_tables(report, model, chosen);
	Tally tally = {(1 - REPORT_LEVEL) / Max(all, 1), .gaps = new_array(double, n),
				   .sentences = new_array(const char *, n)};
	bool crosstabs = false;
	int shown = 0;

	if (all == 0)
		return;
	for (int i = 0; i < n; i++)
		crosstabs |= is_crosstab(model, model->nodes[chosen[i]]);
	html_heading(report->out, report->level, "Tables");
	if (potentials)
		html_note(report->out, "These are potentials, not probabilities, which are costly in a "
							   "network this large.");
	else if (model->kind->undirected)
	{
		potentials_to_tables(model);
		html_note(report->out, "The model's probabilities: for each question alone, and then for "
							   "one of each linked set given the rest.");
	}
	else if (crosstabs)
		report_crosstab_key(report);
	else if (n > 0)
		report_parameters_key(report, model);
	if (n > 0 && json_get(model->meta, "iterations") != NULL)
		html_note(report->out,
				  "A base can include rows with a gap, whose answer the model estimated.");
	for (; shown < n && report->out->len < REPORT_BYTES; shown++)
		put_question(report, model, model->nodes[chosen[shown]], potentials, &tally);
	html_left_out(report->out, shown, all, "tables", "bayes.tables");
	put_findings(report, &tally);
}
