/*
 * A row's terms, which are the effects of its slots and the values of its leaves, are listed first
 * and then added in registers. Their order never changes, so a row's scores do not depend on how
 * many rows came before it.
 */
#include "infer/logit/whole_row.h"

#include "infer/logit/leaf_masks.h"
#include "math/lanes.h"
#include "math/vector.h"

/* Making the masks takes about as long as walking the trees for this many rows. */
#define ROWS_BEFORE_MASKS 200

struct WholeRow
{
	const Logit *logit;
	const Schema *schema;
	MemoryContext context;
	int *refused; /* for each input, the place of its gap if training saw none; or -1 */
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
					   new_array(int, slots->n_inputs),
					   new_array(uint8, slots->n_inputs),
					   new_array(const double *, Max(slots->n_inputs, logit->forest->n_trees))};
	for (int i = 0; i < slots->n_inputs; i++)
		work->refused[i] =
			logit_has_gaps(logit, &slots->inputs[i]) ? -1 : input_gap(&slots->inputs[i]);
	return work;
}

/* Adds to the scores from "first" on, and returns how many: "count", which must be a constant. */
static pg_attribute_always_inline int
add_to_some(double *scores, const double *const *terms, int n, int first, int count)
{
	double sums[LANES];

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
		if (width - k >= LANES)
			k += add_to_some(scores, terms, n, k, LANES);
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

/* Lists the terms of the states and bins from input "first" on, and returns the next input. */
static int
list_effects(WholeRow *work, const Value *row, int first, bool *refused)
{
	const Slots *slots = work->logit->slots;
	const Input *inputs = slots->inputs;
	const double *effects = work->logit->effects;
	const double **terms = work->terms;
	const int *gaps = work->refused;
	uint8 *places = work->places;
	size_t width = slots->width;
	int end = slots->n_inputs;
	bool any = false;
	int i;

	for (i = first; i < end; i++)
	{
		const Input *input = &inputs[i];
		int place;

		/* An unknown's code is negative, so this takes it to the gap without a branch. */
		if (likely(input->kind == INPUT_STATES))
			place = (int) Min((uint32) row[input->var].code, (uint32) input_gap(input));
		else if (input->kind == INPUT_BINS)
			place = input_place(input, row[input->var]);
		else
			break;
		any |= place == gaps[i];
		terms[i] = effects + (input->first + place) * width;
		places[i] = (uint8) place;
	}
	*refused |= any;
	return i;
}

/* Returns whether the row has a gap that training never saw. */
static bool
add_inputs(WholeRow *work, const Value *row, double *scores)
{
	const Slots *slots = work->logit->slots;
	bool refused = false;

	for (int first = 0;;)
	{
		int end = list_effects(work, row, first, &refused);
		const Input *other = &slots->inputs[end];

		add_terms(scores, slots->width, work->terms + first, end - first);
		if (end == slots->n_inputs)
			return refused;
		refused |= work->refused[end] >= 0 &&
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
		find_leaves(work->masks, work->places, work->terms);
		add_terms(scores, forest->width, work->terms, forest->n_trees);
		return;
	}
	forest_add_scores(forest, work->places, scores);
	if (++work->n_walked == ROWS_BEFORE_MASKS)
	{
		MemoryContext caller = MemoryContextSwitchTo(work->context);

		work->masks = leaf_masks_create(work->logit);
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
