/*
 * The answering side of all_rows.c.
 */
#include "learn/classifier/part.h"

#include "learn/classifier/message.h"
#include "learn/classifier/thinning.h"

/* A request about slots starts with the place of each input that the pages leave out. */
static SlotPages *
pages_of(RowPart *part, StringInfo request)
{
	const Slots *slots;
	int *usual;

	if (part->logit == NULL)
		bad_value("this request needs a classifier");
	slots = part->logit->slots;
	usual = new_array(int, slots->n_inputs);
	for (int i = 0; i < slots->n_inputs; i++)
		usual[i] = slots->inputs[i].kind == INPUT_ITEMS
					   ? (int) message_number(request, -1, -1)
					   : (int) message_number(request, 0, slots->inputs[i].size - 1);
	if (part->pages == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(part->context);

		part->pages = slot_pages_build(&part->rows, part->target, part->logit,
									   copy_array(int, usual, slots->n_inputs));
		part->slices = slot_slices_of_pages(part->pages);
		MemoryContextSwitchTo(caller);
	}
	return part->pages;
}

static void
counts_answer(SlotPages *pages, StringInfo answer)
{
	const Slots *slots = pages->page.slots;
	const SlotTally *tally = &pages->tally;
	int64 n = (int64) slots->n * slots->n_classes;
	double *counts = new_array(double, n);
	const SlotRows *page;

	for (int p = 0; (page = slot_pages_read(pages, p)) != NULL; p++)
		slot_rows_add_counts(page, counts);
	sums_unfold(&pages->page, counts, slots->n_classes);
	message_put(answer, counts, n);
	for (int slot = 0; slot < slots->n; slot++)
		message_put(answer, (double[]){tally->bases[slot], tally->lows[slot], tally->highs[slot]},
					3);
}

static void
sums_answer(RowPart *part, StringInfo request, StringInfo answer)
{
	const Slots *slots = pages_of(part, request)->page.slots;
	int64 n = (int64) slots->n * slots->width;
	bool with_curvature = *message_bytes(request, 1) != 0;
	double *effects = new_array(double, n);
	SlotSums sums = {0, new_array(double, n), with_curvature ? new_array(double, n) : NULL};

	message_add(request, effects, 1, n);
	slot_slices_sum(part->slices, effects, &sums);
	pq_sendfloat8(answer, sums.log_likelihood);
	message_put(answer, sums.gradient, n);
	if (with_curvature)
		message_put(answer, sums.curvature, n);
}

void
part_answer(RowPart *part, StringInfo request, StringInfo answer)
{
	const Schema *schema = part->rows.recoding->to;

	switch (*message_bytes(request, 1))
	{
		case ASK_CENSUS:
			census_answer(thinning_read(schema, part->target, request), &part->rows, answer);
			break;
		case ASK_SAMPLE:
			sample_answer(thinning_read(schema, part->target, request), &part->rows, answer);
			break;
		case ASK_COUNTS:
			counts_answer(pages_of(part, request), answer);
			break;
		case ASK_SUMS:
			sums_answer(part, request, answer);
			break;
		default:
			bad_value("a shard does not know this request");
	}
}
