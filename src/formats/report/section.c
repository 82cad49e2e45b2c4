/*
 * A report's findings, its further inputs, and the words for questions and answers.
 */
#include "formats/report/section.h"

#include "formats/exchange/model_json.h"

#define MOST_TABLE_CELLS 2000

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

void
report_offer(const Report *report, const char *what, const char *how)
{
	if (report->findings != NULL)
		appendStringInfo(report->offers, "%s %s, give %s",
						 report->offers->len > 0 ? "; for" : "For", what, how);
}

double
number_in(const Json *object, const char *key)
{
	const Json *value = json_get(object, key);

	return value != NULL && value->kind == JSON_NUMBER ? value->number : NAN;
}

const Json *
items_in(const Json *object, const char *key)
{
	const Json *value = json_get(object, key);

	return value != NULL && value->kind == JSON_ARRAY ? value : json_new_array();
}

int
table_rows(const Report *report, int n_columns)
{
	return Min(report->most_rows, MOST_TABLE_CELLS / Max(n_columns, 1));
}

const Model *
report_option_model(const Report *report, const char *name)
{
	const Json *value = json_get(report->options, name);
	Jsonb *jsonb;

	if (value == NULL)
		return NULL;
	jsonb = json_to_jsonb(value);
	return model_load(model_json_read(JsonbToCString(NULL, &jsonb->root, (int) VARSIZE(jsonb))));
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
	if (state_is_gap(var, state))
		return var->n_states == 2 ? "Not ticked" : "No answer";
	if (var->hidden && code[strspn(code, "0123456789")] == '\0')
		return psprintf("%s %s", strstr(var->name, "state") != NULL ? "State" : "Segment", code);
	return code;
}

const char *
group_text(const Model *model, const Family *family, int config)
{
	StringInfo text = makeStringInfo();
	int states[MAX_PARENTS];

	family_states(family, config, states);
	for (int i = 0; i < family->n_given; i++)
		appendStringInfo(text, "%s%s", i > 0 ? " / " : "",
						 answer_text(model->schema->vars[family->given[i]], states[i]));
	return text->data;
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
