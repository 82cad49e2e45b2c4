/*
 * Passes over rows of slots.
 */
#include "learn/logit/slot_rows.h"

#include "math/lanes.h"
#include "math/vector.h"

SlotRows *
slot_rows_create(const Slots *slots, const int *usual, int rows, int64 cells)
{
	SlotRows *created = new_object(SlotRows);

	*created = (SlotRows){slots, usual};
	created->starts = new_array(int32, rows + 1);
	created->filled = new_array(int32, cells + 1);
	created->classes = new_array(int32, rows);
	created->weights = new_array(double, rows);
	return created;
}

int64
batch_cells(const Slots *slots, const int *usual, const Batch *batch)
{
	int64 cells = 0;

	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];
		const Value *column = batch_column(batch, input->var);

		for (int r = 0; r < batch->n_rows; r++)
			if (input->kind == INPUT_ITEMS)
				cells += column[r].bag != NULL ? column[r].bag->n : 1;
			else
				cells += input_place(input, column[r]) != usual[i];
	}
	return cells;
}

void
slot_rows_append(SlotRows *rows, const Batch *batch, int target)
{
	const Slots *slots = rows->slots;
	int32 *next = rows->filled + rows->starts[rows->n];

	for (int r = 0; r < batch->n_rows; r++)
	{
		for (int i = 0; i < slots->n_inputs; i++)
		{
			const Input *input = &slots->inputs[i];
			Value value = batch_column(batch, input->var)[r];

			if (input->kind != INPUT_ITEMS)
			{
				int place = input_place(input, value);

				*next = input->first + place;
				if (rows->values != NULL)
					rows->values[next - rows->filled] = input_multiplier(input, value);
				next += place != rows->usual[i];
			}
			else if (value.bag == NULL)
				*next++ = input->first + input_gap(input);
			else
				for (int item = 0; item < value.bag->n; item++)
					*next++ = input->first + value.bag->items[item].code;
		}
		rows->classes[rows->n] = batch_column(batch, target)[r].code;
		rows->weights[rows->n] = batch->weights[r];
		rows->starts[++rows->n] = (int32) (next - rows->filled);
	}
}

void
effects_fold(const SlotRows *shape, const double *effects, double *folded)
{
	const Slots *slots = shape->slots;
	size_t width = slots->width;

	set_equal(folded, effects, slots->n * width);
	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];
		const double *usual = effects + (input->first + shape->usual[i]) * width;

		if (shape->usual[i] < 0)
			continue;
		add_scaled(folded, usual, 1, width);
		for (int slot = input->first; slot < input->first + input->size; slot++)
			add_scaled(folded + slot * width, usual, -1, width);
	}
}

void
sums_unfold(const SlotRows *shape, double *sums, int width)
{
	for (int i = 0; i < shape->slots->n_inputs; i++)
	{
		const Input *input = &shape->slots->inputs[i];
		double *own = sums + (size_t) input->first * width;
		double *usual = own + (ptrdiff_t) shape->usual[i] * width;

		if (shape->usual[i] < 0)
			continue;
		set_equal(usual, sums, width);
		for (int place = 0; place < input->size; place++)
			if (place != shape->usual[i])
				add_scaled(usual, own + (size_t) place * width, -1, width);
	}
}

static pg_attribute_always_inline void
gather(const SlotRows *rows, int r, const double *folded, double *restrict scores, size_t width)
{
	set_equal(scores, folded, width);
	if (rows->offsets != NULL)
		add_scaled(scores, rows->offsets + r * width, 1, width);
	if (rows->values != NULL)
		for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
			for (size_t k = 0; k < width; k++)
				scores[k] += rows->values[i] * folded[rows->filled[i] * width + k];
	else
		for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
			for (size_t k = 0; k < width; k++)
				scores[k] += folded[rows->filled[i] * width + k];
}

static pg_attribute_always_inline void
scatter(const SlotRows *rows, int r, const double *restrict values, double *restrict sums,
		size_t width)
{
	for (size_t k = 0; k < width; k++)
		sums[k] += values[k];
	for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
		for (size_t k = 0; k < width; k++)
			sums[rows->filled[i] * width + k] += values[k];
}

static pg_attribute_always_inline void
add_sums(const SlotRows *rows, const double *folded, SlotSums *sums, double *room, int width)
{
	double small[2 * SMALL_WIDTH];
	double *scores = width <= SMALL_WIDTH ? small : room;
	double *curvature = scores + width;

	for (int r = 0; r < rows->n; r++)
	{
		if (rows->weights[r] == 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		gather(rows, r, folded, scores, width);
		sums->log_likelihood +=
			row_derivatives(scores, width, rows->classes[r], rows->weights[r], curvature);
		scatter(rows, r, scores, sums->gradient, width);
		if (sums->curvature != NULL)
			scatter(rows, r, curvature, sums->curvature, width);
	}
}

FOUR_LANES void
slot_rows_add_sums(const SlotRows *rows, const double *folded, SlotSums *sums)
{
	double *room = new_array(double, 2 * rows->slots->width);

	WITH_CONSTANT_WIDTH(rows->slots->width, add_sums, rows, folded, sums, room);
	pfree(room);
}

void
slot_rows_scores(const SlotRows *rows, const double *folded, double *scores)
{
	size_t width = rows->slots->width;

	for (int r = 0; r < rows->n; r++)
	{
		CHECK_FOR_INTERRUPTS();
		WITH_CONSTANT_WIDTH(width, gather, rows, r, folded, scores + r * width);
	}
}

void
slot_rows_add_counts(const SlotRows *rows, double *counts)
{
	size_t n_classes = rows->slots->n_classes;

	for (int r = 0; r < rows->n; r++)
	{
		double *of_class = counts + rows->classes[r];

		CHECK_FOR_INTERRUPTS();
		of_class[0] += rows->weights[r];
		for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
			of_class[rows->filled[i] * n_classes] += rows->weights[r];
	}
}
