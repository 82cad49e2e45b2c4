/*
 * XMLBIF 0.3. A TABLE lists its cells in the stored order: the node's own state runs fastest, and
 * then its last GIVEN.
 */
#include "formats/exchange/draft.h"
#include "formats/exchange/formats.h"
#include "formats/exchange/portable.h"
#include "formats/exchange/properties.h"
#include "formats/text.h"

#define XML_SPACE " \t\r\n"
#define NUMBER_GAPS XML_SPACE ","

static bool
element_is(const Element *element, const char *name)
{
	return pg_strcasecmp(element->name, name) == 0;
}

/* The first child of that name that comes after "previous", which may be the parent itself. */
static const Element *
next_child(const Element *parent, const Element *previous, const char *name)
{
	CHECK_FOR_INTERRUPTS();
	for (const Element *element = previous + 1; element->depth > parent->depth; element++)
		if (element->depth == parent->depth + 1 && element_is(element, name))
			return element;
	return NULL;
}

#define for_each_child(child, parent, name)                                                        \
	for (const Element *(child) = next_child(parent, parent, name); (child) != NULL;               \
		 (child) = next_child(parent, child, name))

static const Element *
only_child(const Element *parent, const char *name)
{
	const Element *child = next_child(parent, parent, name);

	if (child == NULL || next_child(parent, child, name) != NULL)
		bad_file(parent->line, "XMLBIF 0.3 has exactly one there.", "<%s> has %s <%s>",
				 clipped(parent->name), child == NULL ? "no" : "more than one", name);
	return child;
}

static char *
label_of(const Element *element)
{
	Span label = span_of(element->text + strspn(element->text, XML_SPACE));

	while (label.length > 0 && strchr(XML_SPACE, label.data[label.length - 1]) != NULL)
		label.length--;
	return span_string(label);
}

static Strings
child_labels(const Element *parent, const char *name)
{
	Strings labels = {0};
	int64 capacity = 0;

	for_each_child(child, parent, name)
	{
		strings_append(&labels, &capacity, label_of(child));
	}
	return labels;
}

static void
read_variable(Draft *draft, const Element *variable)
{
	const char *name = label_of(only_child(variable, "NAME"));
	const char *type = variable->type;

	if (type[0] != '\0' && pg_strcasecmp(type, "nature") != 0 &&
		pg_strcasecmp(type, "chance") != 0 && pg_strcasecmp(type, "discrete") != 0)
		bad_file(variable->line, "Remove the decisions and utilities of an influence diagram.",
				 "variable \"%s\" has the type \"%s\", not \"nature\"", clipped(name),
				 clipped(type));
	draft_declare(draft, name, child_labels(variable, "OUTCOME"), variable->line)->properties =
		child_labels(variable, "PROPERTY");
}

static void
read_definition(Draft *draft, const Element *definition)
{
	DraftNode *node = draft_open_table(draft, label_of(only_child(definition, "FOR")),
									   child_labels(definition, "GIVEN"), definition->line);
	const Element *table = only_child(definition, "TABLE");
	const char *at = table->text;
	int64 expected = (int64) node->n_configs * node->states.n;
	int64 n = 0;

	for (at += strspn(at, NUMBER_GAPS); *at != '\0'; at += strspn(at, NUMBER_GAPS), n++)
	{
		Span word = {at, (int) strcspn(at, NUMBER_GAPS)};
		double value = draft_probability(word, table->line);

		CHECK_FOR_INTERRUPTS();
		if (n < expected)
			node->params[n] = value;
		at += word.length;
	}
	draft_check_count(node, n, expected, table->line);
	for (int config = 0; config < node->n_configs; config++)
		draft_fill(node, config, node->params + (size_t) config * node->states.n, 1, table->line);
}

static const Element *
network_of(const Element *root)
{
	if (element_is(root, "NETWORK"))
		return root;
	if (!element_is(root, "BIF") && next_child(root, root, "NETWORK") == NULL)
		bad_file(root->line, "Save the network as XMLBIF 0.3 or BIF, not as XDSL or other XML.",
				 "the file is not XMLBIF: it opens with <%s>", clipped(root->name));
	return only_child(root, "NETWORK");
}

Stored *
xmlbif_read(const Element *root)
{
	Draft *draft = draft_create();
	const Element *network = network_of(root);
	const Element *old_table = next_child(network, network, "PROBABILITY");

	if (old_table != NULL)
		bad_file(old_table->line,
				 "Save the network as XMLBIF 0.3, which has <DEFINITION> and <OUTCOME>, or as BIF.",
				 "<PROBABILITY> belongs to XMLBIF 0.2, which cannot be imported");
	for_each_child(variable, network, "VARIABLE")
	{
		read_variable(draft, variable);
	}
	for_each_child(definition, network, "DEFINITION")
	{
		read_definition(draft, definition);
	}
	return draft_finish(draft);
}

/* Readers trim labels, and XML has no way to write most control characters. */
static void
require_writable(const char *label, const Variable *var)
{
	bool writable = label[0] != '\0' && strchr(XML_SPACE, label[0]) == NULL &&
					strchr(XML_SPACE, label[strlen(label) - 1]) == NULL;

	for (const char *at = label; *at != '\0'; at++)
		writable &= (unsigned char) *at >= ' ' || strchr(XML_SPACE, *at) != NULL;
	if (!writable)
		unsupported(errmsg("XMLBIF cannot carry the label \"%s\" of \"%s\"", clipped(label),
						   clipped(var->name)),
					errdetail("A label cannot be empty, begin or end with a space, or hold a "
							  "control character."),
					errhint("Change the label in the training rows, or set option \"portable\"."));
}

static void
append_label(StringInfo file, const char *tag, const char *label, const Variable *var)
{
	require_writable(label, var);
	appendStringInfo(file, "  <%s>", tag);
	for (const char *at = label; *at != '\0'; at++)
		if (strchr("&<>\t\r\n", *at) != NULL)
			appendStringInfo(file, "&#%d;", *at);
		else
			appendStringInfoChar(file, *at);
	appendStringInfo(file, "</%s>\n", tag);
}

static void
append_variable(StringInfo file, const Variable *var, const Variable *original)
{
	appendStringInfoString(file, "<VARIABLE TYPE=\"nature\">\n");
	append_label(file, "NAME", var->name, var);
	for (int s = 0; s < var->n_states; s++)
		append_label(file, "OUTCOME", var->states[s], var);
	properties_write(file, original, var, "  <PROPERTY>", "</PROPERTY>\n");
	appendStringInfoString(file, "</VARIABLE>\n");
}

static void
append_definition(StringInfo file, const Model *model, const ModelNode *node)
{
	const Variable *var = node_variable(model, node);

	appendStringInfoString(file, "<DEFINITION>\n");
	append_label(file, "FOR", var->name, var);
	for (int p = 0; p < node->family->n_parents; p++)
		append_label(file, "GIVEN", model->schema->vars[node->family->parents[p]]->name, var);
	appendStringInfoString(file, "  <TABLE>");
	for (int config = 0; config < node->family->n_configs; config++)
	{
		appendStringInfoString(file, "\n    ");
		append_probabilities(file, node, config, " ");
	}
	appendStringInfoString(file, "\n  </TABLE>\n</DEFINITION>\n");
}

char *
xmlbif_write(const Model *original, bool portable)
{
	const Model *model;
	StringInfoData file;

	require_plain_tables(original, "XMLBIF");
	model = portable ? model_made_portable(original) : original;
	initStringInfo(&file);
	appendStringInfoString(&file, "<?xml version=\"1.0\"?>\n<BIF VERSION=\"0.3\">\n"
								  "<NETWORK>\n<NAME>unknown</NAME>\n");
	for (int v = 0; v < model->schema->n; v++)
		append_variable(&file, model->schema->vars[v], original->schema->vars[v]);
	for (int v = 0; v < model->schema->n; v++)
		append_definition(&file, model, model->nodes[v]);
	appendStringInfoString(&file, "</NETWORK>\n</BIF>\n");
	return markup_in_ascii(file.data);
}
