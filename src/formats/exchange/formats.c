/*
 * What BIF and XMLBIF share.
 */
#include "formats/exchange/formats.h"

#include "common/shortest_dec.h"

/* Each of LF, CR LF and CR counts once. */
int
count_line_ends(const char *from, const char *to)
{
	int n = 0;

	for (; from < to; from++)
		n += *from == '\n' || (*from == '\r' && from[1] != '\n');
	return n;
}

void
strings_append(Strings *strings, int64 *capacity, const char *item)
{
	if (strings->n == *capacity)
		memory_require(128.0 * strings->n, "a list of labels", "use fewer states");
	reserve_array(CurrentMemoryContext, const char *, strings->items, *capacity, strings->n + 1);
	strings->items[strings->n++] = item;
}

void
require_plain_tables(const Model *model, const char *format)
{
	if (model->membership != NULL)
		unsupported(errmsg("%s cannot carry the covariates of latent classes", format),
					errhint("The format \"json\" carries any model."));
	if (!model->kind->exportable)
		unsupported(errmsg("%s cannot carry a model of kind \"%s\"", format, model->kind->name),
					errdetail("The format holds only plain directed networks."),
					errhint("The format \"json\" carries any model."));
	for (int i = 0; i < model->n_nodes; i++)
	{
		const Variable *var = node_variable(model, model->nodes[i]);

		if (model->nodes[i]->when >= 0)
			unsupported(errmsg("%s cannot carry a tree for each class", format),
						errhint("Learn the model without option \"per_class\"."));
		if (var->kind != VAR_CATEGORICAL)
			unsupported(errmsg("%s cannot carry \"%s\", a variable of kind %s", format, var->name,
							   kind_names[var->kind]),
						errdetail("The format holds only categorical variables."),
						kind_is_number(var->kind)
							? errhint("Give it \"bins\" in training, or leave it out.")
							: errhint("Leave it out in training."));
		if (var->n_states == 0)
			unsupported(errmsg("%s cannot carry \"%s\", which has no states", format, var->name),
						errhint("Declare its values in option \"states\", or leave it out."));
	}
}

/* With the fewest digits that read back as the same numbers. */
void
append_probabilities(StringInfo file, const ModelNode *node, int config, const char *separator)
{
	for (int s = 0; s < node_width(node); s++)
	{
		char digits[DOUBLE_SHORTEST_DECIMAL_LEN];
		int length = double_to_shortest_decimal_buf(fabs(node_block(node, config)[s]), digits);
		int mantissa = (int) strcspn(digits, "e");

		CHECK_FOR_INTERRUPTS();
		if (s > 0)
			appendStringInfoString(file, separator);

		/* Some readers take only numbers with a decimal point. */
		appendBinaryStringInfo(file, digits, mantissa);
		if (strchr(digits, '.') == NULL)
			appendStringInfoString(file, ".0");
		appendBinaryStringInfo(file, digits + mantissa, length - mantissa);
	}
	if (file->len > MAX_FILE_BYTES)
		too_large(errmsg("the file would be larger than %d MB", MAX_FILE_MEGABYTES),
				  errhint("To move the model to another server, cast it to text."));
}
