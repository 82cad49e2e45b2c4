/*
 * Tables for a given structure by EM, from rows with gaps and hidden variables.
 */
#include "learn/em/em.h"

#include "data/schema/selection.h"
#include "data/schema/structure.h"
#include "infer/exact/star.h"
#include "learn/em/errors.h"
#include "learn/learner.h"
#include "model/evidence/evidence.h"

#define STARTS_WITH_HIDDEN 10

/* Enough noise to leave a point where two states are interchangeable. */
#define FIRST_START_SPREAD 0.05

/*
 * A start is what counting would give, or the margin where a parent is never known, with noise.
 * It is always smoothed, since EM cannot leave a zero.
 */
static void
start_node(const NetworkEm *em, ModelNode *node, int index, Random *random)
{
	const Schema *schema = em->task.model->schema;
	Family *family = node->family;
	int v = family->var;
	double alpha = node->alpha;
	bool guessed;

	family_clear(family);
	family_add(family, em->step->settled[v], NULL, 1);
	family_add(family, em->step->available[v], NULL, 1);
	guessed = family_total(family) == 0;
	for (int config = 0; guessed && v < em->step->counts->schema->n && family->dimension == 0 &&
						 config < family->n_configs;
		 config++)
		family_merge_block(family, family_block(family, config),
						   em->step->counts->families[v]->counts, 1);
	node->alpha = 1;
	node_estimate(node, schema);
	node->alpha = alpha;
	if (!node->fixed)
		node_scatter(
			node,
			(guessed && family->n_parents > 0) || (index > 0 && !guessed) ? 1 : FIRST_START_SPREAD,
			random);
}

static void
start(EmTask *task, int index, Random *random)
{
	NetworkEm *em = (NetworkEm *) task;

	class_logit_swap(em->step->logit);
	for (int v = 0; v < task->model->n_nodes; v++)
		start_node(em, task->model->nodes[v], index, random);
	if (em->refine_start != NULL)
		em->refine_start(em, index, random);
	class_logit_reset(em->step->logit);
	class_logit_swap(em->step->logit);
}

static double
expect(EmTask *task, Filling filling, Random *random)
{
	EStep *step = ((NetworkEm *) task)->step;
	double log_likelihood;

	class_logit_swap(step->logit);
	log_likelihood = e_slices_run(((NetworkEm *) task)->slices, filling, random, task->focus);
	class_logit_swap(step->logit);
	return log_likelihood;
}

static bool
count_row(EmTask *task, const Value *row)
{
	EStep *step = ((NetworkEm *) task)->step;
	bool possible;

	class_logit_swap(step->logit);
	possible = e_step_count_row(step, row);
	class_logit_swap(step->logit);
	return possible;
}

static double
focus_share(const EmTask *task, Focus focus)
{
	return e_step_focus_share(((const NetworkEm *) task)->step, focus);
}

NetworkEm *
network_em_create(Model *model, const Counts *counts, const Json *options)
{
	NetworkEm *em = new_object(NetworkEm);
	const Schema *schema = model->schema;

	em->task = (EmTask){model, 1, 0, start, expect};
	em->step = e_step_create(model, counts, options);
	em->slices = e_slices_create(em->step);
	for (int v = 0; v < schema->n; v++)
		if (v >= counts->schema->n ||
			(family_total(counts->families[v]) == 0 && !variable_is_empty(schema->vars[v])))
			em->task.default_starts = STARTS_WITH_HIDDEN;
	return em;
}

void
network_em_run(NetworkEm *em, const Json *options, Notices *notices)
{
	class_logit_swap(em->step->logit);
	em_run(&em->task, options, notices);
	e_slices_end(em->slices);
	class_logit_swap(em->step->logit);
	/* With nothing to fill in, the counts are observed ones. */
	if (em->step->open_rows == 0 && json_get(options, "evidence") == NULL &&
		isfinite(conjugate_evidence(em->task.model).log))
		record_evidence(em->task.model, conjugate_evidence(em->task.model));
	if (em->step->mean_field)
		json_set(em->task.model->meta, "e_step", json_string("mean_field"));
	em->entropy = e_step_finish(em->step);
}

/* A star reads all its rows faster than the engine would read a few. */
void
network_em_record_errors(NetworkEm *em, const Json *options)
{
	bool is_star = em->step->open_rows > 0 && e_step_star(em->step) != NULL;

	em->task.is_complete = em->step->open_rows == 0;
	em->task.pass_work = e_step_work(em->step, is_star);
	em->task.count_row = count_row;
	em->task.focus_share =
		!is_star && em->step->rows->local != NULL && em->step->logit == NULL ? focus_share : NULL;
	class_logit_swap(em->step->logit);
	em_record_errors(&em->task, em->step->counts, options);
	e_slices_end(em->slices);
	class_logit_swap(em->step->logit);
}

/* Without a structure, the target is the parent of all. */
static NetworkEm *
structure_em(const ModelKind *kind, const Counts *counts, const Json *options)
{
	const Json *structure = json_get(options, "structure");
	Model *model = model_create(kind, counts->schema, counts->target, counts->totals);

	for (int v = 0; v < counts->schema->n; v++)
	{
		int n = v != counts->target;
		const int *parents = structure != NULL ? structure_parents(structure, counts->schema, v, &n)
											   : &counts->target;

		model_add(model, family_shape(counts->schema, v, parents, n));
	}
	em_allocate(model);
	model_set_prior(model, prior_of(options, LAPLACE_PRIOR));
	return network_em_create(model, counts, options);
}

static EmTask *
em_task(const Counts *counts, const Json *options)
{
	return &structure_em(&em_kind, counts, options)->task;
}

WORK_UNPACKER(bayes_unpack_em)
{
	return em_unpack_starts(state, em_task);
}

static Model *
fit_structure(const ModelKind *kind, const Counts *counts, const Json *options, Notices *notices)
{
	NetworkEm *em = structure_em(kind, counts, options);

	/* Naive Bayes takes no option "restarts". */
	if (kind == &em_kind)
		em->task.origin = (EmOrigin){"bayes_unpack_em", counts, options};
	network_em_run(em, options, notices);
	network_em_record_errors(em, options);
	return em->task.model;
}

static Model *
fit_em(const Counts *counts, const Json *options, Notices *notices)
{
	return fit_structure(&em_kind, counts, options, notices);
}

Model *
fit_semi_supervised(const Counts *counts, const Json *options, Notices *notices)
{
	if (counts->schema->vars[counts->target]->kind != VAR_CATEGORICAL)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("the target \"%s\" is not categorical",
					counts->schema->vars[counts->target]->name),
			 errhint("List it in option \"categorical\", or give it \"bins\"."));
	return fit_structure(&naive_bayes_kind, counts, options, notices);
}

static const OptionSpec em_options[] = {{"hidden", OPTION_OBJECT, "{\"h\": 3}"}, {NULL}};

const Learner em_learner = {.name = "em",
							.argument = "structure",
							.gather = GATHER_ROWS,
							.sharded_passes = true,
							.options = OPTION_LISTS(column_options, weight_options, design_options,
													prior_options, target_option, structure_option,
													iteration_options, method_options,
													given_options, e_step_option, em_options),
							.fit = fit_em};
