/*
 * The weight of the rows that share each two values, class by class.
 *
 * A value is a state of a variable, or its gap. Each value that is to be counted has a slot, and a
 * triangle has a cell for every two slots and for each slot alone. A new slot adds a line to the
 * triangle, so nothing moves.
 */
#ifndef BAYES_PAIR_GRID_H
#define BAYES_PAIR_GRID_H

#include "data/read/batch.h"

#define NO_SLOT (-1)

/* A cell's weight is the sum of at most this many numbers; see sparse_grid.c. */
#define MAX_PARTS 2

/* The bits of a double that each part of a weight may use, so that 2^16 of them add up exactly. */
#define PART_BITS (53 - 16)

typedef double Parts
	__attribute__((vector_size(MAX_PARTS * sizeof(double)), aligned(sizeof(double))));

/*
 * A late state's counts lie across the lines of a triangle. Passes over all pairs of variables keep
 * those in the CPU's cache by taking the earlier variables this many at a time.
 */
#define PAIR_TILE 128

typedef struct Slots
{
	int n; /* states; 0 if the variable takes no part */
	int64 capacity;
	int *of_value; /* the gap, then each state */
} Slots;

typedef struct Triangle
{
	int64 capacity;
	double *cells;
	double total[MAX_PARTS];
} Triangle;

typedef struct PairGrid
{
	MemoryContext context;
	int layers; /* triangles for each class: the weights, then the unweighted rows if they differ */
	int parts;	/* in each cell of the first layer */
	double unit; /* of the coarse parts, if there are two */
	int n_classes;
	int n_vars;
	int64 var_capacity;
	Slots *slots; /* for each variable */
	int n_slots;
	int64 triangle_capacity;
	Triangle *triangles;
} PairGrid;

/* The rows of a batch, class by class. */
typedef struct ClassRows
{
	const Batch *batch;
	int *starts; /* in "rows", for each class and one more */
	int rows[MAX_BATCH_ROWS];
} ClassRows;

static inline int
slot_of(const Slots *slots, int code)
{
	return slots->of_value[code - UNKNOWN];
}

static inline int64
line_start(int64 slot)
{
	return slot * (slot + 1) / 2;
}

static inline int64
cell_of(int one, int other)
{
	return line_start(Max(one, other)) + Min(one, other);
}

static inline int
layer_parts(const PairGrid *grid, int layer)
{
	return layer == 0 ? grid->parts : 1;
}

extern void pair_grid_resize(PairGrid *grid, int n_vars, int n_classes);
extern void pair_grid_add_states(PairGrid *grid, int var, int n_states, int uncounted);
extern void pair_grid_add_gap(PairGrid *grid, int var);
extern Triangle *pair_grid_triangle(PairGrid *grid, int class, int layer);
extern int pair_grid_columns(const PairGrid *grid);
extern bool all_ones(const double *weights, int n);

/* "filled" is about how many slots a row fills. Each weight has the parts of the layer's cells. */
extern double pair_grid_cost(const PairGrid *grid, int n_rows, double filled, bool unweighted);
extern void pair_grid_count(PairGrid *grid, const ClassRows *groups, int layer,
							const double *weights, double filled);

/*
 * weight_lanes.c, for weights in two parts. Counting leaves the rows for which lanes would not pay
 * at the start of "rows", and returns their number.
 */
extern bool weight_lanes_pay(const PairGrid *grid, int n_rows, double filled);
extern int weight_lanes_count(const PairGrid *grid, const Batch *batch, int *rows, int n_rows,
							  const double *parts, double filled, Triangle *triangle);

#endif
