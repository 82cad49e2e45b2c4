/*
 * A report's tables, with a row for each configuration; and its profiles, with a column for each
 * segment. Intervals are found only for the cells that are shown.
 */
#include "formats/report/report_tables.h"

#include "formats/report/report_graph.h"
#include "infer/inference.h"
#include "math/special.h"
#include "model/nodes/estimates.h"
#include "model/nodes/interval.h"

#define MOST_STATES 12 /* a scale from 0 to 10 fits */
#define MOST_SEGMENTS 12
#define MOST_LABELS 6
#define MOST_INFERENCE_CELLS 1e7

/* The states that are shown of one variable. */
typedef struct Shown
{
	int n;
	int states[MOST_STATES];
} Shown;

/*
 * Chooses the states to show: those likeliest in the first configurations, kept in their own order.
 */
static Shown
shown_states(const ModelNode *node, int n_configs)
{
	int width = node_width(node);
	double *sums = new_array(double, width);
	bool *chosen = new_array(bool, width);
	const int *order;
	Shown shown = {0};

	for (int config = 0; config < n_configs; config++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int s = 0; s < width; s++)
			sums[s] += fmax(node_block(node, config)[s], 0);
	}
	order = largest_first(sums, width);
	for (int i = 0; i < Min(width, MOST_STATES); i++)
		chosen[order[i]] = true;
	for (int s = 0; s < width; s++)
		if (chosen[s])
			shown.states[shown.n++] = s;
	return shown;
}

static void
note_errors(StringInfo out, const Model *model)
{
	if (why_no_errors(model) != NULL)
		html_note(out, psprintf("This model has no intervals. %s", why_no_errors(model)));
	else if (errors_are_outdated(model))
		html_note(out,
				  "The intervals treat expected counts as observed, so they may be too narrow.");
}

static Bounds
state_interval(const Model *model, const ModelNode *node, int config, int state)
{
	if (node->family->counts == NULL || model->kind->undirected)
		return (Bounds){NAN, NAN};
	return probability_interval(model, node, config, state, level_option->otherwise);
}

static void
end_cell(StringInfo out, Bounds bounds, const char *(*markup)(double) )
{
	if (!isnan(bounds.lower))
		appendStringInfo(out, "<small>%s to %s</small>", markup(bounds.lower),
						 markup(bounds.upper));
	appendStringInfoString(out, "</td>");
}

static void
put_probability(StringInfo out, const Model *model, const ModelNode *node, int config, int state)
{
	double probability = node_block(node, config)[state];

	CHECK_FOR_INTERRUPTS();
	appendStringInfo(out, "<td style=\"background:rgba(91,139,191,%.2f)\">%s",
					 probability > 0 ? 0.45 * probability : 0, html_percent(probability));
	end_cell(out, state_interval(model, node, config, state), html_percent);
}

/* Writes a mean, which is the intercept if there are Gaussian parents. */
static void
put_mean(StringInfo out, const Model *model, const ModelNode *node, int config)
{
	appendStringInfo(out, "<td>%s", html_number(node_mean(node, config, NULL)));
	end_cell(out, mean_interval(model, node, config, level_option->otherwise), html_number);
}

static void
put_table_head(StringInfo out, const Model *model, const ModelNode *node, const Shown *shown)
{
	const Family *family = node->family;
	Variable *const *vars = model->schema->vars;
	const char *headings[MOST_LABELS + 2 * MOST_STATES + 5] = {NULL};
	int n_labels = Min(family->n_given, MOST_LABELS);
	int n = 0;

	for (int i = family->n_given - n_labels; i < family->n_given; i++)
		headings[n++] = vars[family->given[i]]->name;
	for (int i = 0; i < shown->n; i++)
		headings[n++] = vars[family->var]->states[shown->states[i]];
	if (kind_is_number(family->kind))
	{
		headings[n++] = family->n_inputs > 0 ? "Intercept" : "Mean";
		for (int i = 0; i < Min(family->n_inputs, MOST_STATES); i++)
			headings[n++] = psprintf("Slope on %s", vars[family->inputs[i]]->name);
		headings[n++] = "SD";
	}
	if (family->counts != NULL)
		headings[n] = "Base";
	html_table(out, n_labels, headings);
}

static void
put_table_row(StringInfo out, const Model *model, const ModelNode *node, const Shown *shown,
			  int config, bool potentials)
{
	const Family *family = node->family;
	int states[MAX_PARENTS];

	family_states(family, config, states);
	appendStringInfoString(out, "<tr>");
	for (int i = Max(family->n_given - MOST_LABELS, 0); i < family->n_given; i++)
		html_label_cell(out, model->schema->vars[family->given[i]]->states[states[i]]);
	for (int i = 0; i < shown->n; i++)
		if (potentials)
			html_number_cell(out, node_block(node, config)[shown->states[i]]);
		else
			put_probability(out, model, node, config, shown->states[i]);
	if (kind_is_number(family->kind))
	{
		put_mean(out, model, node, config);
		for (int i = 0; i < Min(family->n_inputs, MOST_STATES); i++)
			html_number_cell(out, node_block(node, config)[1 + i]);
		html_number_cell(out, sqrt(node_variance(node, config)));
	}
	if (family->counts != NULL)
		html_number_cell(out, family->base != NULL ? family->base[config]
												   : family_weight(family, config));
	appendStringInfoString(out, "</tr>\n");
}

/*
 * How many configurations to show. Only the last parents get a column, so the table ends before any
 * other parent leaves its first state.
 */
static int
shown_configs(const Report *report, const Family *family)
{
	int n = 1;

	for (int i = Max(family->n_given - MOST_LABELS, 0); i < family->n_given; i++)
		n *= family->sizes[i];
	return Min(n, report->most_rows);
}

static const char *
table_title(const Model *model, const Family *family)
{
	const char *title = clipped(model->schema->vars[family->var]->name);

	for (int i = 0; i < family->n_parents; i++)
		title = psprintf("%s%s %s", title, i == 0 ? " given" : ",",
						 clipped(model->schema->vars[family->parents[i]]->name));
	return title;
}

static void
put_table(const Report *report, const Model *model, const ModelNode *node, bool potentials)
{
	const Family *family = node->family;
	const Variable *var = node_variable(model, node);
	const Variable *target = node->when >= 0 ? model->schema->vars[model->target] : NULL;
	int n_configs = shown_configs(report, family);
	StringInfo out = report->out;
	Shown shown = {0};
	int config = 0;

	html_heading(out, report->level + 1, table_title(model, family));
	if (variable_is_empty(var))
	{
		html_note(out, "No row knew this variable.");
		return;
	}
	if (target != NULL)
		html_note(out, psprintf("When %s is %s.", html_text(target->name),
								html_text(target->states[node->when])));
	for (int i = 0; i < family->n_given - MOST_LABELS; i++)
		html_note(out,
				  psprintf("When %s is %s.", html_text(model->schema->vars[family->given[i]]->name),
						   html_text(model->schema->vars[family->given[i]]->states[0])));
	if (!kind_is_number(family->kind))
		shown = shown_states(node, n_configs);
	put_table_head(out, model, node, &shown);
	for (; config < n_configs && out->len < REPORT_BYTES; config++)
		put_table_row(out, model, node, &shown, config, potentials);
	html_table_end(out);
	html_left_out(out, config, family->n_configs, "rows", "bayes.tables");
	html_left_out(out, shown.n, var->n_states, "states, the rarest", "bayes.tables");
	html_left_out(out, MOST_STATES, family->n_inputs, "slopes", "bayes.tables");
}

void
report_tables(const Report *report, const Model *model)
{
	bool undirected = model->kind->undirected;
	bool potentials = undirected && inference_cost(model) > MOST_INFERENCE_CELLS;
	int n = Min(model->n_nodes, report->most_tables);
	int shown = 0;

	html_heading(report->out, report->level, "Tables");
	if (potentials)
		html_note(report->out, "These are potentials, not probabilities, which are costly in a "
							   "network this large.");
	else if (undirected)
	{
		potentials_to_tables(model);
		html_note(report->out, "Each variable alone, then one of each clique given the rest.");
	}
	else if (model->totals.rows > 0)
	{
		html_note(report->out, "95% credible intervals are in small type. The base is the number "
							   "of observations behind a line.");
		note_errors(report->out, model);
	}
	for (; shown < n && report->out->len < REPORT_BYTES; shown++)
		put_table(report, model, model->nodes[shown], potentials);
	html_left_out(report->out, shown, model->n_nodes, "tables", "bayes.tables");
}

static void
begin_profile_row(StringInfo out, const char *variable, const char *state)
{
	appendStringInfo(out, "<tr><th class=\"label\">%s</th>", html_text(variable));
	html_label_cell(out, state);
}

/* Returns whether all its states are shown. */
static bool
put_profile(StringInfo out, const Model *model, const ModelNode *node, int n_segments)
{
	const Variable *var = node_variable(model, node);
	Shown shown;

	if (kind_is_number(var->kind))
	{
		begin_profile_row(out, var->name, "mean");
		for (int c = 0; c < n_segments; c++)
			put_mean(out, model, node, c);
		appendStringInfoString(out, "</tr>\n");
		return true;
	}
	shown = shown_states(node, n_segments);
	for (int i = 0; i < shown.n; i++)
	{
		begin_profile_row(out, i == 0 ? var->name : "", var->states[shown.states[i]]);
		for (int c = 0; c < n_segments; c++)
			put_probability(out, model, node, c, shown.states[i]);
		appendStringInfoString(out, "</tr>\n");
	}
	return shown.n == var->n_states;
}

void
report_profiles(const Report *report, const Model *model)
{
	const Variable *class = model->schema->vars[model->target];
	const ModelNode *sizes = model->nodes[model->target];
	const char *headings[MOST_SEGMENTS + 3] = {"Variable", "Answer"};
	int n_segments = Min(class->n_states, MOST_SEGMENTS);
	StringInfo out = report->out;
	int shown = 0;
	int whole = 0;

	if (class->kind != VAR_CATEGORICAL || sizes->family->n_parents > 0 || model->kind->undirected)
		return;
	html_heading(out, report->level, "Segment profiles");
	html_note(out, "How each segment answers, with 95% credible intervals.");
	note_errors(out, model);
	for (int c = 0; c < n_segments; c++)
		headings[2 + c] = psprintf("Segment %s", class->states[c]);
	html_table(out, 2, headings);
	begin_profile_row(out, "Share of rows", "");
	for (int c = 0; c < n_segments; c++)
		put_probability(out, model, sizes, 0, c);
	appendStringInfoString(out, "</tr>\n");
	for (int v = 0; v < model->schema->n && shown < report->most_rows && out->len < REPORT_BYTES;
		 v++)
	{
		const Family *family = model->nodes[v]->family;

		if (family->n_parents != 1 || family->parents[0] != model->target ||
			variable_is_empty(model->schema->vars[v]))
			continue;
		whole += put_profile(out, model, model->nodes[v], n_segments);
		shown++;
	}
	html_table_end(out);
	html_left_out(out, n_segments, class->n_states, "segments", "bayes.tables");
	html_left_out(out, shown, model->schema->n - 1, "variables", "bayes.tables");
	html_left_out(out, whole, shown, "variables' rarest answers", "bayes.tables");
}
