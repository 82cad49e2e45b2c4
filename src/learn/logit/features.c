/*
 * Inputs that matter alone tend to matter together, so the additive model guides the trees.
 */
#include "learn/logit/features.h"

#include "math/special.h"

/* The share of the draws that ignores the effects, so that a pure interaction can be found. */
#define EVEN_SHARE 0.4

/* The standard deviation of an input's effects over the rows. */
static double
effect_size(const Features *features, const Input *input)
{
	const double *weights = features->binning->weights;
	size_t width = features->binning->slots->width;
	double variance = 0;

	for (size_t k = 0; k < width; k++)
	{
		Mixture moments = {0};

		for (int slot = input->first; slot < input->first + input->size; slot++)
			if (weights[slot] > 0)
				mixture_add(&moments, weights[slot], features->effects[slot * width + k], 0);
		variance += moments.variance;
	}
	return sqrt(variance);
}

static bool
varies(const Binning *binning, const Input *input)
{
	int filled = 0;

	for (int place = 0; place < input->size; place++)
		filled += binning->weights[input->first + place] > 0;
	return filled > 1;
}

static void
fill_places(const Features *features, const SlotRows *rows)
{
	const Slots *slots = rows->slots;
	const Feature **owners = new_array(const Feature *, slots->n);

	for (const Feature *feature = features->items; feature < features->items + features->n;
		 feature++)
	{
		memset(feature->places, rows->usual[feature->input], rows->n);
		for (int place = 0; place < feature->size; place++)
			owners[slots->inputs[feature->input].first + place] = feature;
	}
	for (int r = 0; r < rows->n; r++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
		{
			const Feature *owner = owners[rows->filled[i]];

			if (owner != NULL)
				owner->places[r] = (uint8) (rows->filled[i] - slots->inputs[owner->input].first);
		}
	}
	pfree(owners);
}

Features *
features_create(const Binning *binning, const SlotRows *rows, const double *effects)
{
	const Slots *slots = binning->slots;
	Features *features = new_object(Features);
	double total;

	*features = (Features){0, new_array(Feature, slots->n_inputs),
						   new_array(double, slots->n_inputs), binning, effects};
	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];

		if (!input_can_split(input) || !varies(binning, input))
			continue;
		features->chances[features->n] = effect_size(features, input) + 1e-6;
		features->items[features->n++] =
			(Feature){i, input->size, input->kind == INPUT_BINS, new_array(uint8, rows->n)};
	}
	total = sum_of(features->chances, features->n);
	for (int f = 0; f < features->n; f++)
		features->chances[f] =
			(1 - EVEN_SHARE) * features->chances[f] / total + EVEN_SHARE / features->n;
	fill_places(features, rows);
	return features;
}

typedef struct Ranked
{
	double key;
	int place;
} Ranked;

static int
compare_ranked(const void *a, const void *b)
{
	const Ranked *x = a;
	const Ranked *y = b;

	return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : x->place - y->place;
}

Candidate
features_draw_root(const Features *features, int index, Random *random)
{
	const Feature *feature = &features->items[index];
	size_t width = features->binning->slots->width;
	int first = features->binning->slots->inputs[feature->input].first;
	const double *weights = features->binning->weights + first;
	const double *effects =
		features->effects + first * width + (size_t) (random_uniform(random) * (double) width);
	double total = sum_of(weights, feature->size);
	Candidate root = {feature, {feature->input}};
	Ranked order[MAX_BINS];
	double chances[MAX_BINS];
	double mean = 0;
	double below = 0;
	double excess = 0;

	/* Effects that differ only by rounding must tie. */
	for (int place = 0; place < feature->size; place++)
	{
		order[place] =
			(Ranked){feature->ordered ? place : rint(effects[place * width] * 1e6), place};
		mean += weights[place] / total * effects[place * width];
	}
	qsort(order, feature->size, sizeof(Ranked), compare_ranked);

	/* A threshold's chance is the square of the variance that it explains. */
	for (int i = 0; i < feature->size; i++)
	{
		int place = order[i].place;
		double share = weights[place] / total;

		below += share;
		excess += share * (effects[place * width] - mean);
		chances[i] = share > 0 && below < 1 - 1e-9
						 ? pow(excess * excess / (below * (1 - below)) + 1e-12, 2)
						 : 1e-300;
	}
	for (int i = random_choice(random, chances, feature->size) + 1; i < feature->size; i++)
		split_send(&root.split, order[i].place);
	return root;
}
