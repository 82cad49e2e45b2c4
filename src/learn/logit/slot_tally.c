/*
 * Counting the rows in each slot.
 */
#include "learn/logit/slot_tally.h"

static void
tally_value(SlotTally *tally, const Input *input, Value value, double rows)
{
	int slot;

	if (input->kind == INPUT_ITEMS)
	{
		for (int i = 0; value.bag != NULL && i < value.bag->n; i++)
			tally->bases[input->first + value.bag->items[i].code] += rows;
		tally->bases[input->first + input_gap(input)] += value.bag == NULL ? rows : 0;
		return;
	}
	slot = input->first + input_place(input, value);
	if (input->kind == INPUT_BINS && !isnan(value.number))
	{
		bool first = tally->bases[slot] == 0;

		tally->lows[slot] = first ? value.number : Min(tally->lows[slot], value.number);
		tally->highs[slot] = first ? value.number : Max(tally->highs[slot], value.number);
	}
	tally->bases[slot] += rows;
}

SlotTally
tally_slots(const Slots *slots, Dataset *dataset, Weighting weighting)
{
	SlotTally tally = {new_array(double, slots->n), new_array(double, slots->n),
					   new_array(double, slots->n)};
	const Batch *batch;

	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		{
			const Value *column = batch_column(batch, input->var);

			CHECK_FOR_INTERRUPTS();
			for (int r = 0; r < batch->n_rows; r++)
				tally_value(&tally, input, column[r],
							weighting == WEIGHTING_FREQUENCY ? batch->weights[r]
															 : batch->repeats[r]);
		}
	return tally;
}
