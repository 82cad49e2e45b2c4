/*
 * Mixtures of Markov chains: each sequence has a hidden class, and each class its own moves.
 */
#include "learn/sequences/sequence_em.h"

#include "math/special.h"

/* The counts of step "t" in a class, when it is the first or follows a known one. */
static inline double *
counts_at(const SequenceEngine *engine, int class, const BagItem *steps, int t)
{
	const Family *moves = engine->nodes.moves->family;

	return t == 0 ? family_block(engine->nodes.first->family, class)
				  : family_block(moves, class * moves->width + steps[t - 1].code);
}

/* Counts a run of unknown steps and the known one that ends it. */
static void
count_stretch(SequenceEm *em, int class, const BagItem *steps, int from, int length, double weight,
			  Filling filling, Random *random)
{
	Trellis *chain = em->engine->chains[class];
	double *entries = counts_at(em->engine, class, steps, from);
	double *moves = family_block(em->engine->nodes.moves->family, class * chain->k);

	stretch_forward(em->engine, class, steps, from, length,
					filling == FILL_LIKELIEST ? PASS_LIKELIEST : PASS_SUM);
	if (filling == FILL_EXPECTED)
	{
		trellis_smooth(chain, moves, weight);
		for (int s = 0; s < chain->k; s++)
			entries[s] += weight * chain->rows[s];
		return;
	}
	trellis_path(chain, random, em->path);
	entries[em->path[0]] += weight;
	for (int t = 1; t < length; t++)
		moves[(size_t) em->path[t - 1] * chain->k + em->path[t]] += weight;
}

static void
count_in_class(SequenceEm *em, int class, const Bag *steps, double weight, Filling filling,
			   Random *random)
{
	int n = informative_length(steps);
	int length;

	CHECK_FOR_INTERRUPTS();
	em->engine->nodes.classes->family->counts[class] += weight;
	for (int t = 0; weight > 0 && t < n; t += length)
	{
		int code = steps->items[t].code;

		length = code != UNKNOWN ? 1 : stretch_length(steps->items, t, n);
		if (code != UNKNOWN)
			counts_at(em->engine, class, steps->items, t)[code] += weight;
		else
			count_stretch(em, class, steps->items, t, length, weight, filling, random);
	}
}

static double
count_sequence(SequenceEm *em, const Bag *steps, double weight, Filling filling, Random *random)
{
	double result = weigh_classes(em->engine, steps, filling == FILL_LIKELIEST);
	const double *posterior = em->engine->classes;
	int k = em->engine->n_chains;
	int draws = completions(weight, filling);

	if (result == -INFINITY)
		return result;
	for (int c = 0; filling == FILL_EXPECTED && c < k; c++)
		count_in_class(em, c, steps, weight * posterior[c], filling, NULL);
	for (int i = 0; filling != FILL_EXPECTED && i < draws; i++)
		count_in_class(
			em, random != NULL ? random_choice(random, posterior, k) : first_largest(posterior, k),
			steps, weight / draws, filling, random);
	return result;
}

/* Long sequences magnify any difference between classes, so half the starts differ only a little.
 */
static void
start_classes(EmTask *task, int index, Random *random)
{
	const SequenceEm *em = (SequenceEm *) task;

	for (int i = 0; i < task->model->n_nodes; i++)
		start_from_margin(em, task->model->nodes[i]);
	node_scatter(em->engine->nodes.moves, index % 2 == 0 ? 0.05 : 0.5, random);
}

static double
class_entropy(const SequenceEm *em)
{
	const double *posterior = em->engine->classes;
	double entropy = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(em->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
		{
			weigh_classes(em->engine, batch->values[r].bag, false);
			for (int c = 0; c < em->engine->n_chains; c++)
				entropy -= batch->weights[r] * x_log_y(posterior[c], posterior[c]);
		}
	return entropy;
}

static EmTask *
mixture_task(const Counts *counts, const Json *options)
{
	const Variable *steps = counts->schema->vars[0];
	SequenceEm *em;

	if (steps->kind != VAR_SEQUENCE)
		fail(
			ERRCODE_DATATYPE_MISMATCH,
			errmsg("the steps in \"%s\" are Gaussian, but a Markov chain moves between states",
				   steps->name),
			errhint("Give cut points in option \"bins\", or list \"%s\" in option \"categorical\".",
					steps->name));
	em = sequence_em_create(counts);
	em->task.model = markov_mixture_model(steps, class_count(counts, options), counts->totals);
	em->task.start = start_classes;
	em->task.origin = (EmOrigin){"bayes_unpack_markov_mixture", counts, options};
	em->count = count_sequence;
	return sequence_em_task(em, options);
}

WORK_UNPACKER(bayes_unpack_markov_mixture)
{
	return em_unpack_starts(state, mixture_task);
}

static Model *
fit_markov_mixture(const Counts *counts, const Json *options, Notices *notices)
{
	SequenceEm *em = (SequenceEm *) mixture_task(counts, options);

	sequence_em_run(em, options, notices);
	record_entropy(em->task.model, class_entropy(em));
	number_classes(&em->task);
	em_record_errors(&em->task, counts, options);
	warn_of_weak_classes(em->task.model, notices);
	return em->task.model;
}

const Learner markov_mixture_learner = {.name = "markov_mixture",
										.argument = "k",
										.gather = GATHER_ROWS,
										.options = SEQUENCE_OPTIONS,
										.prepare = prepare_step_options,
										.fit = fit_markov_mixture};
