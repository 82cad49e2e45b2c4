/*
 * Renaming variables and states as ASCII words.
 */
#include "formats/exchange/portable.h"

#include "lib/stringinfo.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define MAX_INTEGER_DIGITS 9

static bool
is_keyword(const char *label)
{
	static const char *const keywords[] = {"network", "variable", "probability", "property",
										   "type",	  "discrete", "default",	 "table"};

	for (size_t i = 0; i < lengthof(keywords); i++)
		if (strcmp(label, keywords[i]) == 0)
			return true;
	return false;
}

bool
label_is_portable(const char *label, bool is_state)
{
	size_t length = strlen(label);

	if (length > 0 && strspn(label, DIGITS) == length)
		return is_state && length <= MAX_INTEGER_DIGITS && (label[0] != '0' || length == 1);
	return strspn(label, LETTERS) > 0 && strspn(label, LETTERS DIGITS "-") == length &&
		   !is_keyword(label);
}

/* The word for a sign that carries meaning, as in the name of a bin; or "". */
static const char *
sign_word(const char *label, const char *at)
{
	if (*at == '<' || *at == '>')
		return at[1] == '=' ? (*at == '<' ? "le" : "ge") : (*at == '<' ? "lt" : "gt");
	if (*at == '-' && strspn(at + 1, DIGITS) > 0 && (at == label || strchr("<>=[, ", at[-1])))
		return "minus";
	if (label[0] == '[' && (at == label || *at == ','))
		return at == label ? "from" : "to";
	return *at == '+' ? "plus" : "";
}

static char *
plain_word(const char *label)
{
	StringInfoData word;

	initStringInfo(&word);
	for (const char *at = label; *at != '\0';)
	{
		int run = (int) strspn(at, LETTERS DIGITS);
		Span part = run > 0 ? (Span){at, run} : span_of(sign_word(label, at));

		if (part.length > 0 && word.len > 0)
			appendStringInfoChar(&word, '_');
		appendBinaryStringInfo(&word, part.data, part.length);
		at += Max(run, 1);
	}
	return label_is_portable(word.data, false) ? word.data : psprintf("x%s", word.data);
}

/* Labels that are portable stay. Another whose word is taken also gets its position. */
static const char **
portable_labels(const char *const *labels, int n, bool are_states)
{
	const char **words = copy_array(const char *, labels, n);
	Dictionary taken;

	dictionary_init(&taken, CurrentMemoryContext);
	for (int i = 0; i < n; i++)
		if (label_is_portable(labels[i], are_states))
			dictionary_add(&taken, span_of(labels[i]));
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (label_is_portable(labels[i], are_states))
			continue;
		words[i] = plain_word(labels[i]);
		while (dictionary_find(&taken, span_of(words[i])) >= 0)
			words[i] = psprintf("%s_%d", words[i], i + 1);
		dictionary_add(&taken, span_of(words[i]));
	}
	return words;
}

const Model *
model_made_portable(const Model *model)
{
	const Schema *schema = model->schema;
	const char **names = portable_labels(schema->names.words, schema->n, false);
	Model *renamed = copy_array(Model, model, 1);

	renamed->schema = schema_create();
	for (int v = 0; v < schema->n; v++)
	{
		Variable *var = copy_array(Variable, schema->vars[v], 1);

		var->name = names[v];
		var->states = portable_labels(var->states, var->n_states, true);
		schema_share(renamed->schema, var);
	}
	return renamed;
}
