/*
 * Likelihoods and predictions for whole sequences.
 */
#include "infer/sequences/sequence.h"

#include "math/special.h"

SequenceEngine *
sequence_engine_create(const Model *model)
{
	SequenceEngine *engine = new_object(SequenceEngine);
	SequenceNodes nodes = sequence_nodes(model);
	int k = node_width(nodes.first);

	memory_require(4.0 * (double) node_cells(nodes.moves) * sizeof(double),
				   "the tables of the chains", "use fewer states or classes");
	engine->nodes = nodes;
	engine->n_chains = nodes.first->family->n_configs;
	engine->chains = new_array(Trellis *, engine->n_chains);
	for (int c = 0; c < engine->n_chains; c++)
		engine->chains[c] = trellis_create(k, nodes.emission);
	engine->log_starts = new_array(double, node_cells(nodes.first));
	engine->log_classes = new_array(double, engine->n_chains);
	engine->classes = new_array(double, engine->n_chains);
	engine->states = new_array(double, k);
	engine->answer = new_array(double, step_variable(model)->n_states);
	sequence_engine_load(engine);
	return engine;
}

void
sequence_engine_load(SequenceEngine *engine)
{
	int k = engine->chains[0]->k;

	if (engine->nodes.classes != NULL)
		node_logs(engine->nodes.classes, 0, engine->log_classes);
	for (int c = 0; c < engine->n_chains; c++)
	{
		node_logs(engine->nodes.first, c, engine->log_starts + (size_t) c * k);
		trellis_load(engine->chains[c], engine->nodes.moves, c * k);
	}
}

int
informative_length(const Bag *steps)
{
	int n = steps->n;

	while (n > 0 && steps->items[n - 1].code == UNKNOWN)
		n--;
	return n;
}

int
stretch_length(const BagItem *steps, int from, int n)
{
	int last = from;

	while (last < n - 1 && steps[last].code == UNKNOWN)
		last++;
	return last - from + 1;
}

/* The log chance of each state at step "from", which is the first or follows a known one. */
static inline const double *
log_chances(const SequenceEngine *engine, int class, const BagItem *steps, int from)
{
	const Trellis *chain = engine->chains[class];

	return from == 0 ? engine->log_starts + (size_t) class * chain->k
					 : chain->log_moves + (size_t) steps[from - 1].code * chain->k;
}

double
stretch_forward(SequenceEngine *engine, int class, const BagItem *steps, int from, int length,
				Pass pass)
{
	return trellis_forward(engine->chains[class], log_chances(engine, class, steps, from),
						   steps + from, length, pass);
}

static double
class_log_likelihood(SequenceEngine *engine, int class, const BagItem *steps, int n, Pass pass)
{
	double total = 0;
	int length;

	CHECK_FOR_INTERRUPTS();
	for (int t = 0; t < n; t += length)
	{
		length = steps[t].code != UNKNOWN ? 1 : stretch_length(steps, t, n);
		total += steps[t].code != UNKNOWN ? log_chances(engine, class, steps, t)[steps[t].code]
										  : stretch_forward(engine, class, steps, t, length, pass);
	}
	return total;
}

double
weigh_classes(SequenceEngine *engine, const Bag *steps, bool likeliest)
{
	int n = informative_length(steps);
	double peak;
	double total;

	for (int c = 0; c < engine->n_chains; c++)
		engine->classes[c] =
			engine->log_classes[c] + class_log_likelihood(engine, c, steps->items, n,
														  likeliest ? PASS_LIKELIEST : PASS_FILTER);
	peak = largest_of(engine->classes, engine->n_chains);
	if (peak == -INFINITY)
		return peak;
	total = normalize_logs(engine->classes, engine->n_chains);
	return likeliest ? peak : total;
}

double
sequence_log_likelihood(SequenceEngine *engine, const Bag *steps)
{
	int n = informative_length(steps);

	if (n == 0)
		return 0;
	if (engine->nodes.classes != NULL)
		return weigh_classes(engine, steps, false);
	return trellis_forward(engine->chains[0], engine->log_starts, steps->items, n, PASS_FILTER);
}

/* Sets "states" for the last step or the next; without steps, both are the first. */
static bool
filter_states(SequenceEngine *engine, const Bag *steps, bool next)
{
	Trellis *chain = engine->chains[0];

	if (steps->n == 0)
	{
		memcpy(engine->states, engine->nodes.first->params, chain->k * sizeof(double));
		return true;
	}
	if (trellis_forward(chain, engine->log_starts, steps->items, steps->n, PASS_FILTER) ==
		-INFINITY)
		return false;
	trellis_last(chain, engine->states);
	if (next)
		trellis_advance(chain, engine->states);
	return true;
}

static const double *
hidden_posterior(SequenceEngine *engine, const Bag *steps, int var)
{
	const ModelNode *emission = engine->nodes.emission;

	if (!filter_states(engine, steps, var != engine->nodes.first->family->var))
		return NULL;
	if (var != emission->family->var)
		return engine->states;
	memset(engine->answer, 0, node_width(emission) * sizeof(double));
	for (int i = 0; i < emission->family->n_configs; i++)
		for (int s = 0; s < node_width(emission); s++)
			engine->answer[s] += engine->states[i] * node_block(emission, i)[s];
	return engine->answer;
}

static const double *
mixture_posterior(SequenceEngine *engine, const Bag *steps, int var)
{
	int known = informative_length(steps);
	int k = engine->chains[0]->k;

	if (weigh_classes(engine, steps, false) == -INFINITY)
		return NULL;
	if (var == engine->nodes.classes->family->var)
		return engine->classes;
	memset(engine->answer, 0, k * sizeof(double));
	for (int c = 0; c < engine->n_chains; c++)
	{
		for (int s = 0; s < k; s++)
			engine->states[s] = exp(log_chances(engine, c, steps->items, known)[s]);
		for (int t = known; t < steps->n; t++)
		{
			CHECK_FOR_INTERRUPTS();
			trellis_advance(engine->chains[c], engine->states);
		}
		for (int s = 0; s < k; s++)
			engine->answer[s] += engine->classes[c] * engine->states[s];
	}
	return engine->answer;
}

const double *
sequence_posterior(SequenceEngine *engine, const Bag *steps, int var)
{
	return engine->nodes.classes != NULL ? mixture_posterior(engine, steps, var)
										 : hidden_posterior(engine, steps, var);
}

double
sequence_next_mean(SequenceEngine *engine, const Bag *steps)
{
	double mean = 0;

	if (!filter_states(engine, steps, true))
		return NAN;
	for (int i = 0; i < engine->chains[0]->k; i++)
		mean += engine->states[i] * node_block(engine->nodes.emission, i)[0];
	return mean;
}
