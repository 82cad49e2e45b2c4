/*
 * Checking a network while it is read from a file.
 */
#include "formats/exchange/draft.h"

#include "formats/exchange/properties.h"

/* Rounding to two decimals moves each probability by up to this much. */
#define ROUNDING_PER_STATE 0.005
#define MAX_ROUNDING 0.05

/* A sum this near to one is left alone, so that an exported model comes back bit for bit. */
#define FLOAT_ERROR 1e-12

Draft *
draft_create(void)
{
	Draft *draft = new_object(Draft);

	dictionary_init(&draft->names, CurrentMemoryContext);
	return draft;
}

DraftNode *
draft_declare(Draft *draft, const char *name, Strings states, int line)
{
	DraftNode *node = new_object(DraftNode);

	if (name[0] == '\0')
		bad_file(line, "Give every variable a name.", "a variable has no name");
	if (dictionary_find(&draft->names, span_of(name)) >= 0)
		bad_file(line, "Give each variable its own name.", "variable \"%s\" is declared twice",
				 clipped(name));
	if (states.n == 0)
		bad_file(line, "List the states in the declaration.", "variable \"%s\" has no states",
				 clipped(name));
	if (draft->names.n == MAX_VARIABLES)
		too_large(errmsg("line %d: the network has more than %d variables", line, MAX_VARIABLES),
				  errhint("Import a part of it."));
	node->name = name;
	node->line = node->declared = line;
	dictionary_init(&node->states, CurrentMemoryContext);
	for (int s = 0; s < states.n; s++)
	{
		CHECK_FOR_INTERRUPTS();
		if (states.items[s][0] == '\0')
			bad_file(line, "Give every state a label.", "\"%s\" has an empty state", clipped(name));
		if (dictionary_find(&node->states, span_of(states.items[s])) >= 0)
			bad_file(line, "Give each state its own label.", "\"%s\" has the state \"%s\" twice",
					 clipped(name), clipped(states.items[s]));
		dictionary_add(&node->states, span_of(states.items[s]));
	}
	reserve_array(CurrentMemoryContext, DraftNode *, draft->nodes, draft->capacity,
				  draft->names.n + 1);
	draft->nodes[dictionary_add(&draft->names, span_of(name))] = node;
	return node;
}

static DraftNode *
declared_node(const Draft *draft, const char *name, int line)
{
	int index = dictionary_find(&draft->names, span_of(name));

	if (index < 0)
		fail(ERRCODE_INVALID_TEXT_REPRESENTATION,
			 errmsg("line %d: variable \"%s\" is not declared", line, clipped(name)),
			 draft->names.n > 0
				 ? errhint_nearest(name, draft->names.words, draft->names.n, "variables")
				 : errhint("Declare each variable with its states."));
	return draft->nodes[index];
}

/* Checks the size first, since with a default row a short file can ask for a huge table. */
static void
allocate_table(Draft *draft, DraftNode *node)
{
	double configs = 1;

	for (int p = 0; p < node->n_parents; p++)
		configs *= node->parents[p]->states.n;
	draft->cells += configs * node->states.n;
	if (draft->cells > MAX_TABLE_CELLS)
		too_large(errmsg("line %d: the table of \"%s\" takes the network past %d probabilities",
						 node->line, clipped(node->name), MAX_TABLE_CELLS),
				  errhint("Give it fewer parents or states."));
	memory_require(draft->cells * sizeof(double), psprintf("the network up to line %d", node->line),
				   "give its variables fewer parents or states");
	node->n_configs = (int) configs;
	node->params = new_array(double, (int64) node->n_configs * node->states.n);
	node->filled = new_array(bool, node->n_configs);
}

DraftNode *
draft_open_table(Draft *draft, const char *name, Strings parents, int line)
{
	DraftNode *node = declared_node(draft, name, line);

	if (node->params != NULL)
		bad_file(line, "Remove one of them.", "\"%s\" already has a table, on line %d",
				 clipped(name), node->line);
	if (parents.n > MAX_PARENTS)
		too_large(
			errmsg("line %d: \"%s\" has more than %d parents", line, clipped(name), MAX_PARENTS),
			errhint("Give it fewer parents."));
	node->line = line;
	node->n_parents = parents.n;
	node->parents = new_array(DraftNode *, parents.n);
	for (int p = 0; p < parents.n; p++)
	{
		node->parents[p] = declared_node(draft, parents.items[p], line);
		for (int earlier = 0; earlier < p; earlier++)
			if (node->parents[earlier] == node->parents[p])
				bad_file(line, "List each parent once.", "\"%s\" has the parent \"%s\" twice",
						 clipped(name), clipped(parents.items[p]));
	}
	allocate_table(draft, node);
	return node;
}

/* The word must be followed by something that cannot continue a number. */
double
draft_probability(Span word, int line)
{
	char *end;
	double value = strtod(word.data, &end);

	if (word.length == 0 || end != word.data + word.length ||
		!(value >= 0 && value <= 1 + MAX_ROUNDING))
		bad_file(line, "Write a number from 0 to 1 with a decimal point, such as 0.25.",
				 "\"%s\" is not a probability", clipped(span_string(word)));
	return fabs(value); /* without the sign of -0 */
}

void
draft_check_count(const DraftNode *node, int64 found, int64 expected, int line)
{
	if (found != expected)
		bad_file(line,
				 "A row has one for each state, and a table has a row for each combination of the "
				 "parents' states. A decimal comma splits a number in two.",
				 "expected %lld probabilities for \"%s\", but found %lld", (long long) expected,
				 clipped(node->name), (long long) found);
}

/* The node's name, and the states of its parents in one configuration. */
static char *
describe_row(const DraftNode *node, int config)
{
	const char *given = "";

	for (int p = node->n_parents - 1; p >= 0; p--)
	{
		const Dictionary *states = &node->parents[p]->states;

		given = psprintf("%s %s = %s%s", p == 0 ? " given" : ",", clipped(node->parents[p]->name),
						 clipped(states->words[config % states->n]), given);
		config /= states->n;
	}
	return psprintf("\"%s\"%s", clipped(node->name), given);
}

void
draft_fill(DraftNode *node, int config, const double *row, int stride, int line)
{
	int n = node->states.n;
	double *block = node->params + (size_t) config * n;
	double sum = 0;

	CHECK_FOR_INTERRUPTS();
	if (node->filled[config])
		bad_file(line, "Remove one of the entries.", "the probabilities of %s appear twice",
				 describe_row(node, config));
	node->filled[config] = true;
	for (int s = 0; s < n; s++)
		sum += block[s] = row[(size_t) s * stride];
	if (fabs(sum - 1) > Min(n * ROUNDING_PER_STATE, MAX_ROUNDING) + FLOAT_ERROR)
		bad_file(line, "They must sum to 1, apart from rounding. Check the order of the cells.",
				 "the probabilities of %s sum to %g", describe_row(node, config), sum);
	if (fabs(sum - 1) > FLOAT_ERROR)
		for (int s = 0; s < n; s++)
			block[s] /= sum;
}

static StoredNode
finish_node(const DraftNode *node, const Json *meta)
{
	Strings parents = {node->n_parents, new_array(const char *, node->n_parents)};

	CHECK_FOR_INTERRUPTS();
	if (node->params == NULL)
		bad_file(node->line, "Give every variable a table, and check that the file is whole.",
				 "variable \"%s\" has no probabilities", clipped(node->name));
	for (int config = 0; config < node->n_configs; config++)
		if (!node->filled[config])
			bad_file(node->line, "Add the row, or a default entry.",
					 "the probabilities of %s are missing", describe_row(node, config));
	for (int p = 0; p < parents.n; p++)
		parents.items[p] = node->parents[p]->name;
	return (StoredNode){.name = node->name,
						.kind = kind_names[VAR_CATEGORICAL],
						.states = {node->states.n, node->states.words},
						.parents = parents,
						.params = {(int64) node->n_configs * node->states.n, node->params},
						.meta = meta};
}

/* Properties may rename a variable, and its children must follow. */
static void
apply_properties(const Draft *draft, Stored *stored)
{
	Dictionary names;

	dictionary_init(&names, CurrentMemoryContext);
	for (int v = 0; v < stored->n_nodes; v++)
	{
		const DraftNode *node = draft->nodes[v];

		for (int i = 0; i < node->properties.n; i++)
			property_read(&stored->nodes[v], node->properties.items[i], node->declared);
		if (dictionary_find(&names, span_of(stored->nodes[v].name)) >= 0)
			bad_file(node->declared, "Check the properties bayes_name.",
					 "variable \"%s\" is declared twice", clipped(stored->nodes[v].name));
		dictionary_add(&names, span_of(stored->nodes[v].name));
	}
	for (int v = 0; v < stored->n_nodes; v++)
	{
		Strings parents = stored->nodes[v].parents;

		for (int p = 0; p < parents.n; p++)
			parents.items[p] =
				names.words[dictionary_find(&draft->names, span_of(parents.items[p]))];
	}
}

Stored *
draft_finish(const Draft *draft)
{
	Stored *stored = new_object(Stored);
	Json *meta = json_new_object();

	if (draft->names.n == 0)
		bad_file(1, "Pass the whole content of the file.", "the file declares no variable");
	json_add(meta, "order", json_string(order_names[ORDER_DECLARED]));
	stored->format = network_kind.format;
	stored->kind = network_kind.name;
	stored->meta = json_new_object();
	stored->n_nodes = draft->names.n;
	stored->nodes = new_array(StoredNode, stored->n_nodes);
	for (int v = 0; v < stored->n_nodes; v++)
		stored->nodes[v] = finish_node(draft->nodes[v], meta);
	apply_properties(draft, stored);
	return stored;
}
