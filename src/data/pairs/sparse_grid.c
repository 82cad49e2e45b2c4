/*
 * Most cells of a row hold their column's usual value, which may be a gap. A grid with no slots for
 * those values makes the work follow the number of unusual cells. Settling recovers the missing
 * counts from the margins, and adds everything to the full grid.
 *
 * That subtraction must be exact, or an empty cell would come out slightly above or below zero. So
 * a weight is split into a coarse and a fine part, each a whole number of its own unit, and small
 * enough that no sum of them is ever rounded. A weight that cannot be split so is a stray, and its
 * row is counted in full.
 */
#include "data/pairs/sparse_grid.h"

/* The most rows between two settlements. */
#define MAX_ROWS (1 << (53 - PART_BITS))

/* A weight may be up to 2 to this power times the typical one. */
#define HEADROOM_BITS 8
#define MIN_EXPONENT (-500)

/* The usual values are chosen from at least, and at most, this many rows. */
#define MIN_VOTERS 16
#define MAX_VOTERS 128

/* The time to settle one cell of the full grid, in units of one increment. */
#define SETTLING_COST 10

struct SparseGrid
{
	PairGrid *full;
	double rows_seen;

	/*
	 * What has been counted since the last settlement. The grid has no memory context if there is
	 * nothing to settle.
	 */
	PairGrid grid;
	int64 usual_capacity;
	int *usual; /* for each variable, a state or UNKNOWN */
	int rows;
	double wasted; /* time spent on strays */
};

/* How a batch differs from some usual values. */
typedef struct Departures
{
	double unusual; /* cells in the average row */
	bool *has_gaps; /* for each variable */
} Departures;

SparseGrid *
sparse_grid_create(PairGrid *full)
{
	SparseGrid *sparse = new_object(SparseGrid);

	sparse->full = full;
	return sparse;
}

/* A triangle of the sparse grid, and the triangle of the full grid that it is added to. */
typedef struct Settlement
{
	const double *from;
	int64 n_cells; /* it has not grown for slots that none of its rows fill */
	int parts;
	Parts total;
	double *into;
} Settlement;

/* A variable's slots in the sparse grid and in the full one. */
typedef struct Side
{
	const Slots *from;
	const Slots *into;
	int usual_slot; /* in the full grid */
} Side;

static inline Parts
held(const Settlement *settlement, int one, int other)
{
	int64 cell = cell_of(one, other);

	if (cell >= settlement->n_cells)
		return (Parts){0};
	return settlement->parts == 1 ? (Parts){settlement->from[cell]}
								  : ((const Parts *) settlement->from)[cell];
}

/* The parts are joined first, so it does not matter how a method of counting divided the sum. */
static inline void
credit(const Settlement *settlement, int one, int other, Parts weight)
{
	if (one != NO_SLOT && other != NO_SLOT)
		settlement->into[cell_of(one, other)] += weight[0] + weight[1];
}

static inline void
settle_table(const Settlement *settlement, Side a, Side b)
{
	Parts both_usual = settlement->total;

	for (int j = UNKNOWN; j < b.from->n; j++)
	{
		int other = slot_of(b.from, j);
		Parts rest;

		if (other == NO_SLOT)
			continue;
		rest = held(settlement, other, other);
		for (int i = UNKNOWN; i < a.from->n; i++)
			if (slot_of(a.from, i) != NO_SLOT)
				rest -= held(settlement, slot_of(a.from, i), other);
		credit(settlement, a.usual_slot, slot_of(b.into, j), rest);
		both_usual -= rest;
	}
	for (int i = UNKNOWN; i < a.from->n; i++)
	{
		int one = slot_of(a.from, i);
		Parts rest;

		if (one == NO_SLOT)
			continue;
		rest = held(settlement, one, one);
		both_usual -= rest;
		for (int j = UNKNOWN; j < b.from->n; j++)
			if (slot_of(b.from, j) != NO_SLOT)
			{
				Parts weight = held(settlement, one, slot_of(b.from, j));

				credit(settlement, slot_of(a.into, i), slot_of(b.into, j), weight);
				rest -= weight;
			}
		credit(settlement, slot_of(a.into, i), b.usual_slot, rest);
	}
	credit(settlement, a.usual_slot, b.usual_slot, both_usual);
}

static void
settle_triangle(SparseGrid *sparse, const Side *sides, int n_sides, int class, int layer)
{
	const Triangle *from = &sparse->grid.triangles[class * sparse->grid.layers + layer];
	int parts = layer_parts(&sparse->grid, layer);
	Settlement settlement = {
		from->cells, from->capacity / parts, parts, {from->total[0], from->total[1]}};

	if (from->cells == NULL)
		return;
	settlement.into = pair_grid_triangle(sparse->full, class, layer)->cells;
	for (int first = 0; first < n_sides; first += PAIR_TILE)
		for (int b = first; b < n_sides; b++)
		{
			CHECK_FOR_INTERRUPTS();
			for (int a = first; a < Min(b, first + PAIR_TILE); a++)
				settle_table(&settlement, sides[a], sides[b]);
		}
}

void
sparse_grid_settle(SparseGrid *sparse)
{
	PairGrid *grid = &sparse->grid;
	Side *sides;
	int n_sides = 0;

	if (grid->context == NULL)
		return;
	sides = new_array_in(grid->context, Side, grid->n_vars);
	for (int v = 0; v < grid->n_vars; v++)
	{
		const Slots *into = &sparse->full->slots[v];

		if (grid->slots[v].n > 0)
			sides[n_sides++] = (Side){&grid->slots[v], into, slot_of(into, sparse->usual[v])};
	}
	for (int c = 0; c < grid->n_classes; c++)
		for (int layer = 0; layer < grid->layers; layer++)
			settle_triangle(sparse, sides, n_sides, c, layer);
	MemoryContextDelete(grid->context);
	*sparse = (SparseGrid){sparse->full, sparse->rows_seen};
}

static double
settling_cost(const PairGrid *full)
{
	return SETTLING_COST * (double) full->n_classes * (double) line_start(full->n_slots);
}

/* Each variable's commonest value in the latest rows. */
static int *
usual_values(const PairGrid *full, const Batch *batch)
{
	int *usual = new_array(int, full->n_vars);

	for (int v = 0; v < full->n_vars; v++)
	{
		const Value *column = batch_column(batch, v);
		int *votes = new_array(int, 1 + full->slots[v].n) - UNKNOWN;
		int leader = UNKNOWN;

		for (int r = Max(batch->n_rows - MAX_VOTERS, 0); full->slots[v].n > 0 && r < batch->n_rows;
			 r++)
			if (++votes[column[r].code] > votes[leader])
				leader = column[r].code;
		pfree(votes + UNKNOWN);
		usual[v] = leader;
	}
	return usual;
}

static Departures
find_departures(const PairGrid *full, const Batch *batch, const int *usual)
{
	Departures departures = {0, new_array(bool, full->n_vars)};

	for (int v = 0; v < full->n_vars; v++)
	{
		const Value *column = batch_column(batch, v);
		int unusual = 0;
		int any = 0;

		if (full->slots[v].n == 0)
			continue;
		for (int r = 0; r < batch->n_rows; r++)
		{
			unusual += column[r].code != usual[v];
			any |= column[r].code;
		}
		departures.unusual += (double) unusual / batch->n_rows;
		departures.has_gaps[v] = any < 0;
	}
	return departures;
}

/* The unit that suits weights near the geometric mean of the batch's. */
static double
coarse_unit(const Batch *batch)
{
	int sum = 0;

	for (int r = 0; r < batch->n_rows; r++)
		sum += ilogb(fmax(batch->weights[r], ldexp(1, MIN_EXPONENT)));
	return ldexp(1, sum / batch->n_rows + HEADROOM_BITS - PART_BITS);
}

/*
 * Begins sparse counting with this batch, if that would save time. If the batch is full, as many
 * rows again as were seen are expected to follow. With weights the choice ignores the kernel, which
 * therefore cannot change how sums are rounded.
 */
static bool
start_if_faster(SparseGrid *sparse, const Batch *batch)
{
	PairGrid *full = sparse->full;
	int columns = pair_grid_columns(full);
	int rows = Max(batch->n_rows / full->n_classes, 1);
	double row_cost = pair_grid_cost(full, rows, columns, full->layers == 1) / rows;
	double ahead = batch_is_full(batch) ? fmin(sparse->rows_seen, MAX_ROWS) : batch->n_rows;
	int *usual;
	Departures departures;

	if (batch->n_rows < MIN_VOTERS || ahead * row_cost <= settling_cost(full))
		return false;
	usual = usual_values(full, batch);
	departures = find_departures(full, batch, usual);
	if (departures.unusual > 0.75 * columns)
		return false;
	sparse->grid =
		(PairGrid){memory_context(full->context), full->layers, full->layers > 1 ? MAX_PARTS : 1};
	reserve_array(sparse->grid.context, int, sparse->usual, sparse->usual_capacity, full->n_vars);
	memcpy(sparse->usual, usual, full->n_vars * sizeof(int));
	pair_grid_resize(&sparse->grid, full->n_vars, full->n_classes);
	sparse->grid.unit = coarse_unit(batch);
	return true;
}

/* Whether other usual values would save more on this batch alone than settling costs. */
static bool
usual_values_are_stale(const SparseGrid *sparse, const Batch *batch, double unusual)
{
	const PairGrid *full = sparse->full;
	double cost = pair_grid_cost(full, batch->n_rows, unusual, false);
	double fewest;

	if (batch->n_rows < MIN_VOTERS || cost <= settling_cost(full))
		return false;
	fewest = find_departures(full, batch, usual_values(full, batch)).unusual;
	return fewest < unusual / 2 &&
		   cost - pair_grid_cost(full, batch->n_rows, fewest, false) > settling_cost(full);
}

/*
 * Gives slots to the batch's values, and returns the number of unusual cells in its average row. A
 * variable that has just appeared was a gap in earlier rows, so that is its usual value.
 */
static double
add_slots(SparseGrid *sparse, const Batch *batch)
{
	const PairGrid *full = sparse->full;
	PairGrid *grid = &sparse->grid;
	Departures departures;

	reserve_array(grid->context, int, sparse->usual, sparse->usual_capacity, full->n_vars);
	for (int v = grid->n_vars; v < full->n_vars; v++)
		sparse->usual[v] = UNKNOWN;
	departures = find_departures(full, batch, sparse->usual);
	pair_grid_resize(grid, full->n_vars, full->n_classes);
	for (int v = 0; v < full->n_vars; v++)
	{
		pair_grid_add_states(grid, v, full->slots[v].n, sparse->usual[v]);
		if (departures.has_gaps[v] && sparse->usual[v] != UNKNOWN)
			pair_grid_add_gap(grid, v);
	}
	return departures.unusual;
}

static inline double
rounded_down(double x, double unit)
{
	return (double) (int64) (x / unit) * unit;
}

static bool
split_weight(double weight, double unit, double *parts)
{
	const double units = (double) (INT64CONST(1) << PART_BITS);
	double coarse = weight < unit * units ? rounded_down(weight, unit) : 0;
	double fine = weight - coarse;

	if (fine >= unit || rounded_down(fine, unit / units) != fine)
		return false;
	parts[0] = coarse;
	parts[1] = fine;
	return true;
}

static void
count_weights(SparseGrid *sparse, const ClassRows *groups, double unusual)
{
	PairGrid *full = sparse->full;
	const Batch *batch = groups->batch;
	double *parts = new_array(double, (int64) MAX_PARTS * batch->n_rows);
	ClassRows strays = {batch, new_array(int, full->n_classes + 1)};
	int columns = pair_grid_columns(full);
	int n = 0;

	for (int c = 0; c < full->n_classes; c++)
	{
		for (int i = groups->starts[c]; i < groups->starts[c + 1]; i++)
		{
			int r = groups->rows[i];

			if (!split_weight(batch->weights[r], sparse->grid.unit, parts + (size_t) MAX_PARTS * r))
				strays.rows[n++] = r;
		}
		strays.starts[c + 1] = n;
	}
	pair_grid_count(&sparse->grid, groups, 0, parts, unusual);
	pair_grid_count(full, &strays, 0, batch->weights, columns);
	sparse->wasted += pair_grid_cost(full, n, columns, false);
}

static double
bytes_needed(const PairGrid *grid)
{
	return (grid->parts + grid->layers - 1.0) * grid->n_classes *
		   (double) line_start(grid->n_slots) * sizeof(double);
}

bool
sparse_grid_count(SparseGrid *sparse, const ClassRows *groups, double spare)
{
	PairGrid *full = sparse->full;
	PairGrid *grid = &sparse->grid;
	const Batch *batch = groups->batch;
	double unusual = 0;

	sparse->rows_seen += batch->n_rows;
	if (sparse->rows + batch->n_rows > MAX_ROWS || sparse->wasted > settling_cost(full))
		sparse_grid_settle(sparse);
	if (grid->context != NULL)
	{
		unusual = add_slots(sparse, batch);
		if (usual_values_are_stale(sparse, batch, unusual))
			sparse_grid_settle(sparse);
	}
	if (grid->context == NULL)
	{
		if (!start_if_faster(sparse, batch))
			return false;
		unusual = add_slots(sparse, batch);
	}
	if (bytes_needed(grid) > spare)
	{
		sparse_grid_settle(sparse);
		return false;
	}

	sparse->rows += batch->n_rows;
	pair_grid_count(grid, groups, grid->layers - 1, batch->repeats, unusual);
	if (grid->layers > 1 && all_ones(batch->weights, batch->n_rows))
		pair_grid_count(full, groups, 0, batch->weights, pair_grid_columns(full));
	else if (grid->layers > 1)
		count_weights(sparse, groups, unusual);
	return true;
}
