/*
 * Counting all pairs.
 *
 * Each state of each categorical feature gets a slot when it first appears, and each class has a
 * triangle with a cell for every two slots. A new slot adds a row to the triangle, so nothing
 * moves. Pairs with a Gaussian are ordinary families.
 */
#include "data/pair_tally.h"

#include "data/overlap.h"
#include "math/moments.h"

/* In a packed column, any code other than those being looked for. */
#define SPARE_BYTE 127U

typedef struct Slots
{
	int n;
	int64 capacity;
	int *of_state;
} Slots;

typedef struct Triangle
{
	int64 capacity;
	double *cells;
} Triangle;

struct PairTally
{
	MemoryContext context;
	const Schema *schema;
	int target;
	int layers; /* triangles for each class: the weights, then the unweighted rows if they differ */

	int n_vars;
	int64 var_capacity;
	Slots *slots; /* for each variable */
	int n_slots;
	int64 triangle_capacity;
	Triangle *triangles;

	int64 n_families;
	int64 family_capacity;
	Family **families;
};

/* The rows of a batch, class by class. */
typedef struct ClassRows
{
	int *starts; /* in "rows", for each class and one more */
	int rows[MAX_BATCH_ROWS];
} ClassRows;

static inline int64
row_start(int64 slot)
{
	return slot * (slot - 1) / 2;
}

static int
n_classes(const PairTally *tally)
{
	return tally->target >= 0 ? tally->schema->vars[tally->target]->n_states : 1;
}

static bool
has_slots(const PairTally *tally, int var)
{
	return var != tally->target && tally->schema->vars[var]->kind == VAR_CATEGORICAL;
}

static double *
triangle_of(const PairTally *tally, int class, int layer)
{
	return tally->triangles[class * tally->layers + layer].cells;
}

PairTally *
pair_tally_create(const Schema *schema, int target, bool weighted)
{
	PairTally *tally = new_object(PairTally);

	tally->context = CurrentMemoryContext;
	tally->schema = schema;
	tally->target = target;
	tally->layers = weighted ? 2 : 1;
	return tally;
}

double
pair_tally_bytes_needed(const PairTally *tally)
{
	double slots = 0;
	double gaussians = 0;
	double cells;

	for (int v = 0; v < tally->schema->n; v++)
	{
		slots += has_slots(tally, v) ? tally->schema->vars[v]->n_states : 0;
		gaussians += tally->schema->vars[v]->kind == VAR_GAUSSIAN;
	}
	cells = tally->layers * slots * slots / 2 + gaussians * slots * moments_width(1) +
			gaussians * gaussians / 2 * moments_width(2);
	return n_classes(tally) * cells * sizeof(double) +
		   gaussians * (tally->schema->n - gaussians / 2) * 2 * sizeof(Family);
}

static void
add_families(PairTally *tally, int var)
{
	const Schema *schema = tally->schema;

	for (int other = 0; other < var && is_feature(schema, var, tally->target); other++)
	{
		int child = schema->vars[var]->kind == VAR_GAUSSIAN ? var : other;
		Family *family;

		if (!is_feature(schema, other, tally->target) || schema->vars[child]->kind != VAR_GAUSSIAN)
			continue;
		CHECK_FOR_INTERRUPTS();
		family = pair_shape(schema, tally->target, var + other - child, child);
		family_allocate(family, schema, tally->layers > 1);
		reserve_array(tally->context, Family *, tally->families, tally->family_capacity,
					  tally->n_families + 1);
		tally->families[tally->n_families++] = family;
	}
}

static void
grow_triangle(Triangle *triangle, int64 cells, MemoryContext context)
{
	double *old = triangle->cells;
	int64 capacity = old == NULL ? cells : cells + cells / 8;

	if (old != NULL && cells <= triangle->capacity)
		return;
	CHECK_FOR_INTERRUPTS();
	triangle->cells = new_array_in(context, double, capacity);
	if (old != NULL)
	{
		memcpy(triangle->cells, old, triangle->capacity * sizeof(double));
		pfree(old);
	}
	triangle->capacity = capacity;
}

/* Makes room for the variables and states that the schema has gained. */
void
pair_tally_grow(PairTally *tally)
{
	const Schema *schema = tally->schema;
	MemoryContext caller = MemoryContextSwitchTo(tally->context);
	int n_triangles = n_classes(tally) * tally->layers;

	reserve_array(tally->context, Slots, tally->slots, tally->var_capacity, schema->n);
	for (; tally->n_vars < schema->n; tally->n_vars++)
		add_families(tally, tally->n_vars);
	for (int64 i = 0; i < tally->n_families; i++)
		family_grow(tally->families[i], schema);

	for (int v = 0; v < schema->n; v++)
	{
		Slots *slots = &tally->slots[v];
		int n = has_slots(tally, v) ? schema->vars[v]->n_states : 0;

		reserve_array(tally->context, int, slots->of_state, slots->capacity, n);
		while (slots->n < n)
			slots->of_state[slots->n++] = tally->n_slots++;
	}
	reserve_array(tally->context, Triangle, tally->triangles, tally->triangle_capacity,
				  n_triangles);
	for (int i = 0; i < n_triangles; i++)
		grow_triangle(&tally->triangles[i], row_start(tally->n_slots), tally->context);
	MemoryContextSwitchTo(caller);
}

/* The slots of one row, in increasing order. They are nearly in order already. */
static int
row_slots(const PairTally *tally, const Batch *batch, int row, int *slots)
{
	int n = 0;

	for (int v = 0; v < tally->n_vars; v++)
	{
		int place = n;
		int slot;

		if (tally->slots[v].n == 0 || batch_column(batch, v)[row].code == UNKNOWN)
			continue;
		slot = tally->slots[v].of_state[batch_column(batch, v)[row].code];
		for (; place > 0 && slots[place - 1] > slot; place--)
			slots[place] = slots[place - 1];
		slots[place] = slot;
		n++;
	}
	return n;
}

static void
count_by_increments(const PairTally *tally, const Batch *batch, const int *rows, int n_rows,
					const double *weights, double *triangle)
{
	int *slots = new_array(int, tally->n_vars);

	for (int r = 0; r < n_rows; r++)
	{
		int n = row_slots(tally, batch, rows[r], slots);
		double weight = weights[rows[r]];

		CHECK_FOR_INTERRUPTS();
		for (int i = 1; i < n; i++)
		{
			double *line = triangle + row_start(slots[i]);

#pragma GCC unroll 4
			for (int j = 0; j < i; j++)
				line[slots[j]] += weight;
		}
	}
	pfree(slots);
}

/*
 * The bitmaps of up to SPARE_BYTE states of one variable, from "first" on. Codes are packed into
 * bytes and compared eight at a time. That shuffles the rows within a word, alike for every state.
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
		for (int w = 0; w < (n_rows + 63) / 64; w++)
		{
			uint64 differs = 0;

#pragma GCC unroll 8
			for (int i = 0; i < 8; i++)
				differs |= (((packed[8 * w + i] ^ (ones * s)) + ones * 0x7F) & (ones * 0x80)) >> i;
			bits[w * stride + slots->of_state[first + s]] = ~differs;
		}
}

static void
count_by_bitmaps(const PairTally *tally, const Batch *batch, const int *rows, int n_rows,
				 double *triangle)
{
	OverlapCounter count = overlap_counter();
	int words = (n_rows + 63) / 64;
	size_t stride = TYPEALIGN(OVERLAP_LANES, tally->n_slots);
	uint64 *bits = new_array(uint64, stride * words);

	for (int v = 0; v < tally->n_vars; v++)
		for (int first = 0; first < tally->slots[v].n; first += SPARE_BYTE)
			fill_bitmaps(batch_column(batch, v), rows, n_rows, &tally->slots[v], first, bits,
						 stride);
	for (int slot = 1; slot < tally->n_slots; slot++)
	{
		CHECK_FOR_INTERRUPTS();
		count(bits, stride, words, slot, triangle + row_start(slot));
	}
	pfree(bits);
}

static bool
bitmaps_are_cheaper(const PairTally *tally, int n_rows)
{
	int words = (n_rows + 63) / 64;
	double slots = tally->n_slots;
	double columns = 0;

	for (int v = 0; v < tally->n_vars; v++)
		columns += tally->slots[v].n > 0;
	return slots * slots * (words + 2) * overlap_cost() < columns * columns * n_rows;
}

static bool
all_ones(const double *weights, int n)
{
	bool ones = true;

	for (int r = 0; r < n; r++)
		ones &= weights[r] == 1;
	return ones;
}

/* Sorts the rows by class. */
static void
group_rows(const PairTally *tally, const Batch *batch, ClassRows *groups)
{
	const Value *classes = tally->target >= 0 ? batch_column(batch, tally->target) : NULL;
	int *next;

	groups->starts = new_array(int, n_classes(tally) + 2);
	next = groups->starts + 1;
	for (int r = 0; r < batch->n_rows; r++)
		next[1 + (classes != NULL ? classes[r].code : 0)]++;
	for (int c = 1; c < n_classes(tally); c++)
		next[c] += next[c - 1];
	for (int r = 0; r < batch->n_rows; r++)
		groups->rows[next[classes != NULL ? classes[r].code : 0]++] = r;
}

/* Every row must know its class. */
void
pair_tally_count(PairTally *tally, const Batch *batch)
{
	ClassRows groups;

	for (int64 i = 0; i < tally->n_families; i++)
		family_count(tally->families[i], batch);

	group_rows(tally, batch, &groups);
	for (int layer = 0; layer < tally->layers; layer++)
	{
		const double *weights = layer == 0 ? batch->weights : batch->repeats;
		bool unweighted = all_ones(weights, batch->n_rows);

		for (int c = 0; c < n_classes(tally); c++)
		{
			const int *rows = groups.rows + groups.starts[c];
			int n = groups.starts[c + 1] - groups.starts[c];

			if (n > 0 && unweighted && bitmaps_are_cheaper(tally, n))
				count_by_bitmaps(tally, batch, rows, n, triangle_of(tally, c, layer));
			else if (n > 0)
				count_by_increments(tally, batch, rows, n, weights, triangle_of(tally, c, layer));
		}
	}
	pfree(groups.starts);
}

/* Moves the counts of two variables, in one class, between a triangle and a finished table. */
static void
transfer_table(double *triangle, double *table, const Slots *a, const Slots *b, double scale,
			   bool finishing)
{
	for (int i = 0; i < a->n; i++)
		for (int j = 0; j < b->n; j++, table++)
		{
			int one = a->of_state[i];
			int other = b->of_state[j];
			double *cell = triangle + row_start(Max(one, other)) + Min(one, other);

			if (finishing)
				*table = *cell * scale;
			else
				*cell += *table * scale;
		}
}

/* "slots" and "classes" are indexed by the variables and states of the finished counts. */
static void
transfer(const PairTally *tally, const Pairs *pairs, const Slots *slots, const int *classes,
		 double scale, bool finishing)
{
	for (int b = 0; b < pairs->schema->n; b++)
		for (int a = 0; slots[b].n > 0 && a < b; a++)
			for (int c = 0; slots[a].n > 0 && c < pairs->n_classes; c++)
			{
				int64 offset = pairs_offset(pairs, a, b) + (int64) c * slots[a].n * slots[b].n;

				CHECK_FOR_INTERRUPTS();
				transfer_table(triangle_of(tally, classes[c], 0), pairs->counts + offset, &slots[a],
							   &slots[b], scale, finishing);
				if (pairs->base != NULL)
					transfer_table(triangle_of(tally, classes[c], 1), pairs->base + offset,
								   &slots[a], &slots[b], 1, finishing);
			}
}

/* The recoding leads from the finished counts to the tally, which must have grown to fit. */
void
pair_tally_absorb(PairTally *tally, const Pairs *pairs, const Recoding *recoding, double scale)
{
	Slots *slots = new_array(Slots, pairs->schema->n);
	int *sources = new_array(int, tally->n_vars);

	for (int v = 0; v < tally->n_vars; v++)
		sources[v] = schema_find(pairs->schema, tally->schema->vars[v]->name);
	for (int64 i = 0; i < tally->n_families; i++)
	{
		Family *family = tally->families[i];
		int parent = sources[family->parents[family->n_parents - 1]];

		if (parent >= 0 && sources[family->var] >= 0)
			family_add(family, pairs_family(pairs, parent, sources[family->var]), recoding, scale);
	}

	for (int v = 0; v < pairs->schema->n; v++)
	{
		if (!has_slots(tally, recoding->vars[v]))
			continue;
		slots[v].n = pairs->schema->vars[v]->n_states;
		slots[v].of_state = new_array(int, slots[v].n);
		for (int s = 0; s < slots[v].n; s++)
			slots[v].of_state[s] = tally->slots[recoding->vars[v]].of_state[recoding->states[v][s]];
	}
	transfer(tally, pairs, slots, pairs->target >= 0 ? recoding->states[pairs->target] : (int[]){0},
			 scale, false);
}

/* The recoding leads from the tally to the finished counts. */
Pairs *
pair_tally_finish(const PairTally *tally, const Recoding *recoding, double scale)
{
	Pairs *pairs =
		pairs_shape(recoding->to, tally->target >= 0 ? recoding->vars[tally->target] : -1);
	Slots *slots = new_array(Slots, tally->n_vars);
	int *classes = new_array(int, pairs->n_classes);

	pairs->counts = new_array(double, pairs->n_cells);
	pairs->base = tally->layers > 1 ? new_array(double, pairs->n_cells) : NULL;
	for (int64 i = 0; i < tally->n_families; i++)
		pairs_store(pairs, family_recoded(tally->families[i], recoding, scale));

	for (int v = 0; v < tally->n_vars; v++)
	{
		Slots *sorted = &slots[recoding->vars[v]];

		sorted->n = tally->slots[v].n;
		sorted->of_state = new_array(int, sorted->n);
		for (int s = 0; s < sorted->n; s++)
			sorted->of_state[recoding->states[v][s]] = tally->slots[v].of_state[s];
	}
	for (int c = 0; tally->target >= 0 && c < pairs->n_classes; c++)
		classes[recoding->states[tally->target][c]] = c;
	transfer(tally, pairs, slots, classes, scale, true);
	return pairs;
}
