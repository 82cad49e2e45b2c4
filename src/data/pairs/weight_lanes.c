/*
 * Counting weighted rows that fill many slots, with the slots in vector lanes.
 *
 * A row is a vector with its weight at the slots that it fills, and a slot's line of the triangle
 * is the sum of the rows that fill that slot. The sums must be exact (see sparse_grid.c). So rows
 * are sorted into bands of similar weights, in which each weight is a whole number of one unit and
 * their sum fits in 64 bits.
 */
#include "data/pairs/pair_grid.h"

#include <float.h>

#include "data/pairs/overlap.h"

/* Longer bands are stored less often, but their tiles outgrow the CPU's cache. */
#define BAND_ROWS 512

/* The slots whose sums stay in registers. */
#define TILE_VECTORS 4
#define TILE_SLOTS (4 * TILE_VECTORS)

/* Adding a tile's sums to the triangle takes as long as summing this many rows. */
#define STORING_ROWS 24

/* The time to add one lane, in units of one increment. */
#define LANE_COST 0.08

/* Narrower vectors than AVX2's are slower than increments, so no other kernel uses lanes. */
#ifdef WIDE_KERNELS
#define LANE_TARGET __attribute__((target("avx2")))
#else
#define LANE_TARGET
#endif

typedef uint64 Lanes __attribute__((vector_size(4 * sizeof(uint64))));

typedef union Tile
{
	Lanes vectors[TILE_VECTORS];
	uint64 slots[TILE_SLOTS];
} Tile;

typedef struct WeightedRow
{
	double weight;
	int row;
} WeightedRow;

typedef struct Band
{
	int n_rows;
	int rows[BAND_ROWS];
	uint64 weights[BAND_ROWS]; /* in units */
	double unit;
	double coarse_unit;
	int fine_bits; /* of a sum, below the coarse unit */
} Band;

/* Places in a band, eight at a time. */
typedef uint16 Eight __attribute__((vector_size(8 * sizeof(uint16))));

/* The rows of a band that fill a slot. */
typedef struct Members
{
	int n;
	uint16 rows[BAND_ROWS];
} Members;

#define ST_SORT sort_by_weight
#define ST_ELEMENT_TYPE WeightedRow
#define ST_COMPARE(a, b) (((a)->weight > (b)->weight) - ((a)->weight < (b)->weight))
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

#define ST_SORT sort_by_row
#define ST_ELEMENT_TYPE WeightedRow
#define ST_COMPARE(a, b) ((a)->row - (b)->row)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* The time to count a band, in units of one increment. */
static double
band_cost(const PairGrid *grid, int n_rows, double filled)
{
	return (n_rows * filled + (double) STORING_ROWS * grid->n_slots + 1) *
		   (grid->n_slots / 2.0 + TILE_SLOTS) * LANE_COST;
}

bool
weight_lanes_pay(const PairGrid *grid, int n_rows, double filled)
{
	n_rows = Min(n_rows, BAND_ROWS);
	return kernel_in_use() >= KERNEL_AVX2 &&
		   band_cost(grid, n_rows, filled) < pair_grid_cost(grid, n_rows, filled, false);
}

/*
 * Takes as many of the rows, lightest first, as a band holds. No weight is zero. They are put back
 * in the batch's order, which is much quicker to read.
 */
static void
take_band(const PairGrid *grid, WeightedRow *sorted, int n, Band *band)
{
	int bands = (n + BAND_ROWS - 1) / BAND_ROWS;
	int wanted = (n + bands - 1) / bands;
	uint64 room = PG_UINT64_MAX;

	band->coarse_unit = grid->unit;
	band->fine_bits =
		Min(ilogb(grid->unit) - (ilogb(sorted->weight) - (DBL_MANT_DIG - 1)), PART_BITS);
	band->unit = ldexp(grid->unit, -band->fine_bits);
	for (band->n_rows = 0; band->n_rows < wanted; band->n_rows++)
	{
		double units = sorted[band->n_rows].weight / band->unit;

		if (units >= 0x1p64 || (uint64) units > room)
			break;
		room -= (uint64) units;
	}
	sort_by_row(sorted, band->n_rows);
	for (int r = 0; r < band->n_rows; r++)
	{
		band->rows[r] = sorted[r].row;
		band->weights[r] = (uint64) (sorted[r].weight / band->unit);
	}
}

/* For each byte, the places of its set bits. */
static const Eight *
places_of_bits(void)
{
	static Eight places[256];

	if (places[255][7] == 0)
		for (int byte = 0; byte < 256; byte++)
			for (int bit = 0, n = 0; bit < 8; bit++)
				if ((byte >> bit) & 1)
					places[byte][n++] = (uint16) bit;
	return places;
}

/* Takes eight rows at a time, which relies on the byte order of the processors that have AVX2. */
LANE_TARGET static void
find_code(const int *codes, int n_rows, int code, const Eight *places, Members *members)
{
	uint8 hits[BAND_ROWS + 8];
	Eight first = {0};
	int n = 0;

	for (int r = 0; r < n_rows; r++)
		hits[r] = codes[r] == code;
	memset(hits + n_rows, 0, 8);
	for (int r = 0; r < n_rows; r += 8, first += 8)
	{
		uint64 bytes;
		Eight found;

		/* The product gathers the lowest bit of each byte into its top byte. */
		memcpy(&bytes, hits + r, sizeof(bytes));
		found = first + places[(bytes * UINT64CONST(0x0102040810204080)) >> 56];
		memcpy(members->rows + n, &found, sizeof(found));
		n += __builtin_popcountll(bytes);
	}
	members->n = n;
}

static void
list_members(const PairGrid *grid, const Batch *batch, const Band *band, Members *members)
{
	const Eight *places = places_of_bits();
	int n_rows = band->n_rows;

	for (int v = 0; v < grid->n_vars; v++)
	{
		const Value *column = batch_column(batch, v);
		Slots slots = grid->slots[v];
		int codes[BAND_ROWS];

		if (slots.n == 0)
			continue;
		for (int r = 0; r < n_rows; r++)
			codes[r] = column[band->rows[r]].code;
		for (int code = UNKNOWN; code < slots.n; code++)
			if (slot_of(&slots, code) != NO_SLOT)
				find_code(codes, n_rows, code, places, &members[slot_of(&slots, code)]);
	}
}

/* The double of a number below 2^52. Unlike a cast, it has vector instructions in AVX2. */
static inline double
small_double(uint64 n)
{
	union
	{
		uint64 bits;
		double number;
	} sum = {.number = 0x1p52};

	sum.bits |= n;
	return sum.number - 0x1p52;
}

static pg_attribute_always_inline void
store_sums(const Band *band, const Tile *sums, int n, double *restrict cells)
{
	const int bits = band->fine_bits;
	const double coarse = band->coarse_unit;
	const double fine = band->unit;

	for (int j = 0; j < n; j++, cells += MAX_PARTS)
	{
		cells[0] += small_double(sums->slots[j] >> bits) * coarse;
		cells[1] += small_double(sums->slots[j] & ((UINT64CONST(1) << bits) - 1)) * fine;
	}
}

/* Adds to every line its cells of the slots from "first" on, of which "tiles" has one for each row.
 */
LANE_TARGET static void
sum_tiles(const Band *band, const Members *members, int n_slots, int first, const Tile *tiles,
		  double *cells)
{
	for (int slot = first; slot < n_slots; slot++)
	{
		const Members *own = &members[slot];
		double *line = cells + (line_start(slot) + first) * MAX_PARTS;
		int n = Min(slot + 1 - first, TILE_SLOTS);
		Lanes lanes[TILE_VECTORS] = {{0}};
		Tile sums;

		if (own->n == 0)
			continue;
		for (int j = 0; j < n * MAX_PARTS; j += 8)
			__builtin_prefetch(line + j, 1);
#pragma GCC unroll 4
		for (int i = 0; i < own->n; i++)
		{
#pragma GCC unroll 8
			for (int k = 0; k < TILE_VECTORS; k++)
				lanes[k] += tiles[own->rows[i]].vectors[k];
		}
#pragma GCC unroll 8
		for (int k = 0; k < TILE_VECTORS; k++)
			sums.vectors[k] = lanes[k];
		store_sums(band, &sums, n, line);
	}
}

static void
count_band(const Band *band, const Members *members, int n_slots, Tile *tiles, double *cells)
{
	for (int first = 0; first < n_slots; first += TILE_SLOTS)
	{
		CHECK_FOR_INTERRUPTS();
		memset(tiles, 0, band->n_rows * sizeof(Tile));
		for (int slot = first; slot < Min(first + TILE_SLOTS, n_slots); slot++)
			for (int i = 0; i < members[slot].n; i++)
			{
				int r = members[slot].rows[i];

				tiles[r].slots[slot - first] = band->weights[r];
			}
		sum_tiles(band, members, n_slots, first, tiles, cells);
	}
}

int
weight_lanes_count(const PairGrid *grid, const Batch *batch, int *rows, int n_rows,
				   const double *parts, double filled, Triangle *triangle)
{
	WeightedRow *sorted = new_array(WeightedRow, n_rows);
	Members *members = new_array(Members, grid->n_slots);
	char *space = palloc(BAND_ROWS * sizeof(Tile) + PG_CACHE_LINE_SIZE);
	int n = 0;
	int left = 0;
	Band band;

	for (int r = 0; r < n_rows; r++)
	{
		const double *weight = parts + (size_t) rows[r] * MAX_PARTS;

		sorted[n] = (WeightedRow){weight[0] + weight[1], rows[r]};
		n += sorted[n].weight > 0;
	}
	sort_by_weight(sorted, n);
	for (int done = 0; done < n; done += band.n_rows)
	{
		take_band(grid, sorted + done, n - done, &band);
		if (!weight_lanes_pay(grid, band.n_rows, filled))
		{
			memcpy(rows + left, band.rows, band.n_rows * sizeof(int));
			left += band.n_rows;
			continue;
		}
		list_members(grid, batch, &band, members);
		count_band(&band, members, grid->n_slots, (Tile *) CACHELINEALIGN(space), triangle->cells);
		for (int r = 0; r < band.n_rows; r++)
			for (int part = 0; part < MAX_PARTS; part++)
				triangle->total[part] += parts[(size_t) band.rows[r] * MAX_PARTS + part];
	}
	pfree(space);
	pfree(members);
	pfree(sorted);
	return left;
}
