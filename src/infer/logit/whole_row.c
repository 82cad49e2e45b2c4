/*
 * A row's terms, which are the effects of its slots and the values of its leaves, are added in
 * registers. Their order never changes, so a row's scores do not depend on how many rows came
 * before it.
 */
#include "infer/logit/whole_row.h"

#include "infer/logit/leaf_masks.h"
#include "math/lanes.h"
#include "math/vector.h"

/* Making the masks takes about as long as walking the trees for this many rows. */
#define ROWS_BEFORE_MASKS 200

/* In place of a mask, for a gap that training never saw. */
#define REFUSED (-1)

struct WholeRow
{
	const Logit *logit;
	const Schema *schema;
	MemoryContext context;
	int *slot_masks; /* for each slot, the number of its mask, or 0 for none, or REFUSED */
	int *chosen;	 /* the masks of the present row */
	int n_chosen;
	uint8 *places;
	const double **terms;
	int64 n_walked;
	LeafMasks *masks; /* NULL while the trees are walked */
};

WholeRow *
whole_row_create(const Logit *logit, const Schema *schema)
{
	const Slots *slots = logit->slots;
	WholeRow *work = new_object(WholeRow);

	*work = (WholeRow){logit,
					   schema,
					   CurrentMemoryContext,
					   new_array(int, slots->n),
					   new_array(int, slots->n_inputs),
					   0,
					   new_array(uint8, slots->n_inputs),
					   new_array(const double *, Max(slots->n_inputs, logit->forest->n_trees))};
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		if (!logit_has_gaps(logit, input))
			work->slot_masks[input->first + input_gap(input)] = REFUSED;
	return work;
}

/* Adds to the scores from "first" on, and returns how many: "count", which must be a constant. */
static pg_attribute_always_inline int
add_to_some(double *scores, const double *const *terms, int n, int first, int count)
{
	double sums[2 * LANES];

	for (int k = 0; k < count; k++)
		sums[k] = scores[first + k];
	for (int i = 0; i < n; i++)
#pragma GCC unroll 8
		for (int k = 0; k < count; k++)
			sums[k] += (terms[i] + first)[k];
	for (int k = 0; k < count; k++)
		scores[first + k] = sums[k];
	return count;
}

static void
add_terms(double *scores, int width, const double *const *terms, int n)
{
	for (int k = 0; k < width;)
	{
		if (width - k >= 2 * LANES)
			k += add_to_some(scores, terms, n, k, 2 * LANES);
		else if (width - k >= 4)
			k += add_to_some(scores, terms, n, k, 4);
		else if (width - k == 3)
			k += add_to_some(scores, terms, n, k, 3);
		else if (width - k == 2)
			k += add_to_some(scores, terms, n, k, 2);
		else
			k += add_to_some(scores, terms, n, k, 1);
	}
}

/*
 * Takes the states and bins from input "first" on, and returns the next input. It adds their
 * effects to the scores and chooses their masks. "few" must be a constant: the number of scores, or
 * 0 for any number, which takes a second pass. Places are unpredictable, so nothing branches on
 * them.
 */
static pg_attribute_always_inline int
add_run(WholeRow *work, const Value *row, int first, double *scores, int few, bool *refused)
{
	const Slots *slots = work->logit->slots;
	const Input *inputs = slots->inputs;
	const double *effects = work->logit->effects;
	const int *slot_masks = work->slot_masks;
	int *chosen = work->chosen + work->n_chosen;
	uint8 *places = work->places;
	int end = slots->n_inputs;
	double sums[LANES];
	int signs = 0;
	int i;

	for (int k = 0; k < few; k++)
		sums[k] = scores[k];
	for (i = first; i < end; i++)
	{
		const Input *input = &inputs[i];
		uint32 gap = input_gap(input);
		uint32 code = row[input->var].code;
		size_t slot;
		int place;
		int mask;

		/* An unknown's code is negative, so this takes it to the gap. */
		if (likely(input->kind == INPUT_STATES))
			place = (int) Min(code, gap);
		else if (input->kind == INPUT_BINS)
			place = input_place(input, row[input->var]);
		else
			break;
		slot = (uint32) (input->first + place);
		mask = *chosen = slot_masks[slot];
		chosen += mask != 0;
		signs |= mask;
		places[i] = (uint8) place;
		if (few == 0)
			work->terms[i] = effects + slot * slots->width;
#pragma GCC unroll 4
		for (int k = 0; k < few; k++)
			sums[k] += (effects + slot * few)[k];
	}
	for (int k = 0; k < few; k++)
		scores[k] = sums[k];
	if (few == 0)
		add_terms(scores, slots->width, work->terms + first, i - first);
	work->n_chosen = (int) (chosen - work->chosen);
	*refused |= signs < 0;
	return i;
}

/* Returns whether the row has a gap that training never saw. */
static bool
add_inputs(WholeRow *work, const Value *row, double *scores)
{
	const Slots *slots = work->logit->slots;
	bool refused = false;

	work->n_chosen = 0;
	for (int first = 0;;)
	{
		const Input *other;
		int end;

		if (slots->width == 1)
			end = add_run(work, row, first, scores, 1, &refused);
		else if (slots->width == 3)
			end = add_run(work, row, first, scores, 3, &refused);
		else if (slots->width == 4)
			end = add_run(work, row, first, scores, 4, &refused);
		else
			end = add_run(work, row, first, scores, 0, &refused);
		if (end == slots->n_inputs)
			return refused;
		other = &slots->inputs[end];
		refused |= work->slot_masks[other->first + input_gap(other)] == REFUSED &&
				   !value_is_known(row[other->var], work->schema->vars[other->var]->kind);
		logit_add_effects(work->logit, other, row[other->var], scores);
		first = end + 1;
	}
}

static void
add_trees(WholeRow *work, double *scores)
{
	const Forest *forest = work->logit->forest;

	if (work->masks != NULL)
	{
		find_leaves(work->masks, work->chosen, work->n_chosen, work->terms);
		add_terms(scores, forest->width, work->terms, forest->n_trees);
		return;
	}
	forest_add_scores(forest, work->places, scores);
	if (++work->n_walked == ROWS_BEFORE_MASKS)
	{
		MemoryContext caller = MemoryContextSwitchTo(work->context);

		work->masks = leaf_masks_create(work->logit);
		if (work->masks != NULL)
			number_slot_masks(work->masks, work->logit->slots, work->slot_masks);
		MemoryContextSwitchTo(caller);
	}
}

bool
whole_row_scores(WholeRow *work, const Value *row, double *scores)
{
	const Logit *logit = work->logit;

	set_equal(scores, logit->effects, logit->slots->width);
	if (add_inputs(work, row, scores))
		return false;
	if (logit->forest->n_trees > 0)
		add_trees(work, scores);
	return true;
}
