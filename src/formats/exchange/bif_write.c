/*
 * Writing BIF, in the layout that bnlearn's line-based reader needs.
 */
#include "formats/exchange/bif_tokens.h"
#include "formats/exchange/formats.h"
#include "formats/exchange/portable.h"
#include "formats/exchange/properties.h"

typedef struct Writer
{
	StringInfoData file;
	const char *awkward; /* the first label that is not portable, or NULL */
} Writer;

static bool
needs_quotes(const char *label)
{
	return strpbrk(label, BIF_MARKS "\t\f\v") != NULL || label[0] == ' ' ||
		   label[strlen(label) - 1] == ' ' || strstr(label, "//") != NULL ||
		   strstr(label, "/*") != NULL;
}

static void
append_label(Writer *writer, const char *before, const char *label, const Variable *var)
{
	CHECK_FOR_INTERRUPTS();
	if (label[0] == '\0' || strpbrk(label, "\"\r\n") != NULL)
		unsupported(
			errmsg("BIF cannot carry the label \"%s\" of \"%s\"", clipped(label),
				   clipped(var->name)),
			errdetail("A label cannot be empty, or hold a double quote or a line end."),
			errhint("Change the label, set option \"portable\", or use the format \"xmlbif\"."));
	if (writer->awkward == NULL && !label_is_portable(label, label != var->name))
		writer->awkward = label;
	if (needs_quotes(label))
		appendStringInfo(&writer->file, "%s\"%s\"", before, label);
	else
		appendStringInfo(&writer->file, "%s%s", before, label);
}

static void
append_variable(Writer *writer, const Variable *var, const Variable *original)
{
	append_label(writer, "variable ", var->name, var);
	appendStringInfo(&writer->file, " {\n  type discrete [ %d ] {", var->n_states);
	for (int s = 0; s < var->n_states; s++)
		append_label(writer, s > 0 ? ", " : " ", var->states[s], var);
	appendStringInfoString(&writer->file, " };\n");
	properties_write(&writer->file, original, var, "  property ", ";\n");
	appendStringInfoString(&writer->file, "}\n");
}

static void
append_row(Writer *writer, const Schema *schema, const ModelNode *node, const int *states,
		   int config)
{
	const Family *family = node->family;

	for (int p = 0; p < family->n_parents; p++)
	{
		const Variable *parent = schema->vars[family->parents[p]];

		append_label(writer, p > 0 ? ", " : "  (", parent->states[states[p]], parent);
	}
	appendStringInfoString(&writer->file, family->n_parents > 0 ? ") " : "  table ");
	append_probabilities(&writer->file, node, config, ", ");
	appendStringInfoString(&writer->file, ";\n");
}

/* The first parent runs fastest, as in the files of other tools. */
static void
append_table(Writer *writer, const Model *model, const ModelNode *node)
{
	const Family *family = node->family;
	Variable *const *vars = model->schema->vars;
	int states[MAX_PARENTS];

	append_label(writer, "probability ( ", vars[family->var]->name, vars[family->var]);
	for (int p = 0; p < family->n_parents; p++)
		append_label(writer, p > 0 ? ", " : " | ", vars[family->parents[p]]->name,
					 vars[family->parents[p]]);
	appendStringInfoString(&writer->file, " ) {\n");
	for (int row = 0; row < family->n_configs; row++)
	{
		int config = 0;

		for (int p = 0, rest = row; p < family->n_parents; p++)
		{
			int n = vars[family->parents[p]]->n_states;

			states[p] = rest % n;
			rest /= n;
			config = config * n + states[p];
		}
		append_row(writer, model->schema, node, states, config);
	}
	appendStringInfoString(&writer->file, "}\n");
}

char *
bif_write(const Model *original, bool portable)
{
	const Model *model;
	Writer writer = {0};

	require_plain_tables(original, "BIF");
	model = portable ? model_made_portable(original) : original;
	initStringInfo(&writer.file);
	appendStringInfoString(&writer.file, "network unknown {\n}\n");
	for (int v = 0; v < model->schema->n; v++)
		append_variable(&writer, model->schema->vars[v], original->schema->vars[v]);
	for (int v = 0; v < model->schema->n; v++)
		append_table(&writer, model, model->nodes[v]);
	if (writer.awkward != NULL)
		ereport(NOTICE,
				errmsg("other tools may not read labels such as \"%s\"", clipped(writer.awkward)),
				errhint("For bnlearn or pyAgrum, set option \"portable\": true."));
	return writer.file.data;
}
