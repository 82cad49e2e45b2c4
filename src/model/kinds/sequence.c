/*
 * The shape of a model of sequences: building it, and checking a stored one.
 */
#include "model/kinds/sequence.h"

#include "model/stored/stored.h"

#define SEQUENCE_NODES 3

/* Each table's name and parents. The parents of a table are always the first few of the list. */
typedef struct Table
{
	const char *name;
	int n_parents;
} Table;

static const Table hmm_tables[SEQUENCE_NODES] = {{"state", 0}, {"next_state", 1}, {"step", 1}};
static const Table mixture_tables[SEQUENCE_NODES] = {{"class", 0}, {"step", 1}, {"next_step", 2}};

static Model *
build(const ModelKind *kind, const Table *tables, int n_hidden, const Variable *steps, int k,
	  Totals totals)
{
	Schema *schema = schema_create();
	Model *model = model_create(kind, schema, -1, totals);

	for (int v = 0; v < SEQUENCE_NODES; v++)
	{
		if (v < n_hidden)
		{
			schema_add(schema, tables[v].name, VAR_CATEGORICAL)->hidden = true;
			variable_number_states(schema->vars[v], k);
		}
		else
			schema_add_as(schema, steps, tables[v].name, step_kind(steps->kind));
		model_add(model, family_create(schema, v, (int[]){0, 1}, tables[v].n_parents, false));
	}
	json_set(model->meta, "steps", json_string(steps->name));
	return model;
}

Model *
hmm_model(const Variable *steps, int k, Totals totals)
{
	return build(&hmm_kind, hmm_tables, 2, steps, k, totals);
}

Model *
markov_mixture_model(const Variable *steps, int k, Totals totals)
{
	Model *model = build(&markov_mixture_kind, mixture_tables, 1, steps, k, totals);

	model->target = 0;
	return model;
}

static ModelNode *
node_named(const Model *model, const char *name)
{
	int var = schema_find(model->schema, name);

	if (var < 0)
		bad_value("a model of kind \"%s\" must have the table \"%s\"", model->kind->name, name);
	return model->nodes[var];
}

SequenceNodes
sequence_nodes(const Model *model)
{
	if (model->kind == &hmm_kind)
		return (SequenceNodes){node_named(model, "state"), node_named(model, "next_state"),
							   .emission = node_named(model, "step")};
	return (SequenceNodes){node_named(model, "step"), node_named(model, "next_step"),
						   .classes = node_named(model, "class")};
}

Variable *
step_variable(const Model *model)
{
	return node_variable(model, node_named(model, "step"));
}

Schema *
sequence_row_schema(const Model *model)
{
	const Variable *step = step_variable(model);
	Schema *schema = schema_create();

	schema_add_as(schema, step, option_text(model->meta, "steps", DEFAULT_STEPS_COLUMN),
				  sequence_kind(step->kind));
	return schema;
}

/* In either kind of model, "step" and "next_step" both ask for the step after the evidence. */
int
sequence_target(const Model *model, const Json *options)
{
	const char *name = option_text(options, "target", NULL);

	if (name == NULL && model->target >= 0)
		return model->target;
	if (name == NULL)
		name = model->kind == &hmm_kind ? "step" : "class";
	return schema_require(model->schema, strcmp(name, "next_step") == 0 ? "step" : name,
						  "option \"target\"");
}

static void
check_table(const Model *model, const Table *tables, int index)
{
	const ModelNode *node = node_named(model, tables[index].name);
	const Family *family = node->family;
	bool may_be_gaussian = node == sequence_nodes(model).emission;
	bool fits = family->n_parents == tables[index].n_parents && node->when < 0;

	for (int p = 0; fits && p < family->n_parents; p++)
		fits = family->parents[p] == schema_find(model->schema, tables[p].name);
	if (!fits)
		bad_value("\"%s\" does not have the parents that it needs in a model of kind \"%s\"",
				  tables[index].name, model->kind->name);
	if (family->kind != VAR_CATEGORICAL && !(may_be_gaussian && family->kind == VAR_GAUSSIAN))
		bad_value("\"%s\" cannot be of kind \"%s\" in a model of kind \"%s\"", tables[index].name,
				  kind_names[family->kind], model->kind->name);
	if (variable_is_empty(node_variable(model, node)))
		bad_value("\"%s\" has no values", tables[index].name);
}

static void
check_same_states(const Variable *a, const Variable *b)
{
	bool same = a->n_states == b->n_states;

	for (int s = 0; same && s < a->n_states; s++)
		same = strcmp(a->states[s], b->states[s]) == 0;
	if (!same)
		bad_value("\"%s\" and \"%s\" must have the same states", a->name, b->name);
}

static Model *
sequence_load(const ModelKind *kind, const Stored *stored)
{
	Model *model = model_load_nodes(kind, stored);
	SequenceNodes nodes;

	if (model->n_nodes != SEQUENCE_NODES)
		bad_value("a model of kind \"%s\" must have %d tables", model->kind->name, SEQUENCE_NODES);
	for (int i = 0; i < SEQUENCE_NODES; i++)
		check_table(model, model->kind == &hmm_kind ? hmm_tables : mixture_tables, i);
	nodes = sequence_nodes(model);
	check_same_states(node_variable(model, nodes.first), node_variable(model, nodes.moves));
	if (step_variable(model)->hidden)
		bad_value("\"step\" cannot be hidden");
	meta_field(model->meta, "steps", JSON_STRING, "model");
	meta_number(model->meta, "observations", 0, 1e100, 0, "model");
	return model;
}

#define SEQUENCE_MODEL                                                                             \
	.form = FORM_SEQUENCES, .format = 1, .noun = "a model of sequences", .load = sequence_load,    \
	.store = model_store_nodes, .parameters = table_parameters
#define SEQUENCE_HINT                                                                              \
	"Use bayes.predict, bayes.predict_proba or bayes.log_likelihood with an array of steps"

const ModelKind hmm_kind = {"hmm", "Hidden Markov model", SEQUENCE_MODEL,
							.hint = SEQUENCE_HINT ", or bayes.decode or bayes.state_posteriors."};
const ModelKind markov_mixture_kind = {"markov_mixture", "Mixture of Markov chains", SEQUENCE_MODEL,
									   .hint = SEQUENCE_HINT "."};
