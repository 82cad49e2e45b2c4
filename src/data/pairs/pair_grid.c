/*
 * Counting the rows of a batch into triangles, by increments, by bitmaps or in lanes.
 */
#include "data/pairs/pair_grid.h"

#include "data/pairs/overlap.h"

/* When codes are packed into bytes, this stands for any code other than those being looked for. */
#define SPARE_BYTE 127U

/* Rows are turned into lists of slots this many at a time, since a batch is held by columns. */
#define LISTED_ROWS 64

void
pair_grid_resize(PairGrid *grid, int n_vars, int n_classes)
{
	reserve_array(grid->context, Slots, grid->slots, grid->var_capacity, n_vars);
	reserve_array(grid->context, Triangle, grid->triangles, grid->triangle_capacity,
				  (int64) n_classes * grid->layers);
	grid->n_vars = n_vars;
	grid->n_classes = n_classes;
}

/* Gives a slot to each new state but one, which may be UNKNOWN. */
void
pair_grid_add_states(PairGrid *grid, int var, int n_states, int uncounted)
{
	Slots *slots = &grid->slots[var];

	if (n_states == slots->n)
		return;
	reserve_array(grid->context, int, slots->of_value, slots->capacity, n_states + 1);
	if (slots->n == 0)
		slots->of_value[0] = NO_SLOT;
	for (; slots->n < n_states; slots->n++)
		slots->of_value[1 + slots->n] = slots->n == uncounted ? NO_SLOT : grid->n_slots++;
}

void
pair_grid_add_gap(PairGrid *grid, int var)
{
	if (grid->slots[var].of_value[0] == NO_SLOT)
		grid->slots[var].of_value[0] = grid->n_slots++;
}

/* The triangle of one class and layer. It grows here, when it is used, to hold any new slots. */
Triangle *
pair_grid_triangle(PairGrid *grid, int class, int layer)
{
	Triangle *triangle = &grid->triangles[class * grid->layers + layer];
	int64 size = line_start(grid->n_slots) * layer_parts(grid, layer);
	double *old = triangle->cells;
	int64 capacity = old == NULL ? size : size + size / 8;

	if (old != NULL && size <= triangle->capacity)
		return triangle;
	CHECK_FOR_INTERRUPTS();
	triangle->cells = new_array_in(grid->context, double, capacity);
	if (old != NULL)
	{
		memory_fill(triangle->cells, old, triangle->capacity * sizeof(double));
		pfree(old);
	}
	triangle->capacity = capacity;
	return triangle;
}

int
pair_grid_columns(const PairGrid *grid)
{
	int columns = 0;

	for (int v = 0; v < grid->n_vars; v++)
		columns += grid->slots[v].n > 0;
	return columns;
}

bool
all_ones(const double *weights, int n)
{
	bool ones = true;

	for (int r = 0; r < n; r++)
		ones &= weights[r] == 1;
	return ones;
}

/* Lists the slots that each row fills. Row r's list starts at r * n_vars and ends at ends[r]. */
static void
list_slots(const PairGrid *grid, const Batch *batch, const int *rows, int n_rows, int *lists,
		   int **ends)
{
	for (int r = 0; r < n_rows; r++)
		ends[r] = lists + (size_t) r * grid->n_vars;
	for (int v = 0; v < grid->n_vars; v++)
	{
		const Value *column = batch_column(batch, v);
		const Value *ahead = batch_column(batch, Min(v + 2, grid->n_vars - 1));
		Slots slots = grid->slots[v];

		if (slots.n == 0)
			continue;
#pragma GCC unroll 4
		for (int r = 0; r < n_rows; r++)
		{
			int slot = slot_of(&slots, column[rows[r]].code);
			int *end = ends[r];

			__builtin_prefetch(ahead + rows[r]);
			*end = slot;
			ends[r] = end + (slot != NO_SLOT);
		}
	}
}

/* Sorts a row's slots by insertion, since they are nearly in order already. */
static inline void
sort_slots(int *slots, int n)
{
	for (int i = 1; i < n; i++)
	{
		int slot = slots[i];
		int place = i;

		for (; place > 0 && slots[place - 1] > slot; place--)
			slots[place] = slots[place - 1];
		slots[place] = slot;
	}
}

static inline void
add_row(double *cells, const int *slots, int n, double weight)
{
	for (int i = 0; i < n; i++)
	{
		double *line = cells + line_start(slots[i]);

#pragma GCC unroll 4
		for (int j = 0; j <= i; j++)
			line[slots[j]] += weight;
	}
}

static inline void
add_row_in_parts(Parts *cells, const int *slots, int n, Parts weight)
{
	for (int i = 0; i < n; i++)
	{
		Parts *line = cells + line_start(slots[i]);

#pragma GCC unroll 4
		for (int j = 0; j <= i; j++)
			line[slots[j]] += weight;
	}
}

static void
count_by_increments(const PairGrid *grid, const Batch *batch, const int *rows, int n_rows,
					const double *weights, int parts, Triangle *triangle)
{
	int *lists = new_array(int, (int64) Min(n_rows, LISTED_ROWS) * grid->n_vars);
	int *ends[LISTED_ROWS];

	for (int r = 0; r < n_rows; r++)
	{
		int *slots = lists + (size_t) (r % LISTED_ROWS) * grid->n_vars;
		const double *weight = weights + (size_t) rows[r] * parts;
		int n;

		CHECK_FOR_INTERRUPTS();
		if (r % LISTED_ROWS == 0)
			list_slots(grid, batch, rows + r, Min(n_rows - r, LISTED_ROWS), lists, ends);
		n = (int) (ends[r % LISTED_ROWS] - slots);
		sort_slots(slots, n);
		if (parts == 1)
			add_row(triangle->cells, slots, n, *weight);
		else
			add_row_in_parts((Parts *) triangle->cells, slots, n, *(const Parts *) weight);
		for (int part = 0; part < parts; part++)
			triangle->total[part] += weight[part];
	}
	pfree(lists);
}

/*
 * The bitmaps of up to SPARE_BYTE values of one variable, from the code "first" on. Codes are
 * packed into bytes and compared eight at a time. That shuffles the rows within a word, alike for
 * every value.
 */
static void
fill_bitmaps(const Value *column, const int *rows, int n_rows, const Slots *slots, int first,
			 uint64 *bits, size_t stride)
{
	const uint64 ones = UINT64CONST(0x0101010101010101);
	uint64 packed[MAX_BATCH_ROWS / 8];
	uint8 *bytes = (uint8 *) packed;

	for (int r = 0; r < n_rows; r++)
		bytes[r] = (uint8) Min((unsigned) (column[rows[r]].code - first), SPARE_BYTE);
	memset(bytes + n_rows, SPARE_BYTE, TYPEALIGN(64, n_rows) - n_rows);
	for (int s = 0; s < Min(slots->n - first, (int) SPARE_BYTE); s++)
	{
		int slot = slot_of(slots, first + s);

		for (int w = 0; slot != NO_SLOT && w < (n_rows + 63) / 64; w++)
		{
			uint64 differs = 0;

#pragma GCC unroll 8
			for (int i = 0; i < 8; i++)
				differs |= (((packed[8 * w + i] ^ (ones * s)) + ones * 0x7F) & (ones * 0x80)) >> i;
			bits[w * stride + slot] = ~differs;
		}
	}
}

static void
count_by_bitmaps(const PairGrid *grid, const Batch *batch, const int *rows, int n_rows,
				 Triangle *triangle)
{
	OverlapCounter count = overlap_counter();
	int words = (n_rows + 63) / 64;
	size_t stride = TYPEALIGN(OVERLAP_LANES, grid->n_slots);
	uint64 *bits = new_array(uint64, stride * words);

	for (int v = 0; v < grid->n_vars; v++)
	{
		const Slots *slots = &grid->slots[v];

		for (int first = UNKNOWN; slots->n > 0 && first < slots->n; first += (int) SPARE_BYTE)
			fill_bitmaps(batch_column(batch, v), rows, n_rows, slots, first, bits, stride);
	}
	for (int slot = 0; slot < grid->n_slots; slot++)
	{
		CHECK_FOR_INTERRUPTS();
		count(bits, stride, words, slot, triangle->cells + line_start(slot));
	}
	triangle->total[0] += n_rows;
	pfree(bits);
}

static double
increments_cost(int n_rows, double filled)
{
	return n_rows * filled * filled / 2;
}

static double
bitmaps_cost(const PairGrid *grid, int n_rows)
{
	int words = (n_rows + 63) / 64;

	return (double) (line_start(grid->n_slots) + 1) * (words + 2) * overlap_cost();
}

/* The time to count rows of one class, in units of one increment. */
double
pair_grid_cost(const PairGrid *grid, int n_rows, double filled, bool unweighted)
{
	return fmin(increments_cost(n_rows, filled),
				unweighted ? bitmaps_cost(grid, n_rows) : INFINITY);
}

void
pair_grid_count(PairGrid *grid, const ClassRows *groups, int layer, const double *weights,
				double filled)
{
	const Batch *batch = groups->batch;
	int parts = layer_parts(grid, layer);
	bool unweighted = parts == 1 && all_ones(weights, batch->n_rows);

	for (int c = 0; c < grid->n_classes; c++)
	{
		const int *rows = groups->rows + groups->starts[c];
		int n = groups->starts[c + 1] - groups->starts[c];

		if (n > 0 && unweighted && bitmaps_cost(grid, n) < increments_cost(n, filled))
			count_by_bitmaps(grid, batch, rows, n, pair_grid_triangle(grid, c, layer));
		else if (n > 0 && parts == MAX_PARTS && weight_lanes_pay(grid, n, filled))
		{
			Triangle *triangle = pair_grid_triangle(grid, c, layer);
			int *left = copy_array(int, rows, n);

			n = weight_lanes_count(grid, batch, left, n, weights, filled, triangle);
			count_by_increments(grid, batch, left, n, weights, parts, triangle);
		}
		else if (n > 0)
			count_by_increments(grid, batch, rows, n, weights, parts,
								pair_grid_triangle(grid, c, layer));
	}
}
