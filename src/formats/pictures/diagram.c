/*
 * The roles of variables and the strengths of edges.
 */
#include "formats/pictures/diagram.h"

static int
find_hub(const Diagram *diagram)
{
	int n = diagram->schema->n;
	int *children = new_array(int, n);
	int *parents = new_array(int, n);

	for (int e = 0; e < diagram->n_edges; e++)
	{
		children[diagram->edges[e].parent]++;
		parents[diagram->edges[e].child]++;
	}
	for (int v = 0; v < n; v++)
		if (children[v] == n - 1 && parents[v] == 0 &&
			(v == diagram->target || diagram->schema->vars[v]->hidden))
			return v;
	return -1;
}

Diagram
diagram_of(const Model *model)
{
	Diagram diagram = {model->schema, model->target, !model->kind->undirected};

	diagram.edges = model_edges(model, -1, &diagram.n_edges);
	for (int e = 0; e < diagram.n_edges; e++)
		if (isfinite(diagram.edges[e].weight))
			diagram.strongest = Max(diagram.strongest, diagram.edges[e].weight);
	diagram.hub = diagram.directed ? find_hub(&diagram) : -1;
	return diagram;
}

/* Roles differ in outline too, for readers who cannot tell the colors apart. */
Look
variable_look(const Diagram *diagram, int var)
{
	bool hidden = diagram->schema->vars[var]->hidden;

	if (var == diagram->target)
		return (Look){"target", "#ffe8b3", "#b7791f", hidden, true};
	if (hidden)
		return (Look){"latent", "#ffffff", "#6b46c1", true, false};
	return (Look){"observed", "#eaf2fb", "#5b8bbf", false, false};
}

/* Information grows as the square of a weak correlation, so the root keeps weak edges apart. */
double
edge_strength(const Diagram *diagram, const Edge *edge)
{
	/* Anything less is rounding error, which must not be scaled up to full width. */
	const double least = 1e-12;

	if (!isfinite(edge->weight) || edge->weight < least)
		return 0;
	return sqrt(edge->weight / diagram->strongest);
}

double
edge_width(const Diagram *diagram, const Edge *edge)
{
	return 0.8 + 3.2 * edge_strength(diagram, edge);
}

/*
 * Whether this is one of the class's edges in a TAN, which would hide the tree if drawn like the
 * rest.
 */
bool
edge_is_backdrop(const Diagram *diagram, const Edge *edge)
{
	return edge->parent == diagram->hub && diagram->n_edges >= diagram->schema->n;
}
