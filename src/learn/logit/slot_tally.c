/*
 * Counting the rows in each slot.
 */
#include "learn/logit/slot_tally.h"

void
tally_add(SlotTally *tally, int slot, double rows, double low, double high)
{
	bool first = tally->bases[slot] == 0;

	tally->lows[slot] = first ? low : Min(tally->lows[slot], low);
	tally->highs[slot] = first ? high : Max(tally->highs[slot], high);
	tally->bases[slot] += rows;
}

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
		tally_add(tally, slot, rows, value.number, value.number);
	else
		tally->bases[slot] += rows;
}

SlotTally
tally_create(const Slots *slots)
{
	return (SlotTally){new_array(double, slots->n), new_array(double, slots->n),
					   new_array(double, slots->n)};
}

void
tally_batch(SlotTally *tally, const Slots *slots, const Batch *batch, const double *rows)
{
	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
	{
		const Value *column = batch_column(batch, input->var);

		CHECK_FOR_INTERRUPTS();
		for (int r = 0; r < batch->n_rows; r++)
			tally_value(tally, input, column[r], rows[r]);
	}
}

SlotTally
tally_slots(const Slots *slots, Dataset *dataset, Weighting weighting)
{
	SlotTally tally = tally_create(slots);
	const Batch *batch;

	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		tally_batch(&tally, slots, batch,
					weighting == WEIGHTING_FREQUENCY ? batch->weights : batch->repeats);
	return tally;
}
