/*
 * A report's findings, its further inputs, and the words for questions and answers.
 */
#include "formats/report/section.h"

#include "formats/exchange/model_json.h"

void
report_finding(const Report *report, const char *format, ...)
{
	int needed = 0;

	if (report->findings == NULL)
		return;
	appendStringInfoString(report->findings, "<li>");
	do
	{
		va_list arguments;

		enlargeStringInfo(report->findings, needed);
		va_start(arguments, format);
		needed = appendStringInfoVA(report->findings, format, arguments);
		va_end(arguments);
	} while (needed > 0);
	appendStringInfoString(report->findings, "</li>\n");
}

const Model *
report_option_model(const Report *report, const char *name)
{
	const char *text = option_text(report->options, name, NULL);

	return text != NULL ? model_load(model_json_read(text)) : NULL;
}

const char *
question_text(const Variable *var)
{
	return var->wording != NULL && var->wording->label != NULL ? var->wording->label : var->name;
}

const char *
answer_text(const Variable *var, int state)
{
	const char *code = var->states[state];
	const char *label = NULL;

	if (var->wording != NULL && var->wording->codes.n > 0)
	{
		const char **labels = variable_state_labels(var);

		label = labels[state];
		memory_free(labels);
	}
	if (label != NULL)
		return label;
	if (var->hidden && code[strspn(code, "0123456789")] == '\0')
		return psprintf("Segment %s", code);
	return code;
}

const char *
question_named(const Model *model, const char *variable)
{
	int v = schema_find(model->schema, variable);

	return v >= 0 ? question_text(model->schema->vars[v]) : variable;
}

const char *
answer_named(const Model *model, const char *variable, const char *state)
{
	int v = schema_find(model->schema, variable);
	int s = v >= 0 ? variable_find(model->schema->vars[v], span_of(state)) : -1;

	return s >= 0 ? answer_text(model->schema->vars[v], s) : state;
}

const char *
question_markup(const Variable *var)
{
	return html_quoted(question_text(var));
}

const char *
answer_markup(const Variable *var, int state)
{
	return html_quoted(answer_text(var, state));
}
