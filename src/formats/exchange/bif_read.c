/*
 * Reading the Bayesian Interchange Format.
 *
 * Probabilities come as rows in any order, with an optional default for the rest, or as a table in
 * which the variable's own state runs slowest and its last parent fastest. Commas are optional,
 * keywords take any letter case, a table may come before its variables, and the older heading "(
 * child parent parent )" is read. Other tools' properties are ignored.
 */
#include "formats/exchange/bif_tokens.h"
#include "formats/exchange/formats.h"

static Strings
read_type(Tokens *tokens, const char *name)
{
	int line = tokens->line;
	LabelList states;
	char *end;
	long count;

	tokens_expect(tokens, "discrete");
	tokens_expect(tokens, "[");
	count = strtol(tokens->text.data, &end, 10);
	if (tokens->kind != TOKEN_WORD || end != tokens->rest)
		tokens_refuse(tokens, "the number of states");
	tokens_advance(tokens);
	tokens_expect(tokens, "]");
	tokens_expect(tokens, "{");
	states = tokens_labels(tokens, "");
	tokens_expect(tokens, "}");
	tokens_accept(tokens, ";");
	if (states.phrases.n != count && (states.words.n != count || states.phrases.n > 1))
		bad_file(line, "Correct the number, or put each label that has a comma in double quotes.",
				 "\"%s\" declares %ld states, but lists %d", clipped(name), count,
				 states.phrases.n > 1 ? states.phrases.n : states.words.n);
	return states.phrases.n == count ? states.phrases : states.words;
}

static void
read_variable(Tokens *tokens, Draft *draft)
{
	int line = tokens->line;
	Tokens start = *tokens;
	Strings names = tokens_labels(tokens, "").phrases;
	Strings states = {0};
	Strings properties = {0};
	int64 capacity = 0;

	if (names.n != 1)
		tokens_refuse(&start, "one name and then \"{\"");
	tokens_expect(tokens, "{");
	while (!tokens_accept(tokens, "}"))
		if (states.n == 0 && tokens_accept(tokens, "type"))
			states = read_type(tokens, names.items[0]);
		else if (tokens_at(tokens, "property"))
			strings_append(&properties, &capacity, tokens_property(tokens));
		else
			tokens_refuse(tokens, states.n == 0 ? "\"type\"" : "\"property\" or \"}\"");
	draft_declare(draft, names.items[0], states, line)->properties = properties;
}

static void
read_network(Tokens *tokens)
{
	tokens_labels(tokens, "");
	tokens_expect(tokens, "{");
	while (!tokens_accept(tokens, "}"))
		if (tokens_property(tokens) == NULL)
			tokens_refuse(tokens, "\"property\" or \"}\"");
}

/* Of the two readings of a list of variables, the one that has fewer unknown names. */
static Strings
read_names(Tokens *tokens, const Draft *draft)
{
	LabelList list = tokens_labels(tokens, ")");
	int balance = 0;

	for (int i = 0; i < list.phrases.n; i++)
		balance += dictionary_find(&draft->names, span_of(list.phrases.items[i])) < 0;
	for (int i = 0; i < list.words.n; i++)
		balance -= dictionary_find(&draft->names, span_of(list.words.items[i])) < 0;
	return balance > 0 ? list.words : list.phrases;
}

/* Either (child | parent, parent) or, in older files, (child parent parent). */
static DraftNode *
read_heading(Tokens *tokens, Draft *draft)
{
	int line = tokens->line;
	Strings names;
	Strings parents;

	tokens_expect(tokens, "(");
	names = read_names(tokens, draft);
	if (names.n == 0)
		tokens_refuse(tokens, "the name of a variable");
	parents = (Strings){names.n - 1, names.items + 1};
	if (names.n == 1 && tokens_accept(tokens, "|"))
		parents = read_names(tokens, draft);
	tokens_expect(tokens, ")");
	return draft_open_table(draft, names.items[0], parents, line);
}

static void
read_numbers(Tokens *tokens, const DraftNode *node, double *numbers, int64 expected)
{
	int line = tokens->line;
	int64 n = 0;

	for (; tokens->kind == TOKEN_WORD; n++)
	{
		double value = draft_probability(tokens->text, tokens->line);

		if (n < expected)
			numbers[n] = value;
		tokens_advance(tokens);
		tokens_accept(tokens, ",");
	}
	if (!tokens_at(tokens, "}"))
		tokens_expect(tokens, ";");
	draft_check_count(node, n, expected, line);
}

/* In a table entry the node's own state runs slowest, and its last parent fastest. */
static void
read_table(Tokens *tokens, DraftNode *node, int line)
{
	int64 n = (int64) node->n_configs * node->states.n;
	double *cells = new_array(double, n);

	read_numbers(tokens, node, cells, n);
	for (int config = 0; config < node->n_configs; config++)
		draft_fill(node, config, cells + config, node->n_configs, line);
	memory_free(cells);
}

static int
configuration_of(const DraftNode *node, LabelList list, int line)
{
	Strings labels = list.phrases.n == node->n_parents ? list.phrases : list.words;
	int config = 0;

	if (labels.n != node->n_parents)
		bad_file(line, "List the parents' states in the order of the heading.",
				 "a row of \"%s\" does not name one state for each parent", clipped(node->name));
	for (int p = 0; p < labels.n; p++)
	{
		const Dictionary *states = &node->parents[p]->states;
		int state = dictionary_find(states, span_of(labels.items[p]));

		if (state < 0)
			fail(ERRCODE_INVALID_TEXT_REPRESENTATION,
				 errmsg("line %d: \"%s\" has no state \"%s\"", line,
						clipped(node->parents[p]->name), clipped(labels.items[p])),
				 errhint_nearest(labels.items[p], states->words, states->n, "states"));
		config = config * states->n + state;
	}
	return config;
}

/* The labels of a row are needed only until its place is known, and there may be millions. */
static int
read_configuration(Tokens *tokens, const DraftNode *node, MemoryContext scratch)
{
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	int line = tokens->line;
	LabelList list = tokens_labels(tokens, ")");
	int config;

	tokens_expect(tokens, ")");
	config = configuration_of(node, list, line);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(scratch);
	return config;
}

static void
read_probability(Tokens *tokens, Draft *draft, MemoryContext scratch)
{
	DraftNode *node = read_heading(tokens, draft);
	double *row = new_array(double, node->states.n);
	double *fallback = NULL;
	int fallback_line = 0;

	tokens_expect(tokens, "{");
	while (!tokens_accept(tokens, "}"))
	{
		int line = tokens->line;

		if (tokens_accept(tokens, "("))
		{
			int config = read_configuration(tokens, node, scratch);

			read_numbers(tokens, node, row, node->states.n);
			draft_fill(node, config, row, 1, line);
		}
		else if (tokens_accept(tokens, "table"))
			read_table(tokens, node, line);
		else if (fallback == NULL && tokens_accept(tokens, "default"))
		{
			fallback = new_array(double, node->states.n);
			fallback_line = line;
			read_numbers(tokens, node, fallback, node->states.n);
		}
		else if (tokens_property(tokens) == NULL)
			tokens_refuse(tokens, "a row, \"table\", one \"default\" or \"}\"");
	}
	for (int config = 0; fallback != NULL && config < node->n_configs; config++)
		if (!node->filled[config])
			draft_fill(node, config, fallback, 1, fallback_line);
}

/* Skips a block in braces. Any fault in it is reported later, when the block is read. */
static void
skip_block(Tokens *tokens)
{
	while (tokens->kind != TOKEN_END && !tokens_accept(tokens, "}"))
	{
		bool ends_entry = tokens_at(tokens, "{") || tokens_at(tokens, ";");

		tokens_advance(tokens);
		while (ends_entry && tokens_property(tokens) != NULL)
			continue;
	}
}

/* Tables are read last, since one may come before the variables that it names. */
Stored *
bif_read(const char *content)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Draft *draft = draft_create();
	Tokens tokens = tokens_begin(content);
	Tokens *tables = NULL;
	int64 capacity = 0;
	int n_tables = 0;

	while (tokens.kind != TOKEN_END && n_tables <= MAX_VARIABLES)
		if (tokens_accept(&tokens, "variable"))
			read_variable(&tokens, draft);
		else if (tokens_accept(&tokens, "probability"))
		{
			reserve_array(CurrentMemoryContext, Tokens, tables, capacity, n_tables + 1);
			tables[n_tables++] = tokens;
			skip_block(&tokens);
		}
		else if (tokens_accept(&tokens, "network"))
			read_network(&tokens);
		else if (tokens.text.data[0] == '<')
			bad_file(tokens.line, "For XML, use the format \"xmlbif\".", "the file is not BIF");
		else if (tokens_at(&tokens, "net") || tokens_at(&tokens, "node") ||
				 tokens_at(&tokens, "belief"))
			bad_file(tokens.line,
					 "Convert a NET or DSC file to BIF first, as bnlearn's write.bif does.",
					 "the file is not BIF");
		else if (!tokens_accept(&tokens, ";"))
			tokens_refuse(&tokens, "\"network\", \"variable\" or \"probability\"");
	for (int i = 0; i < n_tables; i++)
		read_probability(&tables[i], draft, scratch);
	MemoryContextDelete(scratch);
	return draft_finish(draft);
}
