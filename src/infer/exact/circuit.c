/*
 * Compiling a circuit by variable elimination, two arrays at a time, and running it.
 */
#include "infer/exact/circuit.h"

#include "port/pg_bitutils.h"

/* Past this many multiplications, the junction tree's own overhead no longer matters. */
#define MOST_STEPS 8192

/* No parameter exceeds one, so what underflows is negligible beside a sum this large. */
#define SAFE_SUM 1e-200

/* The first values of a circuit are parameters. */
typedef struct Load
{
	int table;
	int offset;
} Load;

/* Adds the product of two values to a third. */
typedef struct Step
{
	uint16 into;
	uint16 a;
	uint16 b;
} Step;

struct Circuit
{
	int n_loads;
	int n_steps;
	int n_values; /* the last is the sum */
	Step *steps;
	Load loads[FLEXIBLE_ARRAY_MEMBER];
};

/* A run of values with one for each state of a set of gaps. The lowest gap runs fastest. */
typedef struct Array
{
	uint64 gaps;
	int first;
	int size;
} Array;

typedef struct Compiler
{
	int sizes[CIRCUIT_GAPS];
	int uses[CIRCUIT_GAPS]; /* how many arrays hold each gap */
	int n_arrays;
	int n_values;
	int n_steps;
	Array arrays[CIRCUIT_VALUES / 2];
	Load loads[CIRCUIT_VALUES];
	Step steps[MOST_STEPS];
} Compiler;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the first argument is declared */
#define for_each_gap(gap, set)                                                                     \
	for (uint64 rest = (set), gap; rest != 0 && ((gap) = pg_rightmost_one_pos64(rest), true);      \
		 rest &= rest - 1)

static inline uint64
only(uint64 gap)
{
	return UINT64CONST(1) << gap;
}

static double
states_of(const Compiler *compiler, uint64 gaps)
{
	double states = 1;

	for_each_gap(gap, gaps) states *= compiler->sizes[gap];
	return states;
}

/* Keeps the arrays in order of size, largest first. Returns false if there is no room. */
static bool
add_array(Compiler *compiler, uint64 gaps)
{
	double size = states_of(compiler, gaps);
	int i = compiler->n_arrays;

	if (compiler->n_values + size > CIRCUIT_VALUES)
		return false;
	for (; i > 0 && compiler->arrays[i - 1].size < size; i--)
		compiler->arrays[i] = compiler->arrays[i - 1];
	compiler->arrays[i] = (Array){gaps, compiler->n_values, (int) size};
	compiler->n_arrays++;
	compiler->n_values += (int) size;
	for_each_gap(gap, gaps) compiler->uses[gap]++;
	return true;
}

/* Removes the smallest array that holds the gap. */
static Array
take_array(Compiler *compiler, int wanted)
{
	int i = --compiler->n_arrays;
	Array array;

	while (!(compiler->arrays[i].gaps & only(wanted)))
		i--;
	array = compiler->arrays[i];
	for (; i < compiler->n_arrays; i++)
		compiler->arrays[i] = compiler->arrays[i + 1];
	for_each_gap(gap, array.gaps) compiler->uses[gap]--;
	return array;
}

static bool
load_table(Compiler *compiler, const CircuitShape *shape, int table, const TableScope *scope)
{
	Load *loads = compiler->loads + compiler->n_values;
	int strides[CIRCUIT_GAPS];
	uint64 gaps = 0;
	int filled = 1;

	for (int i = 0; i < scope->n; i++)
		for (int gap = 0; gap < shape->n_gaps; gap++)
			if (shape->gaps[gap] == scope->vars[i])
			{
				gaps |= only(gap);
				strides[gap] = scope->strides[i];
			}
	if (!add_array(compiler, gaps))
		return false;
	loads[0] = (Load){table, 0};
	for_each_gap(gap, gaps)
	{
		int size = filled * compiler->sizes[gap];

		for (int i = filled; i < size; i++)
			loads[i] = (Load){table, loads[i - filled].offset + strides[gap]};
		filled = size;
	}
	return true;
}

static int
stride_in(const Compiler *compiler, uint64 gaps, uint64 gap)
{
	return gaps & only(gap) ? (int) states_of(compiler, gaps & (only(gap) - 1)) : 0;
}

/*
 * Replaces the two smallest arrays that hold a gap by their product, summed over the gaps that no
 * other array holds. Those run slowest, so that a step need not wait for the one before.
 */
static bool
multiply_arrays(Compiler *compiler, int wanted)
{
	Array a = take_array(compiler, wanted);
	Array b = take_array(compiler, wanted);
	uint64 all = a.gaps | b.gaps;
	uint64 kept = 0;
	Step *steps = compiler->steps + compiler->n_steps;
	int filled = 1;

	if (compiler->n_steps + states_of(compiler, all) > MOST_STEPS)
		return false;
	for_each_gap(gap, all) kept |= compiler->uses[gap] > 0 ? only(gap) : 0;
	steps[0] = (Step){compiler->n_values, a.first, b.first};
	for (int summed = 0; summed < 2; summed++)
		for_each_gap(gap, summed ? all & ~kept : kept)
		{
			int size = filled * compiler->sizes[gap];
			Step move = {summed ? 0 : filled, stride_in(compiler, a.gaps, gap),
						 stride_in(compiler, b.gaps, gap)};

			for (int i = filled; i < size; i++)
				steps[i] = (Step){steps[i - filled].into + move.into, steps[i - filled].a + move.a,
								  steps[i - filled].b + move.b};
			filled = size;
		}
	compiler->n_steps += filled;
	return add_array(compiler, kept);
}

/* The gap whose arrays have the smallest product. */
static int
cheapest_gap(const Compiler *compiler, int n_gaps)
{
	uint64 around[CIRCUIT_GAPS];
	double least = INFINITY;
	int best = 0;

	memset(around, 0, n_gaps * sizeof(uint64));
	for (int i = 0; i < compiler->n_arrays; i++)
		for_each_gap(gap, compiler->arrays[i].gaps) around[gap] |= compiler->arrays[i].gaps;
	for (int gap = 0; gap < n_gaps; gap++)
	{
		double states = around[gap] != 0 ? states_of(compiler, around[gap]) : INFINITY;

		if (states < least)
		{
			least = states;
			best = gap;
		}
	}
	return best;
}

static Circuit *
compile(Compiler *compiler, const CircuitShape *shape, const TableScope *scopes,
		MemoryContext context)
{
	Circuit *circuit;
	int n_loads;

	for (int t = 0; t < shape->n_tables; t++)
		if (!load_table(compiler, shape, t, &scopes[shape->tables[t]]))
			return NULL;
	n_loads = compiler->n_values;
	while (compiler->n_arrays > 1)
		for (int gap = cheapest_gap(compiler, shape->n_gaps); compiler->uses[gap] > 0;)
			if (!multiply_arrays(compiler, gap))
				return NULL;
	Assert(compiler->arrays[0].gaps == 0);

	circuit = MemoryContextAlloc(context, sizeof(Circuit) + n_loads * sizeof(Load) +
											  compiler->n_steps * sizeof(Step));
	*circuit = (Circuit){n_loads, compiler->n_steps, compiler->n_values,
						 (Step *) (circuit->loads + n_loads)};
	memcpy(circuit->loads, compiler->loads, n_loads * sizeof(Load));
	memcpy(circuit->steps, compiler->steps, compiler->n_steps * sizeof(Step));
	return circuit;
}

Circuit *
circuit_compile(const CircuitShape *shape, const TableScope *scopes, const int *sizes,
				MemoryContext context)
{
	Compiler *compiler;
	Circuit *circuit;

	CHECK_FOR_INTERRUPTS();
	if (shape->n_gaps > CIRCUIT_GAPS)
		return NULL;
	compiler = palloc(sizeof(Compiler));
	memset(compiler, 0, offsetof(Compiler, arrays));
	for (int gap = 0; gap < shape->n_gaps; gap++)
		compiler->sizes[gap] = sizes[shape->gaps[gap]];
	circuit = compile(compiler, shape, scopes, context);
	pfree(compiler);
	return circuit;
}

double
circuit_expect(const Circuit *circuit, const int *cells, double weight, const double *params,
			   double *counts, double *work)
{
	const Load *loads = circuit->loads;
	const Step *steps = circuit->steps;
	int n_loads = circuit->n_loads;
	int n = circuit->n_values;
	double *values = work;
	double *slopes = work + n; /* of the weighted log of the sum, in each value */

	memset(values + n_loads, 0, (2 * (size_t) n - n_loads) * sizeof(double));
	for (int i = 0; i < n_loads; i++)
		values[i] = params[cells[loads[i].table] + loads[i].offset];
	for (const Step *step = steps; step < steps + circuit->n_steps; step++)
		values[step->into] += values[step->a] * values[step->b];
	if (!(values[n - 1] > SAFE_SUM))
		return 0;

	slopes[n - 1] = weight / values[n - 1];
	for (int i = circuit->n_steps - 1; i >= 0; i--)
	{
		Step step = steps[i];
		double slope = slopes[step.into];

		slopes[step.a] += slope * values[step.b];
		slopes[step.b] += slope * values[step.a];
	}
	for (int i = 0; i < n_loads; i++)
		counts[cells[loads[i].table] + loads[i].offset] += slopes[i] * values[i];
	return values[n - 1];
}

int64
circuit_bytes(const Circuit *circuit)
{
	return (const char *) (circuit->steps + circuit->n_steps) - (const char *) circuit;
}

void
parcel_circuit(Parcel *parcel, const Circuit **circuit)
{
	int64 bytes = !parcel->is_read && *circuit != NULL ? circuit_bytes(*circuit) : 0;
	Circuit *own;

	parcel_value(parcel, bytes);
	*circuit = own = parcel_items(parcel, *circuit, bytes, 1);
	if (own != NULL)
		own->steps = (Step *) (own->loads + own->n_loads);
}
