/*
 * EM over gathered sequences.
 */
#include "learn/sequences/sequence_em.h"

#include "math/moments.h"
#include "math/special.h"
#include "model/nodes/scale.h"

#define STEP_TOLERANCE 1e-8
#define MOST_DRAWS 100

/* The work of one step in one state or class; see "pass_work" in EmTask. */
#define STATE_WORK 10.0

/* The number of starts falls as an iteration, counted in steps times states, gets dearer. */
#define QUICK_WORK 2e5
#define SLOW_WORK 2e6
#define DEFAULT_STARTS 10
#define MOST_STARTS 50
#define FEWEST_STARTS 5

const OptionSpec step_options[] = {
	{"steps", OPTION_TEXT, "\"pages\""},
	{"categorical", OPTION_NAMES, "[\"steps\"]"},
	{"continuous", OPTION_NAMES, "[\"steps\"]"},
	{"bins", OPTION_ARRAY | OPTION_OBJECT, "[30, 50]"},
	{"states", OPTION_ARRAY | OPTION_OBJECT, "[\"low\", \"mid\", \"high\"]"},
	{"missing", OPTION_ARRAY | OPTION_OBJECT, "[8, 9]"},
	LABEL_OPTIONS,
	{"normalize", OPTION_BOOL, "true"},
	{"max_states", OPTION_INTEGER, "5000", 1, MAX_STATES},
	{NULL}};

/* Fills in the column's name where an option has left it out, as it may when there is only one. */
static void
name_column(Json *options, const char *option)
{
	const Json *list = json_get(options, option);
	Json *by_column = json_new_object();

	if (list == NULL || list->kind != JSON_ARRAY)
		return;
	json_add(by_column, option_text(options, "steps", NULL), list);
	json_set(options, option, by_column);
}

void
prepare_step_options(Json *options)
{
	if (json_get(options, "steps") == NULL)
		json_set(options, "steps", json_string(DEFAULT_STEPS_COLUMN));
	name_column(options, "states");
	name_column(options, "bins");
}

static void
measure(SequenceEm *em, const Bag *steps, double weight)
{
	bool numbers = em->rows->schema->vars[0]->kind == VAR_SERIES;

	em->length += steps->n;
	em->longest = Max(em->longest, steps->n);
	for (const BagItem *step = steps->items; step < steps->items + steps->n; step++)
	{
		if (step->code == UNKNOWN || !(weight > 0))
			continue;
		em->known += weight;
		if (numbers)
			moments_add(em->margin, 1, &step->amount, weight);
		else
			em->margin[step->code] += weight;
	}
}

SequenceEm *
sequence_em_create(const Counts *counts)
{
	SequenceEm *em = new_object(SequenceEm);
	const Variable *var = counts->schema->vars[0];
	const Batch *batch;

	em->rows = dataset_build(counts->rows, NULL, NULL);
	em->margin = new_array(double, Max(var->n_states, moments_width(1)));
	for (int b = 0; (batch = dataset_batch(em->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
			measure(em, batch->values[r].bag, batch->weights[r]);
	if (em->known == 0)
		bad_data(errmsg("no sequence in \"%s\" has a known step", var->name),
				 errhint("Check the source and option \"missing\"."));
	em->path = new_array(int, em->longest);
	return em;
}

void
start_from_margin(const SequenceEm *em, ModelNode *node)
{
	const Variable *var = node_variable(em->task.model, node);
	int width = node_width(node);

	if (node->params == NULL)
		node->params = new_array(double, node_cells(node));
	for (int config = 0; config < node->family->n_configs; config++)
	{
		double *params = node_block(node, config);

		CHECK_FOR_INTERRUPTS();
		if (var->kind == VAR_GAUSSIAN)
		{
			params[0] = em->margin[1];
			params[1] = fmax(em->margin[2] / em->margin[0], variance_floor(var));
			continue;
		}
		/* A declared label that no step has must not start at zero, where a prior gives -inf. */
		for (int s = 0; s < width; s++)
			params[s] = var->hidden ? 1 : em->margin[s] / em->known + 0.01 / width;
		normalize_sum(params, width);
	}
}

int
completions(double weight, Filling filling)
{
	return filling == FILL_DRAWN ? (int) fmin(fmax(ceil(weight), 1), MOST_DRAWS) : 1;
}

static double
expect_sequences(EmTask *task, Filling filling, Random *random)
{
	SequenceEm *em = (SequenceEm *) task;
	double total = 0;
	const Batch *batch;

	for (int i = 0; i < task->model->n_nodes; i++)
		family_clear(task->model->nodes[i]->family);
	sequence_engine_load(em->engine);
	for (int b = 0; (batch = dataset_batch(em->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
			if (batch->weights[r] > 0)
				total +=
					batch->weights[r] * em->count(em, batch->values[r].bag, batch->weights[r],
												  filling, filling == FILL_DRAWN ? random : NULL);
	return total;
}

static bool
count_row(EmTask *task, const Value *row)
{
	SequenceEm *em = (SequenceEm *) task;

	return em->count(em, row[0].bag, 1, FILL_EXPECTED, NULL) > -INFINITY;
}

EmTask *
sequence_em_task(SequenceEm *em, const Json *options)
{
	Model *model = em->task.model;
	int k = option_int(options, "k", 1);
	double work = em->length * k;

	for (int i = 0; i < model->n_nodes; i++)
		start_from_margin(em, model->nodes[i]);
	model_set_prior(model, prior_of(options, MIXTURE_PRIOR));
	em->engine = sequence_engine_create(model);
	em->task.expect = expect_sequences;
	em->task.count_row = count_row;
	em->task.pass_work = STATE_WORK * work;
	em->task.default_starts = work <= SLOW_WORK ? DEFAULT_STARTS : FEWEST_STARTS;
	em->task.most_starts = work <= QUICK_WORK ? MOST_STARTS : 0;
	if (k == 1)
		em->task.default_starts = em->task.most_starts = 1;
	return &em->task;
}

void
sequence_em_run(SequenceEm *em, const Json *options, Notices *notices)
{
	Json *per_row = json_copy(options);

	/* The driver's tolerance is for each row, but one row can hold a million steps. */
	json_set(per_row, "tolerance",
			 json_number(option_number(options, "tolerance", STEP_TOLERANCE) * em->known /
						 totals_size(&em->task.model->totals)));
	em_run(&em->task, per_row, notices);
}
