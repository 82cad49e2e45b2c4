/*
 * A model in Graphviz's language. Nodes are numbered, so a name appears only as a label.
 */
#include "formats/pictures/diagram.h"
#include "formats/pictures/pictures.h"

#include "lib/stringinfo.h"

static void
put_label(StringInfo out, const char *name)
{
	Lines lines = wrap_text(name);

	for (int i = 0; i < lines.n; i++)
	{
		if (i > 0)
			appendStringInfoString(out, "\\n");
		for (const char *c = lines.text[i]; *c != '\0'; c++)
		{
			if (*c == '"' || *c == '\\')
				appendStringInfoChar(out, '\\');
			appendStringInfoChar(out, *c);
			/* Graphviz expands entities even in a plain label. */
			if (*c == '&')
				appendStringInfoString(out, "amp;");
		}
	}
}

static void
put_node(StringInfo out, const Diagram *diagram, int var)
{
	Look look = variable_look(diagram, var);

	CHECK_FOR_INTERRUPTS();
	appendStringInfo(out, "  n%d [label=\"", var);
	put_label(out, diagram->schema->vars[var]->name);
	appendStringInfo(out, "\", fillcolor=\"%s\", color=\"%s\"%s%s];\n", look.fill, look.stroke,
					 look.heavy ? ", penwidth=2" : "",
					 look.dashed ? ", style=\"rounded,filled,dashed\"" : "");
}

static void
put_edge(StringInfo out, const Diagram *diagram, const Edge *edge)
{
	CHECK_FOR_INTERRUPTS();
	appendStringInfo(
		out, "  n%d %s n%d [penwidth=%.1f%s%s];\n", edge->parent, diagram->directed ? "->" : "--",
		edge->child, edge_width(diagram, edge), isnan(edge->weight) ? ", style=dashed" : "",
		edge_is_backdrop(diagram, edge) ? ", color=\"" FAINT_COLOR "\", weight=0" : "");
}

char *
model_to_dot(const Model *model)
{
	Diagram diagram = diagram_of(model);
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out,
					 "%s model {\n  rankdir=LR;\n"
					 "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n"
					 "  edge [color=\"" EDGE_COLOR "\", arrowsize=0.7];\n",
					 diagram.directed ? "digraph" : "graph");
	for (int v = 0; v < diagram.schema->n; v++)
		put_node(&out, &diagram, v);
	for (int e = 0; e < diagram.n_edges; e++)
		put_edge(&out, &diagram, &diagram.edges[e]);
	appendStringInfoString(&out, "}\n");
	return out.data;
}
