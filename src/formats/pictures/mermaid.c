/*
 * A model as a Mermaid flowchart. Nodes are numbered, so a name appears only as a label.
 */
#include "formats/pictures/diagram.h"
#include "formats/pictures/pictures.h"

#include <ctype.h>

#include "lib/stringinfo.h"

/* Mermaid takes "direction LR" and its like as a statement, even inside quotes. */
static bool
is_safe_space(const char *c)
{
	return c[0] == ' ' && !(isupper((unsigned char) c[1]) && isupper((unsigned char) c[2]));
}

/* Labels are read as HTML, Markdown, icons and formulas, so all punctuation becomes entities. */
static void
put_label(StringInfo out, const char *name)
{
	Lines lines = wrap_text(name);

	/* An empty label is a syntax error. */
	if (lines.text[0][0] == '\0')
		appendStringInfoString(out, "#32;");
	for (int i = 0; i < lines.n; i++)
	{
		if (i > 0)
			appendStringInfoString(out, "<br>");
		for (const char *c = lines.text[i]; *c != '\0'; c++)
			if (IS_HIGHBIT_SET(*c) || isalnum((unsigned char) *c) || is_safe_space(c))
				appendStringInfoChar(out, *c);
			else
				appendStringInfo(out, "#%d;", *c);
	}
}

static void
put_node(StringInfo out, const Diagram *diagram, int var)
{
	Look look = variable_look(diagram, var);

	CHECK_FOR_INTERRUPTS();
	appendStringInfo(out, "  n%d(\"", var);
	put_label(out, diagram->schema->vars[var]->name);
	appendStringInfoString(out, "\")\n");
	if (look.heavy || look.dashed)
		appendStringInfo(out, "  style n%d fill:%s,stroke:%s,color:" TEXT_COLOR "%s%s\n", var,
						 look.fill, look.stroke, look.heavy ? ",stroke-width:2px" : "",
						 look.dashed ? ",stroke-dasharray:5 3" : "");
}

static void
put_edge(StringInfo out, const Diagram *diagram, int index)
{
	static const char *const links[2][2] = {{"---", "-->"}, {"-.-", "-.->"}};
	const Edge *edge = &diagram->edges[index];

	CHECK_FOR_INTERRUPTS();
	appendStringInfo(out, "  n%d %s n%d\n", edge->parent,
					 links[isnan(edge->weight) ? 1 : 0][diagram->directed], edge->child);
	appendStringInfo(out, "  linkStyle %d %sstroke-width:%.1fpx\n", index,
					 edge_is_backdrop(diagram, edge) ? "stroke:" FAINT_COLOR "," : "",
					 edge_width(diagram, edge));
}

char *
model_to_mermaid(const Model *model)
{
	Diagram diagram = diagram_of(model);
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoString(&out, "flowchart LR\n");
	for (int v = 0; v < diagram.schema->n; v++)
		put_node(&out, &diagram, v);
	for (int e = 0; e < diagram.n_edges; e++)
		put_edge(&out, &diagram, e);
	return out.data;
}
