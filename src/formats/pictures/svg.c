/*
 * A model as SVG.
 *
 * Where a class points at every other variable, its edges would bury the rest. Then one arrow
 * leads to a frame around those variables, and a bar in each box shows the strength of its edge.
 */
#include "formats/pictures/diagram.h"
#include "formats/pictures/layout.h"
#include "formats/pictures/pictures.h"

#include "lib/stringinfo.h"

#define FONT_SIZE 13.0
#define LINE_HEIGHT 16.0
#define PADDING 8.0
#define MARGIN 16.0
#define HUB_GAP 48.0
#define MAX_FAN 16
#define MANY_LINKS 100

typedef struct Drawing
{
	StringInfoData out;
	Diagram diagram;
	Layout layout;
	int hub;			/* the variable outside the frame, or -1 if there is no frame */
	Slot *boxes;		/* of each variable */
	const Edge **bar;	/* each variable's edge from the hub */
	const Edge **drawn; /* each link's edge */
} Drawing;

static Slot
measure_box(const char *name)
{
	Lines lines = wrap_text(name);
	double ems = 1;

	for (int i = 0; i < lines.n; i++)
		ems = Max(ems, text_width(lines.text[i]));
	return (Slot){ceil(ems * FONT_SIZE) + 2 * PADDING, lines.n * LINE_HEIGHT + 2 * PADDING};
}

/* The layout's boxes are the variables other than the hub. */
static int
box_index(const Drawing *drawing, int var)
{
	return var - (drawing->hub >= 0 && var > drawing->hub);
}

static void
arrange(Drawing *drawing)
{
	const Diagram *diagram = &drawing->diagram;
	Layout *layout = &drawing->layout;
	int n = diagram->schema->n;

	drawing->hub = diagram->n_edges >= n || diagram->n_edges > MAX_FAN ? diagram->hub : -1;
	drawing->boxes = new_array(Slot, n);
	drawing->bar = new_array(const Edge *, n);
	drawing->drawn = new_array(const Edge *, diagram->n_edges);
	layout->boxes = new_array(Slot *, n);
	layout->links = new_array(Link, diagram->n_edges);
	for (int v = 0; v < n; v++)
	{
		drawing->boxes[v] = measure_box(diagram->schema->vars[v]->name);
		if (v != drawing->hub)
			layout->boxes[layout->n_boxes++] = &drawing->boxes[v];
	}
	for (int e = 0; e < diagram->n_edges; e++)
	{
		const Edge *edge = &diagram->edges[e];

		if (edge->parent == drawing->hub)
		{
			drawing->bar[edge->child] = edge;
			drawing->boxes[edge->child].key = -edge_strength(diagram, edge);
			continue;
		}
		drawing->drawn[layout->n_links] = edge;
		layout->links[layout->n_links++] =
			(Link){box_index(drawing, edge->parent), box_index(drawing, edge->child)};
	}
	layout_arrange(layout);
}

static void
put_edge_title(Drawing *drawing, const Edge *edge)
{
	Variable **vars = drawing->diagram.schema->vars;

	appendStringInfo(&drawing->out, "<title>%s %s %s", markup_text(vars[edge->parent]->name),
					 drawing->diagram.directed ? "&#8594;" : "&#8212;",
					 markup_text(vars[edge->child]->name));
	if (isfinite(edge->weight))
		appendStringInfo(&drawing->out, ": %.3f", edge->weight);
	appendStringInfoString(&drawing->out, "</title>");
}

/* A negative length points to the left. */
static void
put_arrowhead(StringInfo out, double x, double y, double length)
{
	appendStringInfo(out, "<polygon points=\"%.1f,%.1f %.1f,%.1f %.1f,%.1f\" stroke=\"none\"/>", x,
					 y, x - length, y - length / 2, x - length, y + length / 2);
}

/*
 * The height at which a link meets a box. Links spread along its side, towards where they lead, so
 * that their heads stay apart.
 */
static double
port(const Slot *slot, int side, const Slot *other, bool reversed)
{
	/* A reversed link goes below any that joins the same two boxes. */
	int above = -reversed;

	for (int k = 0; k < slot->n_near[side]; k++)
		above += slot->near[side][k]->rank < other->rank + reversed;
	return slot->y + slot->height * 0.8 * ((above + 0.5) / slot->n_near[side] - 0.5);
}

/* A link bends only between layers, where there are no boxes. */
static void
put_link(Drawing *drawing, const Link *link, const Edge *edge)
{
	StringInfo out = &drawing->out;
	double width = edge_width(&drawing->diagram, edge);
	double head = drawing->diagram.directed ? 5 + 1.5 * width : 0;
	const Slot *first = link->slots[0];
	const Slot *last = link->slots[link->n_slots - 1];
	double start = port(first, 1, link->slots[1], link->reversed);
	double y = start;

	appendStringInfoString(out, "<g class=\"edge\">");
	put_edge_title(drawing, edge);
	appendStringInfo(out, "<path d=\"M%.1f,%.1f",
					 first->x + first->width + (link->reversed ? head : 0), y);
	for (int i = 1; i < link->n_slots; i++)
	{
		const Slot *slot = link->slots[i];
		const Layer *layer = &drawing->layout.layers[slot->layer];
		double left = layer[-1].x + layer[-1].width + (i == 1 && link->reversed ? head : 0);
		double right = layer->x - (slot == last && !link->reversed ? head : 0);
		double next = slot == last ? port(last, 0, link->slots[i - 1], link->reversed) : slot->y;

		CHECK_FOR_INTERRUPTS();
		appendStringInfo(out, "H%.1fC%.1f,%.1f %.1f,%.1f %.1f,%.1f", left, (left + right) / 2, y,
						 (left + right) / 2, next, right, next);
		y = next;
	}
	appendStringInfo(out, "H%.1f\" fill=\"none\" stroke-width=\"%.1f\"%s/>",
					 last->x - (link->reversed ? 0 : head), width,
					 isnan(edge->weight) ? " stroke-dasharray=\"4 3\"" : "");
	if (head > 0 && link->reversed)
		put_arrowhead(out, first->x + first->width, start, -head);
	else if (head > 0)
		put_arrowhead(out, last->x, y, head);
	appendStringInfoString(out, "</g>\n");
}

static void
put_bar(Drawing *drawing, const Slot *box, const Edge *edge)
{
	appendStringInfo(&drawing->out,
					 "<path class=\"bar\" d=\"M%.1f,%.1fh%.1f\" stroke=\"%s\" stroke-width=\"3\">",
					 box->x + PADDING, box->y + box->height / 2 - 4,
					 Min(box->width - 2 * PADDING, 24.0) * edge_strength(&drawing->diagram, edge),
					 variable_look(&drawing->diagram, drawing->hub).stroke);
	put_edge_title(drawing, edge);
	appendStringInfoString(&drawing->out, "</path>");
}

static void
put_box(Drawing *drawing, int var)
{
	StringInfo out = &drawing->out;
	const Slot *box = &drawing->boxes[var];
	const char *name = drawing->diagram.schema->vars[var]->name;
	Look look = variable_look(&drawing->diagram, var);
	Lines lines = wrap_text(name);
	double top = box->y - box->height / 2;

	appendStringInfo(out,
					 "<g class=\"node %s\"><title>%s</title><rect x=\"%.1f\" y=\"%.1f\" "
					 "width=\"%.0f\" height=\"%.0f\" rx=\"6\" fill=\"%s\" stroke=\"%s\"%s%s/>",
					 look.role, markup_text(name), box->x, top, box->width, box->height, look.fill,
					 look.stroke, look.heavy ? " stroke-width=\"2\"" : "",
					 look.dashed ? " stroke-dasharray=\"5 3\"" : "");
	for (int i = 0; i < lines.n; i++)
		appendStringInfo(out, "<text x=\"%.1f\" y=\"%.1f\">%s</text>", box->x + box->width / 2,
						 top + PADDING + (i + 0.75) * LINE_HEIGHT, markup_text(lines.text[i]));
	if (drawing->bar[var] != NULL)
		put_bar(drawing, box, drawing->bar[var]);
	appendStringInfoString(out, "</g>\n");
}

static void
put_frame(Drawing *drawing)
{
	const Slot *hub = &drawing->boxes[drawing->hub];
	const char *color = variable_look(&drawing->diagram, drawing->hub).stroke;

	appendStringInfo(
		&drawing->out,
		"<g class=\"frame\" fill=\"%s\"><rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" "
		"rx=\"10\" fill=\"none\" stroke=\"%s\"/><text x=\"%.1f\" y=\"%.1f\" font-size=\"11\">"
		"to each</text><path d=\"M%.1f,%.1fH%.1f\" stroke=\"%s\" stroke-width=\"3\"/>",
		color, -MARGIN, -MARGIN, drawing->layout.width + 2 * MARGIN,
		drawing->layout.height + 2 * MARGIN, color, -MARGIN - HUB_GAP / 2, hub->y - 9,
		hub->x + hub->width, hub->y, -MARGIN - 10, color);
	put_arrowhead(&drawing->out, -MARGIN, hub->y, 10);
	appendStringInfoString(&drawing->out, "</g>\n");
}

/* Places the hub to the left of the frame, and opens a canvas that holds both. */
static void
put_canvas(Drawing *drawing)
{
	double margin = drawing->hub >= 0 ? 2 * MARGIN : MARGIN;
	double left = -margin;
	double height = drawing->layout.height + 2 * margin;
	double width;

	if (drawing->hub >= 0)
	{
		Slot *hub = &drawing->boxes[drawing->hub];

		hub->x = -MARGIN - HUB_GAP - hub->width;
		hub->y = hub->height / 2;
		left = hub->x - MARGIN;
		height = Max(height, hub->height + 2 * margin);
	}
	width = drawing->layout.width + margin - left;
	appendStringInfo(&drawing->out,
					 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
					 "viewBox=\"%.0f %.0f %.0f %.0f\" font-family=\"Helvetica, Arial, sans-serif\" "
					 "font-size=\"%.0f\" text-anchor=\"middle\" fill=\"" TEXT_COLOR "\">\n"
					 "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" fill=\"#fff\"/>\n",
					 width, height, left, -margin, width, height, FONT_SIZE, left, -margin, width,
					 height);
}

char *
model_to_svg(const Model *model)
{
	Drawing drawing = {.diagram = diagram_of(model)};

	initStringInfo(&drawing.out);
	arrange(&drawing);
	put_canvas(&drawing);
	if (drawing.hub >= 0)
		put_frame(&drawing);
	/* In a crowd, lighter edges can be followed through their crossings. */
	appendStringInfo(&drawing.out, "<g fill=\"" EDGE_COLOR "\" stroke=\"" EDGE_COLOR "\"%s>\n",
					 drawing.layout.n_links > MANY_LINKS ? " stroke-opacity=\"0.5\"" : "");
	for (int i = 0; i < drawing.layout.n_links; i++)
		put_link(&drawing, &drawing.layout.links[i], drawing.drawn[i]);
	appendStringInfoString(&drawing.out, "</g>\n");
	for (int v = 0; v < model->schema->n; v++)
		put_box(&drawing, v);
	appendStringInfoString(&drawing.out, "</svg>\n");
	return drawing.out.data;
}
