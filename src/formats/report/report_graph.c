/*
 * A report's picture and key drivers. Where either would cost too much, a ranking of the edges,
 * which needs no layout or inference, takes its place.
 */
#include "formats/report/report_graph.h"

#include "formats/pictures/pictures.h"
#include "formats/report/charts.h"
#include "assess/drivers.h"
#include "infer/exact/elimination.h"
#include "model/kinds/undirected.h"

#define MOST_VARIABLES 150
#define MOST_EDGES 400
#define MOST_PICTURE_BYTES 500000
#define MOST_DRIVER_WORK 2e8
#define DRIVER_SAMPLES 2000
#define MOST_NAMED 3
#define MOST_RANKED 12 /* unless the caller asks for more */

/* Gaussians that depend on each other may tie all their categorical parents into one clique. */
static Scope
gaussian_scope(const Model *model)
{
	bool *tied = new_array(bool, model->schema->n);
	int *vars = new_array(int, model->schema->n);
	int n = 0;

	for (int i = 0; i < model->n_nodes; i++)
		for (int j = 0; j < model->nodes[i]->family->n_inputs; j++)
			tied[model->nodes[i]->family->var] = tied[model->nodes[i]->family->inputs[j]] = true;
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;

		for (int j = 0; tied[family->var] && j < family->n_given; j++)
			tied[family->given[j]] = true;
	}
	for (int v = 0; v < model->schema->n; v++)
		if (tied[v])
			vars[n++] = v;
	return (Scope){n, vars};
}

double
inference_cost(const Model *model)
{
	int n = model->schema->n;
	Scope *scopes;
	int *sizes;
	double cells = 0;

	if (n > MOST_VARIABLES || model->n_nodes > MOST_VARIABLES * 10)
		return INFINITY;
	scopes = new_array(Scope, model->n_nodes + 1);
	sizes = new_array(int, n);
	for (int v = 0; v < n; v++)
	{
		const Variable *var = model->schema->vars[v];

		sizes[v] = var->kind == VAR_CATEGORICAL ? Max(var->n_states, 1) : 1;
	}
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Family *family = model->nodes[i]->family;
		int *vars = new_array(int, family->n_parents + 1);

		for (int j = 0; j <= family->n_parents; j++)
			vars[j] = clique_member(family, j);
		scopes[i] = (Scope){family->n_parents + 1, vars};
		cells += (double) node_cells(model->nodes[i]);
	}
	scopes[model->n_nodes] = gaussian_scope(model);
	return cells + (1.0 + scopes[model->n_nodes].n) *
					   elimination_order(n, sizes, scopes, model->n_nodes + 1, new_array(int, n));
}

/* Returns the positions of the bars, from the longest down, with faint ones last. */
static const int *
put_ranking(const Report *report, const Bar *bars, int n, const char *plural, const char *where)
{
	double *values = new_array(double, n);
	int shown = Min(n, option_int(report->options, "max_rows", MOST_RANKED));
	Bar *sorted = new_array(Bar, shown);
	const int *order;

	for (int i = 0; i < n; i++)
		values[i] = bars[i].value - bars[i].faint;
	order = largest_first(values, n);
	for (int i = 0; i < shown; i++)
		sorted[i] = bars[order[i]];
	chart_bars(report->out, sorted, shown, 0, 0);
	html_left_out(report->out, shown, n, plural, where);
	return order;
}

/* Ranks the edges that touch the variable, or all of them if it is -1. The strongest is 100. */
static void
put_edges(const Report *report, const Model *model, int var)
{
	Variable *const *vars = model->schema->vars;
	int n_edges;
	Edge *edges = model_edges(model, -1, &n_edges);
	Bar *bars = new_array(Bar, n_edges);
	const char *closest[MOST_NAMED];
	double strongest = 1e-9;
	const int *order;
	int named = 0;
	int n = 0;

	for (int e = 0; e < n_edges; e++)
		if ((var < 0 || edges[e].parent == var || edges[e].child == var) &&
			isfinite(edges[e].weight))
		{
			strongest = fmax(strongest, edges[e].weight);
			edges[n++] = edges[e];
		}
	for (int e = 0; e < n; e++)
	{
		CHECK_FOR_INTERRUPTS();
		bars[e] =
			(Bar){question_text(vars[edges[e].child == var ? edges[e].parent : edges[e].child]),
				  edges[e].weight, html_count(100 * fmax(edges[e].weight, 0) / strongest)};
		if (var < 0)
			bars[e].detail = psprintf("with %s", question_markup(vars[edges[e].parent]));
	}
	if (n > 0)
		html_note(
			report->out,
			"What each link adds to the model's other links, where the strongest is 100. This is association, not cause.");
	order = put_ranking(report, bars, n, "links", "bayes.edges");
	for (; var < 0 && named < Min(n, MOST_NAMED) && edges[order[named]].weight > 1e-9; named++)
		closest[named] = psprintf("%s with %s", question_markup(vars[edges[order[named]].child]),
								  question_markup(vars[edges[order[named]].parent]));
	if (named > 0)
		report_finding(report, "The model's strongest %s %s.", named > 1 ? "links are" : "link is",
					   html_list(closest, named, "and"));
}

/* A picture shows names, so it is given a copy whose names are the questions. */
static const Model *
with_questions(const Model *model)
{
	Model *copy = copy_array(Model, model, 1);

	copy->schema = copy_array(Schema, model->schema, 1);
	copy->schema->vars = new_array(Variable *, model->schema->n);
	for (int v = 0; v < model->schema->n; v++)
	{
		copy->schema->vars[v] = copy_array(Variable, model->schema->vars[v], 1);
		copy->schema->vars[v]->name = question_text(model->schema->vars[v]);
	}
	return copy;
}

/* The model's picture, or NULL if it would be too large to read. */
static const char *
picture_of(const Model *model)
{
	const char *picture;
	int n_edges;

	if (model->schema->n > MOST_VARIABLES)
		return NULL;
	model_edges(model, -1, &n_edges);
	if (n_edges > MOST_EDGES)
		return NULL;
	picture = model_to_svg(with_questions(model));
	return strlen(picture) <= MOST_PICTURE_BYTES ? picture : NULL;
}

void
report_network(const Report *report, const Model *model)
{
	const char *picture;
	bool has_links = false;

	for (int i = 0; i < model->n_nodes; i++)
		has_links |= model->nodes[i]->family->n_parents > 0;
	if (!has_links)
		return;
	picture = picture_of(model);
	html_heading(report->out, report->level, "Network");
	if (picture != NULL)
	{
		html_note(report->out,
				  "Which questions the model links. A thicker line is a stronger link.");
		appendStringInfo(report->out, "<figure class=\"network\">%s</figure>\n", picture);
	}
	else
		appendStringInfoString(
			report->out, "<p class=\"omitted\">Left out: the picture, which is too large. See "
						 "<code>bayes.export</code>.</p>\n");

	/* The key drivers would repeat a star's edges. */
	if (model->target < 0 || (picture == NULL && !model_is_star(model)))
		put_edges(report, model, -1);
}

/* A categorical variable's figure is exact, so only other kinds need rows to be drawn. */
static bool
drivers_are_exact(const Schema *schema)
{
	for (int v = 0; v < schema->n; v++)
		if (schema->vars[v]->kind != VAR_CATEGORICAL)
			return false;
	return true;
}

static void
put_information(const Report *report, const Model *model, int samples)
{
	const Variable *target = model->schema->vars[model->target];
	const char *subject = target->hidden ? "the segment" : question_markup(target);
	Json *options = json_new_object();
	Bar *bars = new_array(Bar, model->schema->n);
	const char *names[MOST_NAMED];
	const Driver *drivers;
	int named = 0;
	int n;

	json_add(options, "samples", json_number(samples));
	drivers = model_drivers(model, model->target, options, &n);
	for (int i = 0; i < n; i++)
	{
		const Variable *var = model->schema->vars[drivers[i].var];

		bars[i] = (Bar){question_text(var), drivers[i].share, html_percent(drivers[i].share),
						.faint = driver_p_value(model, model->target, &drivers[i]) >
								 (1 - REPORT_LEVEL) / n};
		if (named < MOST_NAMED && !bars[i].faint && drivers[i].share >= 0.01)
			names[named++] = question_markup(var);
	}
	html_note(report->out,
			  psprintf("How much of the uncertainty about %s is removed by knowing one answer "
					   "alone. Grey bars may be chance. This is association, not cause.%s",
					   subject,
					   drivers_are_exact(model->schema)
						   ? ""
						   : " The figures for numbers and lists are simulated."));
	put_ranking(report, bars, n, "drivers", "bayes.drivers");
	if (named > 0 && n > 1 && !target->hidden)
		report_finding(report, "What tells most about %s is %s%s%s.", subject, names[0],
					   named > 1 ? ", followed by " : "", html_list(names + 1, named - 1, "and"));
}

void
report_drivers(const Report *report, const Model *model)
{
	const Schema *schema = model->schema;
	int samples = drivers_are_exact(schema) ? 2 : DRIVER_SAMPLES;
	double questions = 2.0 * samples * schema->n;

	if (schema->vars[model->target]->kind != VAR_CATEGORICAL || schema->n < 2)
		return;
	for (int v = 0; v < schema->n; v++)
		questions += schema->vars[v]->n_states;
	html_heading(report->out, report->level, "Key drivers");
	if (model->membership != NULL)
	{
		html_note(
			report->out,
			"These are the items most related to the class. For the covariates, see <code>bayes.effects</code>.");
		put_edges(report, model, model->target);
		return;
	}
	if (questions * inference_cost(model) <= MOST_DRIVER_WORK)
	{
		put_information(report, model, samples);
		return;
	}
	appendStringInfoString(
		report->out, "<p class=\"omitted\">Left out: each variable's information, which is "
					 "costly in a model this large. See <code>bayes.drivers</code>. The target's "
					 "links take its place.</p>\n");
	put_edges(report, model, model->target);
}
