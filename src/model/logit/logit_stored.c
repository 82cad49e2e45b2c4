/*
 * A logit in a model's arrays; docs/storage.md gives their layout.
 */
#include "model/logit/logit.h"

#include "math/special.h"
#include "model/class_prior.h"
#include "model/stored/stored.h"

/* An array of varying layout, as it is written or read. */
typedef struct Tape
{
	const char *name;
	Numbers numbers;
	int64 at; /* when writing, the capacity */
} Tape;

static void
tape_put(Tape *tape, double x)
{
	reserve_array(CurrentMemoryContext, double, tape->numbers.items, tape->at, tape->numbers.n + 1);
	tape->numbers.items[tape->numbers.n++] = x;
}

static double
tape_get(Tape *tape, double low, double high)
{
	if (tape->at == tape->numbers.n || !is_within(tape->numbers.items[tape->at], low, high))
		bad_value("its array \"%s\" is malformed", tape->name);
	return tape->numbers.items[tape->at++];
}

static int
split_words(const Input *input)
{
	return (input->size + 31) / 32;
}

static void
put_tree(Tape *tape, const Logit *logit, int at)
{
	const TreeNode *node = &logit->forest->nodes[at];

	tape_put(tape, node->split.input);
	if (node->split.input < 0)
	{
		for (int k = 0; k < logit->slots->width; k++)
			tape_put(tape, node_values(logit->forest, at)[k]);
		return;
	}
	tape_put(tape, node->share);
	for (int i = 0; i < split_words(&logit->slots->inputs[node->split.input]); i++)
		tape_put(tape, node->split.places[i]);
	put_tree(tape, logit, node->children);
	put_tree(tape, logit, node->children + 1);
}

static void
get_tree(Tape *tape, const Logit *logit, int at, int depth)
{
	const Slots *slots = logit->slots;
	Split split = {(int) tape_get(tape, -1, depth < MAX_TREE_DEPTH ? slots->n_inputs - 1 : -1)};
	double share;
	int children;

	if (split.input < 0)
	{
		for (int k = 0; k < slots->width; k++)
			node_values(logit->forest, at)[k] = tape_get(tape, -MAX_EFFECT, MAX_EFFECT);
		return;
	}
	if (!input_can_split(&slots->inputs[split.input]))
		bad_value("one of its trees splits a bag, or a column with too many states");
	share = tape_get(tape, 0, 1);
	for (int i = 0; i < split_words(&slots->inputs[split.input]); i++)
		split.places[i] = (uint32) tape_get(tape, 0, PG_UINT32_MAX);
	children = forest_add_children(logit->forest, at, &split, share);
	get_tree(tape, logit, children, depth + 1);
	get_tree(tape, logit, children + 1, depth + 1);
}

void
logit_store(Model *model, const Logit *logit)
{
	const Slots *slots = logit->slots;
	Tape cuts = {"cuts"};
	Tape trees = {"trees"};

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
	{
		if (input->kind != INPUT_BINS)
			continue;
		tape_put(&cuts, input->size - 2);
		for (int i = 0; i < input->size - 2; i++)
			tape_put(&cuts, input->cuts[i]);
	}
	for (int tree = 0; tree < logit->forest->n_trees; tree++)
		put_tree(&trees, logit, logit->forest->roots[tree]);

	model_add_array(model, "effects", logit->effects, (int64) slots->n * slots->width);
	model_add_array(model, "counts", logit->counts, (int64) slots->n * slots->n_classes);
	model_add_array(model, cuts.name, cuts.numbers.items, cuts.numbers.n);
	model_add_array(model, trees.name, trees.numbers.items, trees.numbers.n);
}

const Slots *
binned_slots(const Model *model)
{
	const Schema *schema = model->schema;
	Tape tape = {"cuts", model_array(model, "cuts", -1, -MAX_VALUE, MAX_VALUE)};
	Slots *slots = slots_create(schema, model->target);

	for (int v = 0; v < schema->n; v++)
	{
		VarKind kind = schema->vars[v]->kind;
		double cut = -INFINITY;
		int n;

		if (v == model->target)
			continue;
		if (!kind_is_number(kind))
		{
			slots_add(slots, schema, v, kind_is_bag(kind) ? INPUT_ITEMS : INPUT_STATES, NULL, 0);
			continue;
		}
		n = (int) tape_get(&tape, 0, MAX_BINS - 2);
		slots_add(slots, schema, v, INPUT_BINS, tape.numbers.items + tape.at, n);
		for (int i = 0; i < n; i++)
			cut = tape_get(&tape, nextafter(cut, INFINITY), INFINITY);
	}
	return slots;
}

Logit *
logit_load(const Model *model, const Slots *(*slots_of)(const Model *model))
{
	Logit *logit = new_object(Logit);
	Tape trees = {"trees", model_array(model, "trees", -1, -INFINITY, INFINITY)};
	const Slots *slots;

	if (model->target < 0 || model->schema->vars[model->target]->kind != VAR_CATEGORICAL)
		bad_value("it has no categorical target");
	if (model->n_nodes > model->schema->n)
		bad_value("it has more tables than variables");
	slots = logit->slots = slots_of(model);
	logit->effects =
		model_array(model, "effects", (int64) slots->n * slots->width, -MAX_EFFECT, MAX_EFFECT)
			.items;
	logit->counts =
		model_array(model, "counts", (int64) slots->n * slots->n_classes, 0, 1e80).items;
	if (sum_of(logit->counts, slots->n_classes) < 1e-100)
		bad_value("it has no rows");
	logit->shifts = class_prior_shifts(model, logit->counts);

	logit->forest = forest_create(slots->width);
	while (trees.at < trees.numbers.n)
	{
		CHECK_FOR_INTERRUPTS();
		get_tree(&trees, logit, forest_add_root(logit->forest), 0);
	}
	forest_average(logit->forest);
	return logit;
}
