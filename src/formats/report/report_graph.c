/*
 * A report's picture and key drivers. Where either would cost too much, a ranking of the edges,
 * which needs no layout or inference, takes its place.
 */
#include "formats/report/report_graph.h"

#include "formats/pictures/pictures.h"
#include "assess/drivers.h"
#include "infer/exact/elimination.h"
#include "model/kinds/undirected.h"

#define MOST_VARIABLES 150
#define MOST_EDGES 400
#define MOST_PICTURE_BYTES 500000
#define MOST_DRIVER_WORK 2e8
#define DRIVER_SAMPLES 2000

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

static void
put_ranking(const Report *report, const char *const *headings, const char **names,
			const double *values, int n, const char *plural, const char *where)
{
	const int *order = largest_first(values, n);
	int shown = Min(n, report->most_rows);

	if (n == 0)
	{
		html_note(report->out, "There are none.");
		return;
	}
	html_table(report->out, 1, headings);
	for (int i = 0; i < shown; i++)
	{
		appendStringInfoString(report->out, "<tr>");
		html_label_cell(report->out, names[order[i]]);
		html_number_cell(report->out, values[order[i]]);
		html_bar_cell(report->out, values[order[i]] / fmax(values[order[0]], 1e-9));
		appendStringInfoString(report->out, "</tr>\n");
	}
	html_table_end(report->out);
	html_left_out(report->out, shown, n, plural, where);
}

/* Ranks the edges that touch the variable, or all of them if it is -1. */
static void
put_edges(const Report *report, const Model *model, int var)
{
	int n_edges;
	const Edge *edges = model_edges(model, -1, &n_edges);
	const char **names = new_array(const char *, n_edges);
	double *weights = new_array(double, n_edges);
	int n = 0;

	for (int e = 0; e < n_edges; e++)
	{
		CHECK_FOR_INTERRUPTS();
		if (var >= 0 && edges[e].parent != var && edges[e].child != var)
			continue;
		names[n] = psprintf("%s %s %s", clipped(model->schema->vars[edges[e].parent]->name),
							model->kind->undirected ? "--" : "->",
							clipped(model->schema->vars[edges[e].child]->name));
		weights[n++] = edges[e].weight;
	}
	put_ranking(report, HEADINGS("Edge", "Weight", ""), names, weights, n, "edges", "bayes.edges");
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
	picture = model_to_svg(model);
	return strlen(picture) <= MOST_PICTURE_BYTES ? picture : NULL;
}

void
report_network(const Report *report, const Model *model)
{
	const char *picture = picture_of(model);

	html_heading(report->out, report->level, "Network");
	if (picture != NULL)
	{
		appendStringInfo(report->out, "<figure class=\"network\">%s</figure>\n", picture);
		return;
	}
	appendStringInfoString(report->out,
						   "<p class=\"omitted\">Left out: the picture, which is too large. See "
						   "<code>bayes.export</code>.</p>\n");

	/* The key drivers would repeat a star's edges. */
	if (model_is_star(model))
		html_note(report->out, "Each edge leads from the target to one of the other variables.");
	else
	{
		html_note(report->out, "These are the strongest edges.");
		put_edges(report, model, -1);
	}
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
	Json *options = json_new_object();
	const char **names = new_array(const char *, model->schema->n);
	double *values = new_array(double, model->schema->n);
	const Driver *drivers;
	int n;

	json_add(options, "samples", json_number(samples));
	drivers = model_drivers(model, model->target, options, &n);
	for (int i = 0; i < n; i++)
	{
		names[i] = model->schema->vars[drivers[i].var]->name;
		values[i] = drivers[i].alone;
	}
	html_note(report->out, psprintf("What each variable alone tells about <strong>%s</strong>. "
									"This is association, not cause.",
									html_text(model->schema->vars[model->target]->name)));
	if (!drivers_are_exact(model->schema))
		html_note(report->out, psprintf("Figures for variables that are not categorical are "
										"estimates from %d simulated rows.",
										samples));
	put_ranking(report, HEADINGS("Variable", "Information (nats)", ""), names, values, n, "drivers",
				"bayes.drivers");
}

void
report_drivers(const Report *report, const Model *model)
{
	const Schema *schema = model->schema;
	int samples = drivers_are_exact(schema) ? 2 : DRIVER_SAMPLES;
	double questions = 2.0 * samples * schema->n;

	if (schema->vars[model->target]->kind != VAR_CATEGORICAL)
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
					 "costly in a model this large. See <code>bayes.drivers</code>. These are "
					 "the target's strongest edges.</p>\n");
	put_edges(report, model, model->target);
}
