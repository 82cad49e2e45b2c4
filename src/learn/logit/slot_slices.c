/*
 * Each worker has a copy of the rows, and is sent the effects for each pass.
 */
#include "learn/logit/slot_slices.h"

#include "base/slices.h"
#include "base/workers.h"
#include "math/vector.h"

/* Work is counted in filled slots. A row's probabilities take as long as this many. */
#define WORK_OF_ROW 20

/* A slice has at least this much work, and this much more for each slot whose sum it sends. */
#define LEAST_WORK 2e5
#define WORK_PER_SLOT 50

struct SlotSlices
{
	Work work;
	int n;
	const SlotRows *rows; /* all of them or, with pages, only their shape */
	SlotPages *pages;	  /* or NULL */

	/* The present pass. */
	double *folded;
	bool with_curvature;
	SlotSums *sums; /* only in the leader */
};

static int64
n_effects(const SlotSlices *slices)
{
	return (int64) slices->rows->slots->n * slices->rows->slots->width;
}

static void
add_slice(const SlotSlices *slices, Slice slice, SlotSums *sums)
{
	SlotRows part = *slices->rows;
	int first = slice_first(slice, part.n);

	if (slices->pages != NULL)
	{
		int n_pages = spool_length(slices->pages->spool);

		for (int p = slice_first(slice, n_pages); p < slice_end(slice, n_pages); p++)
			slot_rows_add_sums(slot_pages_read(slices->pages, p), slices->folded, sums);
		return;
	}
	part.n = slice_end(slice, part.n) - first;
	part.starts += first;
	part.classes += first;
	part.weights += first;
	if (part.offsets != NULL)
		part.offsets += (size_t) first * part.slots->width;
	slot_rows_add_sums(&part, slices->folded, sums);
}

static void
parcel_sums(Parcel *parcel, SlotSums *sums, int64 n)
{
	parcel_value(parcel, sums->log_likelihood);
	parcel_array(parcel, sums->gradient, n);
	parcel_array(parcel, sums->curvature, n);
}

static void
run_slice(Work *work, int job, Parcel *result)
{
	const SlotSlices *slices = (SlotSlices *) work;
	int64 n = n_effects(slices);
	SlotSums sums = {0, new_array(double, n), slices->with_curvature ? new_array(double, n) : NULL};

	add_slice(slices, (Slice){job, slices->n}, &sums);
	parcel_sums(result, &sums, n);
}

static bool
collect_slice(Work *work, int job, Parcel *result)
{
	const SlotSlices *slices = (SlotSlices *) work;
	int64 n = n_effects(slices);
	SlotSums part = {0};

	parcel_sums(result, &part, n);
	slices->sums->log_likelihood += part.log_likelihood;
	add_scaled(slices->sums->gradient, part.gradient, 1, n);
	if (slices->with_curvature)
		add_scaled(slices->sums->curvature, part.curvature, 1, n);
	memory_free(part.gradient);
	memory_free(part.curvature);
	return true;
}

static void
parcel_pass(Work *work, Parcel *request)
{
	SlotSlices *slices = (SlotSlices *) work;

	parcel_array(request, slices->folded, n_effects(slices));
	parcel_value(request, slices->with_curvature);
}

/* A worker's sums stay folded, so it needs nothing of the inputs. */
static void
parcel_slices(Work *work, Parcel *state)
{
	SlotSlices *slices = (SlotSlices *) work;
	SlotRows *rows = state->is_read ? new_object(SlotRows) : unconstify(SlotRows *, slices->rows);
	Slots slots = state->is_read ? (Slots){0} : *rows->slots;
	bool is_paged = slices->pages != NULL;

	parcel_value(state, slices->n);
	parcel_value(state, slots.n);
	parcel_value(state, slots.width);
	parcel_value(state, is_paged);
	if (state->is_read)
	{
		rows->slots = copy_array(Slots, &slots, 1);
		slices->rows = rows;
		slices->pages = is_paged ? copy_array(SlotPages, &(SlotPages){*rows}, 1) : NULL;
	}
	if (is_paged)
	{
		parcel_value(state, slices->pages->has_offsets);
		parcel_spool(state, &slices->pages->spool, rows_copy_budget());
		return;
	}
	parcel_value(state, rows->n);
	parcel_array(state, rows->starts, rows->n + 1);
	parcel_array(state, rows->filled, rows->starts[rows->n]);
	parcel_array(state, rows->classes, rows->n);
	parcel_array(state, rows->weights, rows->n);
	parcel_array(state, rows->offsets, (int64) rows->n * slots.width);
}

WORK_UNPACKER(bayes_unpack_slot_slices)
{
	SlotSlices *slices = new_object(SlotSlices);

	slices->work = (Work){.run = run_slice, .request = parcel_pass};
	parcel_slices(&slices->work, state);
	return &slices->work;
}

static SlotSlices *
slices_create(const SlotRows *rows, SlotPages *pages, double work, double bytes_of_rows)
{
	SlotSlices *slices = new_object(SlotSlices);

	*slices = (SlotSlices){
		{"bayes_unpack_slot_slices", parcel_slices, run_slice, collect_slice, parcel_pass},
		slice_count(work, LEAST_WORK + WORK_PER_SLOT * (double) rows->slots->n),
		rows,
		pages};
	slices->work.bytes = bytes_of_rows + 8.0 * sizeof(double) * (double) n_effects(slices);
	slices->work.rounds_ahead = LIKELY_PASSES;
	return slices;
}

SlotSlices *
slot_slices_of_rows(const SlotRows *rows)
{
	double cells = rows->starts[rows->n];

	return slices_create(rows, NULL, cells + WORK_OF_ROW * (double) rows->n,
						 sizeof(int32) * cells +
							 sizeof(double) * (2.0 + rows->slots->width) * rows->n);
}

/* A page is mostly its filled slots. */
SlotSlices *
slot_slices_of_pages(SlotPages *pages)
{
	double bytes = spool_bytes(pages->spool);

	return slices_create(&pages->page, pages, bytes / sizeof(int32),
						 fmin(bytes, rows_copy_budget()));
}

void
slot_slices_sum(SlotSlices *slices, const double *effects, SlotSums *sums)
{
	const SlotRows *shape = slices->rows;

	slices->folded = new_array(double, n_effects(slices));
	slices->with_curvature = sums->curvature != NULL;
	slices->sums = sums;
	effects_fold(shape, effects, slices->folded);
	if (slices->n == 1)
		add_slice(slices, WHOLE_PASS, sums);
	else
		work_run(&slices->work, slices->n);
	sums_unfold(shape, sums->gradient, shape->slots->width);
	if (sums->curvature != NULL)
		sums_unfold(shape, sums->curvature, shape->slots->width);
	pfree(slices->folded);
}

void
slot_slices_end(SlotSlices *slices)
{
	if (slices != NULL)
		work_end(&slices->work);
}
