/*
 * The class shares in a slot have a Dirichlet prior. It is centred on the base rates or, for a bin,
 * on the shares in the bins around it. Its strength is estimated for each input by moments. Since
 * one answer may stand out where the others do not, a weak prior is mixed in with a small chance.
 */
#include "model/logit/alone.h"

#include "math/vector.h"

#define CHANCE_OF_WEAK 0.02
#define STRONGEST_PRIOR 1e6
#define LEAST_WINDOW 20

struct Alone
{
	const Logit *logit;
	double *base_rates;
	double *base_scores;
	double **centres; /* for each input: NULL for the base rates, or shares for each of its slots */
	double *strengths; /* for each input, in rows */
	double *weak_odds; /* for each slot, the posterior log-odds of the weak prior */
	double *room;
};

static double
weak_strength(const Slots *slots)
{
	return slots->n_classes / 2.0;
}

static const double *
centre_of(const Alone *alone, int input, int place)
{
	const double *centres = alone->centres[input];

	return centres != NULL ? centres + (size_t) place * alone->logit->slots->n_classes
						   : alone->base_rates;
}

/*
 * Under a prior of a rows, Pearson's chi-square of n rows is inflated by 1 + (n - 1) / (a + 1). A
 * slot that holds most of the rows cannot differ from the whole, so it counts for less.
 */
static double
estimate_strength(const Alone *alone, int input, const double *counts)
{
	const Slots *slots = alone->logit->slots;
	double all = slot_weight(alone->logit, 0);
	double excess = 0;
	double room = 0;

	for (int place = 0; place < slots->inputs[input].size; place++, counts += slots->n_classes)
	{
		const double *centre = centre_of(alone, input, place);
		double n = sum_of(counts, slots->n_classes);
		double freedom = fmax(1 - n / all, 0);

		if (n <= 1)
			continue;
		for (int k = 0; k < slots->n_classes; k++)
			excess += (counts[k] - n * centre[k]) * (counts[k] - n * centre[k]) /
					  (n * centre[k] * (slots->n_classes - 1));
		excess -= freedom;
		room += freedom * (n - 1);
	}
	return excess > 0 ? fmin(fmax(room / excess - 1, weak_strength(slots)), STRONGEST_PRIOR)
					  : STRONGEST_PRIOR;
}

/* Each bin's window reaches equally far, in rows, to both sides, and leaves out the bin itself. */
static double *
window_counts(const Logit *logit, const Input *input)
{
	int n_classes = logit->slots->n_classes;
	double reach = fmax(pow(slot_weight(logit, 0), 2.0 / 3), LEAST_WINDOW) / 2;
	double *windows = new_array(double, (int64) input->size *n_classes);

	for (int bin = 0; bin < input_gap(input); bin++)
		for (int step = -1; step <= 1; step += 2)
		{
			double left = reach;

			for (int at = bin + step; at >= 0 && at < input_gap(input) && left > 0; at += step)
			{
				double n = slot_weight(logit, input->first + at);

				add_scaled(windows + (size_t) bin * n_classes,
						   slot_counts(logit, input->first + at), n > left ? left / n : 1,
						   n_classes);
				left -= n;
			}
		}
	return windows;
}

static double *
neighbours_shares(const Alone *alone, int input)
{
	const Slots *slots = alone->logit->slots;
	double *windows = window_counts(alone->logit, &slots->inputs[input]);
	double strength = estimate_strength(alone, input, windows);

	for (int place = 0; place < slots->inputs[input].size; place++)
	{
		double *shares = windows + (size_t) place * slots->n_classes;

		add_scaled(shares, alone->base_rates, strength, slots->n_classes);
		normalize_sum(shares, slots->n_classes);
	}
	return windows;
}

static double
log_marginal(const double *counts, const double *centre, double strength, int n_classes)
{
	double sum = -log_rising(strength, sum_of(counts, n_classes));

	for (int k = 0; k < n_classes; k++)
		sum += counts[k] > 0 ? log_rising(strength * centre[k], counts[k]) : 0;
	return sum;
}

static void
fit_input(Alone *alone, int index)
{
	const Slots *slots = alone->logit->slots;
	const Input *input = &slots->inputs[index];

	if (input->kind == INPUT_BINS)
		alone->centres[index] = neighbours_shares(alone, index);
	alone->strengths[index] =
		estimate_strength(alone, index, slot_counts(alone->logit, input->first));
	for (int place = 0; place < input->size; place++)
	{
		const double *counts = slot_counts(alone->logit, input->first + place);
		const double *centre = centre_of(alone, index, place);

		CHECK_FOR_INTERRUPTS();
		alone->weak_odds[input->first + place] =
			log(CHANCE_OF_WEAK / (1 - CHANCE_OF_WEAK)) +
			log_marginal(counts, centre, weak_strength(slots), slots->n_classes) -
			log_marginal(counts, centre, alone->strengths[index], slots->n_classes);
	}
}

static void
shares_to_scores(const Slots *slots, const double *shares, double *scores)
{
	if (slots->n_classes == 2)
		scores[0] = log(shares[1] / shares[0]);
	else
		for (int k = 0; k < slots->width; k++)
			scores[k] = log(shares[k]);
}

Alone *
alone_create(const Logit *logit)
{
	const Slots *slots = logit->slots;
	Alone *alone = new_object(Alone);

	*alone = (Alone){logit,
					 new_array(double, slots->n_classes),
					 new_array(double, slots->width),
					 new_array(double *, slots->n_inputs),
					 new_array(double, slots->n_inputs),
					 new_array(double, slots->n),
					 new_array(double, slots->n_classes)};
	for (int k = 0; k < slots->n_classes; k++)
		alone->base_rates[k] = fmax(logit->counts[k] / slot_weight(logit, 0), 1e-9);
	normalize_sum(alone->base_rates, slots->n_classes);
	shares_to_scores(slots, alone->base_rates, alone->base_scores);
	for (int i = 0; i < slots->n_inputs && slots->n_classes > 1; i++)
		if (slots->inputs[i].kind != INPUT_ITEMS)
			fit_input(alone, i);
	return alone;
}

const double *
alone_base_rates(const Alone *alone)
{
	return alone->base_rates;
}

const double *
alone_base_scores(const Alone *alone)
{
	return alone->base_scores;
}

void
alone_scores(const Alone *alone, int input, Value value, LeftOut left_out, double *scores)
{
	const Slots *slots = alone->logit->slots;
	int place = input_place(&slots->inputs[input], value);
	int slot = slots->inputs[input].first + place;
	const double *centre = centre_of(alone, input, place);
	double strong = fmax(alone->strengths[input], weak_strength(slots));
	double weak = weak_strength(slots);
	double odds = bounded_exp(alone->weak_odds[slot], 1e-100, 1e100);
	double *shares = alone->room;
	double *own = &shares[left_out.class];
	double by_strong;
	double by_weak;
	double n;

	set_equal(shares, slot_counts(alone->logit, slot), slots->n_classes);
	*own = fmax(*own - left_out.weight, 0);
	n = sum_of(shares, slots->n_classes);

	/* The row that is left out had multiplied each prior's evidence by its predictive chance. */
	if (left_out.weight > 0)
		odds *= (*own + strong * centre[left_out.class]) / (n + strong) /
				((*own + weak * centre[left_out.class]) / (n + weak));
	by_strong = 1 / (1 + odds) / (n + strong);
	by_weak = odds / (1 + odds) / (n + weak);
	for (int k = 0; k < slots->n_classes; k++)
		shares[k] =
			shares[k] * (by_strong + by_weak) + centre[k] * (by_strong * strong + by_weak * weak);
	shares_to_scores(slots, shares, scores);
	add_scaled(scores, alone->base_scores, -1, slots->width);
}
