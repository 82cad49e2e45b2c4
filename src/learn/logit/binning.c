/*
 * Cutting numbers into fine bins. The bins only set the resolution: the prior of an input's effects
 * makes them smooth.
 */
#include "learn/logit/binning.h"

#include "math/special.h"

#define FEW_NUMBERS 128
#define NUMBERS_IN_BIN 16

typedef struct Point
{
	double x;
	double weight;
} Point;

#define ST_SORT sort_points
#define ST_ELEMENT_TYPE Point
#define ST_COMPARE(a, b) (((a)->x > (b)->x) - ((a)->x < (b)->x))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* The numbers of several variables in a row, since reading a page decodes all its columns. */
typedef struct Window
{
	int size;
	int first; /* variable */
	int end;
	Point *points; /* a column for each, with a place for each row */
	int *lengths;
} Window;

static Window
window_create(const Dataset *dataset)
{
	double fitting = rows_copy_budget() / ((double) dataset->n_rows * sizeof(Point));
	int size = (int) fmax(fmin(fitting, dataset->schema->n), 1);

	return (Window){size, 0, 0, new_array(Point, size * dataset->n_rows), new_array(int, size)};
}

static void
window_move(Window *window, Dataset *dataset, int first)
{
	const Batch *batch;

	window->first = first;
	window->end = Min(first + window->size, dataset->schema->n);
	memset(window->lengths, 0, window->size * sizeof(int));
	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		for (int v = first; v < window->end; v++)
		{
			const Value *column = batch_column(batch, v);
			Point *points = window->points + (v - first) * dataset->n_rows;

			if (!kind_is_number(dataset->schema->vars[v]->kind))
				continue;
			for (int r = 0; r < batch->n_rows; r++)
				if (!isnan(column[r].number))
					points[window->lengths[v - first]++] =
						(Point){column[r].number, batch->weights[r]};
		}
}

/* Sorts the points and merges equal ones. Returns how many are left. */
static int
distinct_numbers(Point *points, int n)
{
	int distinct = 0;

	sort_points(points, n);
	for (int i = 0; i < n; i++)
		if (distinct > 0 && points[i].x == points[distinct - 1].x)
			points[distinct - 1].weight += points[i].weight;
		else
			points[distinct++] = points[i];
	return distinct;
}

/*
 * Few numbers get a bin each. Otherwise bins hold equal weights, but a number that is common enough
 * to fill one, such as zero or a round figure, has it to itself and takes no share from the rest.
 */
static int
choose_cuts(const Point *points, int n, double *cuts)
{
	int bins = n <= FEW_NUMBERS ? n : Min(MAX_BINS - 1, Max(FEW_NUMBERS / 2, n / NUMBERS_IN_BIN));
	double total = 0;
	double light = 0;
	double held = 0;
	double full;
	int n_heavy = 0;
	int n_cuts = 0;

	for (int i = 0; i < n; i++)
		total += points[i].weight;
	for (int i = 0; i < n; i++)
		if (points[i].weight > 3 * total / bins)
			n_heavy++;
		else
			light += points[i].weight;
	full = bins == n ? 0 : Min(light / (bins - 2 * n_heavy), 3 * total / bins) * (1 - 1e-9);

	for (int i = 0; i + 1 < n && n_cuts < MAX_BINS - 2; i++)
	{
		double middle = points[i].x / 2 + points[i + 1].x / 2;

		held += points[i].weight;
		if (held < full && points[i + 1].weight < full)
			continue;
		cuts[n_cuts++] = middle > points[i].x ? middle : points[i + 1].x;
		held = 0;
	}
	return n_cuts;
}

static void
measure_input(Binning *binning, const Input *input, const Batch *batch)
{
	const Value *column = batch_column(batch, input->var);

	for (int r = 0; r < batch->n_rows; r++)
	{
		double weight = batch->weights[r];

		if (input->kind != INPUT_ITEMS)
		{
			int slot = input->first + input_place(input, column[r]);

			binning->weights[slot] += weight;
			if (input->kind == INPUT_BINS && !isnan(column[r].number))
				binning->means[slot] +=
					(column[r].number - binning->means[slot]) * (weight / binning->weights[slot]);
		}
		else if (column[r].bag == NULL)
			binning->weights[input->first + input_gap(input)] += weight;
		else
			for (int item = 0; item < column[r].bag->n; item++)
				binning->weights[input->first + column[r].bag->items[item].code] += weight;
	}
}

static Slots *
choose_slots(Dataset *dataset, int target)
{
	const Schema *schema = dataset->schema;
	Slots *slots = slots_create(schema, target);
	Window window = window_create(dataset);

	for (int v = 0; v < schema->n; v++)
	{
		VarKind kind = schema->vars[v]->kind;
		double cuts[MAX_BINS];
		Point *points;
		int n_cuts;

		if (v == target)
			continue;
		if (!kind_is_number(kind))
		{
			slots_add(slots, schema, v, kind_is_bag(kind) ? INPUT_ITEMS : INPUT_STATES, NULL, 0);
			continue;
		}
		if (v >= window.end)
			window_move(&window, dataset, v);
		points = window.points + (v - window.first) * dataset->n_rows;
		n_cuts =
			choose_cuts(points, distinct_numbers(points, window.lengths[v - window.first]), cuts);
		slots_add(slots, schema, v, INPUT_BINS, copy_array(double, cuts, n_cuts), n_cuts);
	}
	pfree(window.points);
	return slots;
}

Binning *
binning_create(Dataset *dataset, int target)
{
	Binning *binning = new_object(Binning);
	Slots *slots = binning->slots = choose_slots(dataset, target);
	const Batch *batch;

	binning->weights = new_array(double, slots->n);
	binning->means = new_array(double, slots->n);
	binning->usual = new_array(int, slots->n_inputs);
	binning->weights[0] = dataset->weight;
	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		for (int i = 0; i < slots->n_inputs; i++)
			measure_input(binning, &slots->inputs[i], batch);
	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Input *input = &slots->inputs[i];

		binning->usual[i] = input->kind == INPUT_ITEMS
								? -1
								: first_largest(binning->weights + input->first, input->size);
	}
	return binning;
}

SlotRows *
binning_rows(const Binning *binning, Dataset *dataset, int target)
{
	const Batch *batch;
	SlotRows *rows;
	int64 cells = 0;

	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		cells += batch_cells(binning->slots, binning->usual, batch);
	rows = slot_rows_create(binning->slots, binning->usual, (int) dataset->n_rows, cells);
	for (int page = 0; (batch = dataset_batch(dataset, page)) != NULL; page++)
		slot_rows_append(rows, batch, target);
	return rows;
}
