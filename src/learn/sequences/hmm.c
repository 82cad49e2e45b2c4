/*
 * Hidden Markov models by Baum-Welch, with categorical or Gaussian steps.
 */
#include "learn/sequences/sequence_em.h"

#include "math/lanes.h"
#include "math/moments.h"
#include "math/quads.h"
#include "math/special.h"

/* Gaussian states start at steps chosen from a sample of this many. */
#define SAMPLE_STEPS 1000

/* Steps are counted in blocks that stay in the processor's cache while each state reads them. */
#define BLOCK_STEPS 128

typedef struct HiddenEm
{
	SequenceEm em;
	double *sample; /* NULL for categorical steps */
} HiddenEm;

static inline void
count_step(Family *emission, int state, BagItem step, double weight)
{
	if (emission->kind == VAR_CATEGORICAL)
		family_block(emission, state)[step.code] += weight;
	else if (weight > 0)
		moments_add(family_block(emission, state), 1, &step.amount, weight);
}

/*
 * Two passes over a few steps need no division for each, and keep the squares centred. This takes
 * four states from "first" on; lanes past the last state hold the next row's shares, and are
 * unused.
 */
static WIDEST_LANES void
count_numbers(Family *emission, const Trellis *chain, const BagItem *steps, int from, int first,
			  double weight)
{
	int to = Min(from + BLOCK_STEPS, chain->n);
	const double *shares = chain->rows + first;
	size_t k = chain->k;
	Quad total = {0};
	Quad mean = {0};
	Quad drift = {0};
	Quad squares = {0};

	for (int t = from; t < to; t++)
		if (steps[t].code != UNKNOWN)
		{
			total += *(const Quad *) (shares + t * k);
			mean += *(const Quad *) (shares + t * k) * steps[t].amount;
		}
	mean /= total;
	for (int t = from; t < to; t++)
		if (steps[t].code != UNKNOWN)
		{
			Quad distance = steps[t].amount - mean;

			drift += *(const Quad *) (shares + t * k) * distance;
			squares += *(const Quad *) (shares + t * k) * distance * distance;
		}
	/* The drift is the sum of deviations from the first mean, which corrects its rounding error. */
	mean += drift / total;
	squares -= drift / total * drift;
	for (int i = 0; i < Min(QUAD, chain->k - first); i++)
		moments_merge(family_block(emission, first + i),
					  (double[]){total[i], mean[i], fmax(squares[i], 0)}, 1, weight);
}

static void
count_labels(Family *emission, const Trellis *chain, const BagItem *steps, int from, int state,
			 double weight)
{
	int to = Min(from + BLOCK_STEPS, chain->n);
	double *counts = family_block(emission, state);

	for (int t = from; t < to; t++)
		if (steps[t].code != UNKNOWN)
			counts[steps[t].code] += weight * chain->rows[(size_t) t * chain->k + state];
}

static void
count_expected(SequenceEngine *engine, const BagItem *steps, double weight)
{
	Trellis *chain = engine->chains[0];
	Family *emission = engine->nodes.emission->family;

	trellis_smooth(chain, engine->nodes.moves->family->counts, weight);
	for (int i = 0; i < chain->k; i++)
		engine->nodes.first->family->counts[i] += weight * chain->rows[i];
	for (int from = 0; from < chain->n; from += BLOCK_STEPS)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < chain->k; i++)
			if (emission->kind != VAR_GAUSSIAN)
				count_labels(emission, chain, steps, from, i, weight);
			else if (i % QUAD == 0)
				count_numbers(emission, chain, steps, from, i, weight);
	}
}

static void
count_path(const SequenceNodes *nodes, const BagItem *steps, const int *path, int n, double weight)
{
	nodes->first->family->counts[path[0]] += weight;
	for (int t = 0; t < n; t++)
	{
		if (t > 0)
			family_block(nodes->moves->family, path[t - 1])[path[t]] += weight;
		if (steps[t].code != UNKNOWN)
			count_step(nodes->emission->family, path[t], steps[t], weight);
	}
}

static double
count_sequence(SequenceEm *em, const Bag *steps, double weight, Filling filling, Random *random)
{
	SequenceEngine *engine = em->engine;
	int n = informative_length(steps);
	int paths = completions(weight, filling);
	double result = trellis_forward(engine->chains[0], engine->log_starts, steps->items, n,
									filling == FILL_LIKELIEST ? PASS_LIKELIEST : PASS_SUM);

	if (n == 0 || result == -INFINITY)
		return result;
	if (filling == FILL_EXPECTED)
		count_expected(engine, steps->items, weight);
	for (int i = 0; filling != FILL_EXPECTED && i < paths; i++)
	{
		trellis_path(engine->chains[0], random, em->path);
		count_path(&engine->nodes, steps->items, em->path, n, weight / paths);
	}
	return result;
}

/* A sample of the steps, taken at even intervals of their total weight. */
static double *
sample_steps(const SequenceEm *em)
{
	double *sample = new_array(double, SAMPLE_STEPS);
	double passed = 0;
	int n = 0;
	const Batch *batch;

	for (int b = 0; (batch = dataset_batch(em->rows, b)) != NULL; b++)
		for (int r = 0; r < batch->n_rows; r++)
			for (int t = 0; t < batch->values[r].bag->n; t++)
			{
				BagItem step = batch->values[r].bag->items[t];

				passed += step.code != UNKNOWN ? batch->weights[r] : 0;
				while (n < SAMPLE_STEPS && passed / em->known > (n + 0.5) / SAMPLE_STEPS)
					sample[n++] = step.amount;
			}
	return sample;
}

/* Each mean is a step, drawn by its squared distance from the earlier ones as in k-means++. */
static void
spread_means(ModelNode *emission, const double *sample, Random *random)
{
	int k = emission->family->n_configs;
	double distances[SAMPLE_STEPS];

	for (int i = 0; i < k; i++)
	{
		bool spread = i > 0 && largest_of(distances, SAMPLE_STEPS) > 0;
		double mean = sample[spread ? random_choice(random, distances, SAMPLE_STEPS)
									: (int) (random_uniform(random) * SAMPLE_STEPS)];

		node_block(emission, i)[0] = mean;
		node_block(emission, i)[1] /= k;
		for (int s = 0; s < SAMPLE_STEPS; s++)
			distances[s] = fmin(i > 0 ? distances[s] : INFINITY, pow(sample[s] - mean, 2));
	}
}

/*
 * With even moves the steps look independent, and EM can idle there. States that last are the
 * commonest structure, so two starts in three favour staying; the third favours random moves.
 */
static void
start_states(EmTask *task, int index, Random *random)
{
	const HiddenEm *hidden = (HiddenEm *) task;
	SequenceNodes nodes = hidden->em.engine->nodes;
	bool sticky = index % 3 != 1;
	int k = node_width(nodes.first);

	for (int i = 0; i < task->model->n_nodes; i++)
		start_from_margin(&hidden->em, task->model->nodes[i]);
	node_scatter(nodes.moves, sticky ? 0.3 : 1.5, random);
	for (int i = 0; sticky && i < k; i++)
	{
		node_block(nodes.moves, i)[i] += 3;
		normalize_sum(node_block(nodes.moves, i), k);
	}
	if (hidden->sample != NULL && index % 4 != 3)
		spread_means(nodes.emission, hidden->sample, random);
	else
		node_scatter(nodes.emission, 1, random);
}

/* The most visited state comes first, unless given tables say which state is which. */
static void
number_states(const SequenceEm *em, Notices *notices)
{
	Model *model = em->task.model;
	SequenceNodes nodes = em->engine->nodes;
	int k = node_width(nodes.first);
	double *visits = new_array(double, k);

	if (!em->task.given.has_fixed && !em->task.given.has_init)
	{
		const int *places;

		for (int i = 0; i < k; i++)
			visits[i] = family_weight(nodes.emission->family, i);
		places = places_by_size(visits, k);
		model_move_states(model, nodes.first->family->var, places);
		model_move_states(model, nodes.moves->family->var, places);
	}
	for (int i = 0; i < k; i++)
		if (family_weight(nodes.emission->family, i) < 1e-2 * fmin(1, em->known / em->length) &&
			notice_is_new(notices, "unvisited", ""))
			ereport(WARNING, errcode(ERRCODE_WARNING),
					errmsg("state %d of %d is never visited", i + 1, k),
					errhint("The data support fewer states."));
}

static EmTask *
hmm_task(const Counts *counts, const Json *options)
{
	HiddenEm *hidden = new_object(HiddenEm);
	SequenceEm *em = &hidden->em;
	int k = option_int(options, "k", 0);
	Model *model;

	*em = *sequence_em_create(counts);
	if (k > fmax(em->known, em->length))
		bad_argument(
			errmsg("k is %d, but there are only %.0f steps", k, fmax(em->known, em->length)),
			errhint("Ask for fewer states."));
	model = em->task.model = hmm_model(counts->schema->vars[0], k, counts->totals);
	step_variable(model)->margin = em->margin;
	if (step_variable(model)->kind == VAR_GAUSSIAN)
		hidden->sample = sample_steps(em);
	em->task.start = start_states;
	em->task.origin = (EmOrigin){"bayes_unpack_hmm", counts, options};
	em->count = count_sequence;
	return sequence_em_task(em, options);
}

WORK_UNPACKER(bayes_unpack_hmm)
{
	return em_unpack_starts(state, hmm_task);
}

static Model *
fit_hmm(const Counts *counts, const Json *options, Notices *notices)
{
	SequenceEm *em = (SequenceEm *) hmm_task(counts, options);
	Model *model = em->task.model;

	sequence_em_run(em, options, notices);
	number_states(em, notices);
	em_record_errors(&em->task, counts, options);

	/* The target is set only after fitting, since a target's table would not be smoothed. */
	model->target = em->engine->nodes.emission->family->var;
	json_set(model->meta, "observations", json_number(em->known));
	return model;
}

const Learner hmm_learner = {.name = "hmm",
							 .argument = "k",
							 .gather = GATHER_ROWS,
							 .options = SEQUENCE_OPTIONS,
							 .prepare = prepare_step_options,
							 .fit = fit_hmm};
