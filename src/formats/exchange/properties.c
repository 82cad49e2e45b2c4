/*
 * A property is written as bayes_cuts = "30 50". Its words are parted by spaces, and punctuation
 * within one is written as in a URL, so that no other tool takes it for syntax.
 */
#include "formats/exchange/properties.h"

#include "formats/exchange/formats.h"

#include <ctype.h>

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

#define PREFIX "bayes_"

typedef struct Sink
{
	StringInfo file;
	const char *open;
	const char *close;
} Sink;

static void
put_words(const Sink *sink, const char *key, const char *const *words, int n)
{
	appendStringInfo(sink->file, "%s" PREFIX "%s = \"", sink->open, key);
	for (int i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (i > 0)
			appendStringInfoChar(sink->file, ' ');
		if (words[i][0] == '\0')
			appendStringInfoString(sink->file, "%00");
		for (Span rest = label_in_utf8(span_of(words[i])); rest.length > 0;
			 rest.data++, rest.length--)
			if (!IS_HIGHBIT_SET(*rest.data) &&
				(isalnum((unsigned char) *rest.data) || strchr("._+-", *rest.data) != NULL))
				appendStringInfoChar(sink->file, *rest.data);
			else
				appendStringInfo(sink->file, "%%%02X", (unsigned char) *rest.data);
	}
	appendStringInfo(sink->file, "\"%s", sink->close);
}

void
properties_write(StringInfo file, const Variable *var, const Variable *written, const char *open,
				 const char *close)
{
	static const char *const yes = "true";
	const char **cuts = new_array(const char *, var->n_cuts);
	Sink sink = {file, open, close};
	bool renamed = false;

	if (strcmp(var->name, written->name) != 0)
		put_words(&sink, "name", &var->name, 1);
	for (int s = 0; s < var->n_states; s++)
		renamed |= strcmp(var->states[s], written->states[s]) != 0;
	if (renamed)
		put_words(&sink, "states", var->states, var->n_states);
	for (int i = 0; i < var->n_cuts; i++)
		cuts[i] = number_text(var->cuts[i]);
	if (var->cuts != NULL)
		put_words(&sink, "cuts", cuts, var->n_cuts);
	if (var->n_missing > 0)
		put_words(&sink, "missing", var->missing, var->n_missing);
	if (var->missing_as_state)
		put_words(&sink, "missing_as_state", &yes, 1);
	if (var->normalize)
		put_words(&sink, "normalize", &yes, 1);
}

/* The empty word is written as %00. */
static const char *
decoded(Span word)
{
	char *bytes = span_string(word);
	int length = 0;

	for (const char *at = bytes; *at != '\0'; at++)
		if (at[0] == '%' && isxdigit((unsigned char) at[1]) && isxdigit((unsigned char) at[2]))
		{
			hex_decode(at + 1, 2, &bytes[length++]);
			at += 2;
		}
		else
			bytes[length++] = *at;
	bytes[length] = '\0';
	if (strchr(span_string(word), '%') == NULL)
		return bytes;
	return pg_any_to_server(bytes, (int) strlen(bytes), PG_UTF8);
}

static Strings
words_of(const char *at)
{
	Strings words = {0};
	int64 capacity = 0;

	while (*(at += strspn(at, WHITE_SPACE "=\",")) != '\0')
	{
		Span word = {at, (int) strcspn(at, WHITE_SPACE "=\",")};

		CHECK_FOR_INTERRUPTS();
		strings_append(&words, &capacity, decoded(word));
		at += word.length;
	}
	return words;
}

static void
set_rule(StoredNode *node, const char *key, const Json *value)
{
	Json *meta = json_copy(node->meta);

	json_set(meta, key, value);
	node->meta = meta;
}

/* The states but a last one for gaps, which is no bin. */
static int
count_bins(const StoredNode *node)
{
	return node->states.n - (strcmp(node->states.items[node->states.n - 1], MISSING_LABEL) == 0);
}

/* Bins go by position, so a bin's own label in another place shows that the states were sorted. */
static bool
set_cuts(StoredNode *node, const double *cuts, int n)
{
	Variable *bins = schema_add(schema_create(), node->name, VAR_CATEGORICAL);

	if (n != count_bins(node) - 1)
		return false;
	for (int i = 0; i < n; i++)
		if (!(fabs(cuts[i]) <= MAX_VALUE) || (i > 0 && cuts[i] <= cuts[i - 1]))
			return false;
	variable_set_cuts(bins, cuts, n);
	for (int s = 0; s <= n; s++)
	{
		int bin = variable_find(bins, span_of(node->states.items[s]));

		if (bin >= 0 && bin != s)
			return false;
	}
	set_rule(node, "cuts", json_numbers(cuts, n));
	return true;
}

static bool
read_cuts(StoredNode *node, Strings words)
{
	double *cuts = new_array(double, words.n);

	for (int i = 0; i < words.n; i++)
		if (!label_number(span_of(words.items[i]), &cuts[i]))
			return false;
	return set_cuts(node, cuts, words.n);
}

/* Returns whether the words suit the key. A key of a later version is ignored. */
static bool
read_rule(StoredNode *node, const char *key, Strings words)
{
	bool value;

	if (strcmp(key, "cuts") == 0)
		return read_cuts(node, words);
	if (strcmp(key, "missing") == 0)
		set_rule(node, key, json_strings(words.items, words.n));
	else if (strcmp(key, "name") == 0)
	{
		if (words.n != 1)
			return false;
		node->name = words.items[0];
	}
	else if (strcmp(key, "states") == 0)
	{
		if (words.n != node->states.n)
			return false;
		node->states = words;
	}
	else if (strcmp(key, "missing_as_state") == 0 || strcmp(key, "normalize") == 0)
	{
		if (words.n != 1 || !parse_bool(words.items[0], &value))
			return false;
		set_rule(node, key, json_bool(value));
	}
	return true;
}

void
property_read(StoredNode *node, const char *property, int line)
{
	const char *key = property + strspn(property, WHITE_SPACE "\"");
	Strings words;

	if (strncmp(key, PREFIX, strlen(PREFIX)) != 0)
		return;
	words = words_of(key + strlen(PREFIX));
	if (words.n > 0 && !read_rule(node, words.items[0], (Strings){words.n - 1, words.items + 1}))
		bad_file(line,
				 "Remove the property, or restore the states that the variable was exported with.",
				 "the property " PREFIX "%s does not fit variable \"%s\"", words.items[0],
				 clipped(node->name));
}

static void
apply_bins(Stored *stored, const Schema *names, const char *name, const Json *list)
{
	StoredNode *node = &stored->nodes[schema_require(names, name, "option \"bins\"")];
	double *cuts = new_array(double, list->n);

	for (int i = 0; i < list->n; i++)
		cuts[i] = list->items[i]->kind == JSON_NUMBER ? list->items[i]->number : NAN;
	if (list->kind != JSON_ARRAY || !set_cuts(node, cuts, list->n))
		bad_argument(
			errmsg("option \"bins\" must give \"%s\" an array of increasing cut points, "
				   "one fewer than its %d states",
				   clipped(name), count_bins(node)),
			errhint("The states are taken as bins from the lowest up, in the file's order."));
}

static void
apply_normalize(StoredNode *node, const Json *normalize)
{
	Variable *var = schema_add(schema_create(), node->name, VAR_CATEGORICAL);

	var->normalize = normalize->number != 0;
	for (int s = 0; var->normalize && s < node->states.n; s++)
	{
		int same = variable_intern(var, span_of(node->states.items[s]));

		if (same != s)
			bad_argument(
				errmsg("option \"normalize\" would join the states \"%s\" and \"%s\" of \"%s\"",
					   clipped(node->states.items[same]), clipped(node->states.items[s]),
					   clipped(node->name)),
				errhint("Leave the option out, or rename one of them."));
	}
	set_rule(node, "normalize", normalize);
}

/* The options replace what the file's properties say. The nodes must have different names. */
void
reading_options_apply(Stored *stored, const Json *options)
{
	const Json *bins = json_get(options, "bins");
	const Json *normalize = json_get(options, "normalize");
	Schema *names = schema_create();

	for (int v = 0; v < stored->n_nodes; v++)
	{
		schema_add(names, stored->nodes[v].name, VAR_CATEGORICAL);
		if (normalize != NULL)
			apply_normalize(&stored->nodes[v], normalize);
	}
	for (int i = 0; bins != NULL && i < bins->n; i++)
		apply_bins(stored, names, bins->keys[i], bins->items[i]);
}
