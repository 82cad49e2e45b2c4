/*
 * An answer's effect is its additive effect, plus what the trees credit to it in its rows on
 * average.
 *
 * Intervals come from Laplace's approximation to the additive part, and leave out the error of the
 * trees and of the learnt prior variances. They allow for correlation among the strongest inputs;
 * any other input's intervals take the rest as known.
 */
#include "learn/logit/answer_effects.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/logit/spread.h"

/* A number is shown in about this many ranges; one with hardly more values, value by value. */
#define RANGES 10
#define MOST_SINGLE_VALUES 12

/* The trees' mean credit is taken over a sample of about this many of an answer's rows. */
#define SAMPLED_ROWS 1000

#define GOLDEN_SECTION 0.6180339887498949

/* The weight that a range of an input's bins should have; 0 if each slot stands alone. */
static double
range_weight(const Logit *logit, const Input *input)
{
	double total = 0;

	if (input->kind != INPUT_BINS || input_gap(input) <= MOST_SINGLE_VALUES)
		return 0;
	for (int place = 0; place < input_gap(input); place++)
		total += slot_weight(logit, input->first + place);
	return total / RANGES;
}

/* A state without rows is listed too, since the prior speaks for it. */
static void
group_input(Grouping *grouping, const Logit *logit, const Input *input, const SlotTally *tally)
{
	Answers *answers = &grouping->answers;
	double full = range_weight(logit, input);
	double below = 0;
	int range = -1;

	for (int slot = input->first; slot < input->first + input->size; slot++)
	{
		bool is_gap = slot == input->first + input_gap(input);
		double weight = slot_weight(logit, slot);

		/* A bin belongs to the range that holds its middle. The margin keeps rounding from
		 * deciding. */
		int own = full > 0 && !is_gap ? (int) Min((below + weight / 2) / full + 1e-9, RANGES - 1)
									  : RANGES + slot;
		Answer *answer;

		if (tally->bases[slot] == 0 && (is_gap || input->kind == INPUT_BINS))
			continue;
		if (own != range)
			answers->items[answers->n++] = (Answer){input, slot, .low = tally->lows[slot]};
		range = own;
		below += weight;
		answer = &answers->items[answers->n - 1];
		answer->base += tally->bases[slot];
		answer->high = tally->highs[slot];
		grouping->owners[slot] = answers->n - 1;
		grouping->shares[answers->n - 1] += weight;
	}
}

static Grouping
group_slots(const Logit *logit, const SlotTally *tally)
{
	const Slots *slots = logit->slots;
	Grouping grouping = {slots,
						 {0, new_array(Answer, slots->n)},
						 new_array(int, slots->n_inputs + 1),
						 new_array(double, slots->n),
						 new_array(int, slots->n),
						 new_array(double, slots->n)};
	double *figures;

	memset(grouping.owners, -1, slots->n * sizeof(int));
	for (int i = 0; i < slots->n_inputs; i++)
	{
		group_input(&grouping, logit, &slots->inputs[i], tally);
		grouping.starts[i + 1] = grouping.answers.n;
	}
	for (int slot = 0; slot < slots->n; slot++)
	{
		int a = grouping.owners[slot];

		if (a >= 0)
			grouping.parts[slot] =
				grouping.shares[a] > 0 ? slot_weight(logit, slot) / grouping.shares[a] : 1;
	}
	figures = new_array(double, 2 * (int64) grouping.answers.n * slots->width);
	for (int a = 0; a < grouping.answers.n; a++, figures += 2 * (size_t) slots->width)
	{
		Answer *answer = &grouping.answers.items[a];

		answer->effects = figures;
		answer->variances = figures + slots->width;
		grouping.shares[a] =
			answer->input->kind == INPUT_ITEMS ? 0 : grouping.shares[a] / slot_weight(logit, 0);
	}
	return grouping;
}

/* The slot that a row fills in each input; for a bag, any of its slots. */
static void
find_slots(const SlotRows *rows, int r, int *filled)
{
	const Slots *slots = rows->slots;
	int32 next = rows->starts[r];

	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];

		filled[i] = input->first + Max(rows->usual[i], 0);
		while (next < rows->starts[r + 1] && rows->filled[next] < input->first + input->size)
			filled[i] = rows->filled[next++];
	}
}

/*
 * A row is sampled for an answer with a chance in proportion to its weight, and then stands for the
 * weight of the rows passed over. One evenly spread draw serves all its answers, so most rows of a
 * large table never reach the trees.
 */
static void
add_tree_credits(const Grouping *grouping, const Logit *logit, const SlotRows *rows)
{
	const Slots *slots = logit->slots;
	size_t width = slots->width;
	double total = slot_weight(logit, 0);
	int *filled = new_array(int, slots->n_inputs);
	uint8 *places = new_array(uint8, slots->n_inputs);
	double *credits = new_array(double, (int64) slots->n_inputs * slots->width);
	double *sampled = new_array(double, grouping->answers.n);

	for (int r = 0; r < rows->n; r++)
	{
		double draw = fmod((r + 1) * GOLDEN_SECTION, 1);
		bool credited = false;

		CHECK_FOR_INTERRUPTS();
		find_slots(rows, r, filled);
		for (int i = 0; i < slots->n_inputs; i++)
			places[i] = (uint8) (filled[i] - slots->inputs[i].first);
		for (int i = 0; i < slots->n_inputs; i++)
		{
			int a = input_can_split(&slots->inputs[i]) ? grouping->owners[filled[i]] : -1;
			double stride = a >= 0 ? grouping->shares[a] * total / SAMPLED_ROWS : 0;

			if (a < 0 || rows->weights[r] <= draw * stride)
				continue;
			if (!credited)
			{
				set_zero(credits, (int64) slots->n_inputs * slots->width);
				forest_add_credits(logit->forest, places, credits);
				credited = true;
			}
			sampled[a] += Max(rows->weights[r], stride);
			add_scaled(grouping->answers.items[a].effects, credits + i * width,
					   Max(rows->weights[r], stride), slots->width);
		}
	}
	for (int a = 0; a < grouping->answers.n; a++)
		if (sampled[a] > 0)
			scale_by(grouping->answers.items[a].effects, 1 / sampled[a], slots->width);
}

static void
centre_effects(const Grouping *grouping)
{
	int width = grouping->slots->width;
	Answer *answers = grouping->answers.items;
	double *mean = new_array(double, width);

	for (int i = 0; i < grouping->slots->n_inputs; i++)
	{
		set_zero(mean, width);
		for (int a = grouping->starts[i]; a < grouping->starts[i + 1]; a++)
			add_scaled(mean, answers[a].effects, grouping->shares[a], width);
		for (int a = grouping->starts[i]; a < grouping->starts[i + 1]; a++)
			add_scaled(answers[a].effects, mean, -1, width);
	}
	for (int a = 0; a < grouping->answers.n && width > 1; a++)
	{
		double common = sum_of(answers[a].effects, width) / width;

		for (int k = 0; k < width; k++)
			answers[a].effects[k] -= common;
	}
}

/* Stores the design effects of the inputs, and returns those of the answers. */
static const double *
record_design(Model *model, const Ensemble *ensemble, const Grouping *grouping)
{
	const Slots *slots = grouping->slots;
	double *weights = new_array(double, slots->n);
	DesignEffects found;

	for (int slot = 0; slot < slots->n; slot++)
		weights[slot] = slot_weight(&ensemble->logit, slot);
	found = design_effects(ensemble->residuals, ensemble->additive, weights, grouping->owners,
						   grouping->answers.n);

	/* Importance tests an input both alone and beside the others. */
	for (int i = 0; i < slots->n_inputs; i++)
		found.tests[i] = fmax(found.tests[i], found.alone[i]);
	input_design_store(model, slots, (InputDesign){found.freedom, found.tests, found.values});
	return found.answers;
}

void
record_effects(Model *model, const Ensemble *ensemble, const SlotRows *rows, SlotTally tally)
{
	const Logit *logit = &ensemble->logit;
	Grouping grouping = group_slots(logit, &tally);

	if (logit->forest->n_trees > 0)
		add_tree_credits(&grouping, logit, rows);
	for (int slot = 0; slot < logit->slots->n; slot++)
		if (grouping.owners[slot] >= 0)
			add_scaled(grouping.answers.items[grouping.owners[slot]].effects,
					   slot_effects(logit, slot), grouping.parts[slot], logit->slots->width);
	centre_effects(&grouping);
	if (ensemble->additive != NULL)
		find_variances(&grouping, ensemble->additive, rows,
					   ensemble->residuals != NULL ? record_design(model, ensemble, &grouping)
												   : NULL);
	answers_store(model, &grouping.answers, logit->slots->width);
}
