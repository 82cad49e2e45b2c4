/*
 * The direct path for scoring one variable with a model of tables. It applies when no known
 * variable has an unknown parent, other than the wanted one. Each state's log probability is then a
 * sum of one cell from the table of each known variable and from its own. That holds for naive
 * Bayes on any row, and for any model on a complete row.
 */
#include "infer/exact/engine.h"
#include "infer/exact/terms.h"

/* A table of naive Bayes or a TAN has at most this many variables besides the wanted one. */
#define FEW_VARS 2

/* The sums of this many states stay in registers. */
#define FEW_STATES 4

typedef struct Lookup
{
	const Factor *factor;
	const double *logs;
	int own; /* the table's variable; if that is unknown, the table is left out */
	int vars[FEW_VARS];
	int strides[FEW_VARS];
	int step; /* between the states of the wanted variable */
	bool is_wide;
} Lookup;

struct Direct
{
	int var; /* the wanted variable */
	bool any_wide;
	Lookup *lookups;
	const double **cells; /* in each table that this row uses, the first state's cell */
	int *steps;
};

static Lookup
lookup_create(const Engine *engine, const Factor *factor, int var)
{
	/*
	 * Unused entries of "vars" name the wanted variable, which reads as state 0 and adds nothing.
	 */
	Lookup lookup = {
		factor, factor->density.logs, engine->undirected ? var : factor->var, {var, var}};
	int n = 0;

	for (int i = 0; i < factor->n_scope; i++)
	{
		if (factor->scope[i] == var)
			lookup.step = factor->strides[i];
		else if (n == FEW_VARS)
			lookup.is_wide = true;
		else
		{
			lookup.vars[n] = factor->scope[i];
			lookup.strides[n++] = factor->strides[i];
		}
	}
	return lookup;
}

static const Direct *
direct_for(Engine *engine, int var)
{
	Direct *direct = engine->direct;

	if (direct == NULL)
	{
		direct = new_array_in(engine->context, Direct, 1);
		direct->lookups = new_array_in(engine->context, Lookup, engine->n_factors);
		direct->cells = new_array_in(engine->context, const double *, engine->n_factors);
		direct->steps = new_array_in(engine->context, int, engine->n_factors);
	}
	else if (direct->var == var)
		return direct;
	direct->var = var;
	direct->any_wide = false;
	for (int f = 0; f < engine->n_factors; f++)
	{
		direct->lookups[f] = lookup_create(engine, &engine->factors[f], var);
		direct->any_wide |= direct->lookups[f].is_wide;
	}
	return engine->direct = direct;
}

/* Negative if a variable is unknown. */
static inline int
cell_offset(const Lookup *lookup, const Value *row)
{
	const Factor *factor = lookup->factor;
	int first = row[lookup->vars[0]].code;
	int second = row[lookup->vars[1]].code;
	int signs = first | second;
	int offset = 0;

	if (likely(!lookup->is_wide))
		offset = first * lookup->strides[0] + second * lookup->strides[1];
	else
		for (int i = 0; i < factor->n_scope; i++)
		{
			signs |= row[factor->scope[i]].code;
			offset += row[factor->scope[i]].code * factor->strides[i];
		}
	return signs < 0 ? -1 : offset;
}

/*
 * Finds the row's cell in each table that it uses. Returns their number, or -1 if one has an
 * unknown parent. Gaps are unpredictable, so the loop does not branch on them.
 */
static int
find_cells(const Direct *direct, int n_factors, const Value *row)
{
	int gaps = 0;
	int n = 0;

	for (int f = 0; f < n_factors; f++)
	{
		const Lookup *lookup = &direct->lookups[f];
		int offset = cell_offset(lookup, row);
		int own = row[lookup->own].code;

		direct->cells[n] = lookup->logs + Max(offset, 0);
		direct->steps[n] = lookup->step;
		gaps |= offset & ~own;
		n += own >= 0;
	}
	return gaps < 0 ? -1 : n;
}

/* Two states at a time, since each addition waits for the one before. */
static void
sum_cells(const Direct *direct, int n, size_t n_states, double *sums)
{
	for (size_t s = 0; s < n_states; s += 2)
	{
		size_t next = Min(s + 1, n_states - 1);
		double one = 0;
		double other = 0;

		for (int i = 0; i < n; i++)
		{
			one += direct->cells[i][s * direct->steps[i]];
			other += direct->cells[i][next * direct->steps[i]];
		}
		sums[s] = one;
		sums[next] = other;
	}
}

/* Gives up at the first gap. "n_states" must be a constant, and no table may be wide. */
static pg_attribute_always_inline bool
sum_few_states(const Direct *direct, int n_factors, const Value *row, int n_states, double *into)
{
	double sums[FEW_STATES] = {0};

	for (const Lookup *lookup = direct->lookups; lookup < direct->lookups + n_factors; lookup++)
	{
		int first = row[lookup->vars[0]].code;
		int second = row[lookup->vars[1]].code;
		int offset = first * lookup->strides[0] + second * lookup->strides[1];

		if (unlikely((first | second) < 0))
			return false;
#pragma GCC unroll 4
		for (int s = 0; s < n_states; s++)
			sums[s] += (lookup->logs + offset)[(size_t) s * lookup->step];
	}
	for (int s = 0; s < n_states; s++)
		into[s] = sums[s];
	return true;
}

/*
 * Returns false if a table has an unknown parent. A complete row and few states need only one pass,
 * which adds the same cells in the same order.
 */
static bool
sum_row(const Direct *direct, int n_factors, const Value *row, int n_states, double *sums)
{
	int n;

	if (!direct->any_wide && ((n_states == 2 && sum_few_states(direct, n_factors, row, 2, sums)) ||
							  (n_states == 3 && sum_few_states(direct, n_factors, row, 3, sums)) ||
							  (n_states == 4 && sum_few_states(direct, n_factors, row, 4, sums))))
		return true;
	n = find_cells(direct, n_factors, row);
	if (n >= 0)
		sum_cells(direct, n, n_states, sums);
	return n >= 0;
}

/* Does the work of engine_slice, or returns false if the question is of another sort. */
bool
direct_slice(Engine *engine)
{
	const Question *question = engine->question;
	const Direct *direct;
	int var;
	bool summed;

	if (!engine->all_tables || engine->part >= 0 || question->n_wanted != 1 || question->want_all ||
		question->jointly || question->soft != NULL || question->forced != NULL)
		return false;
	var = question->wanted[0];
	if (question->row[var].code != UNKNOWN || engine->sizes[var] < 2)
		return false;

	direct = direct_for(engine, var);
	memcpy(engine->row, question->row, engine->n_vars * sizeof(Value));
	engine->row[var].code = 0;
	summed = sum_row(direct, engine->n_factors, engine->row, engine->sizes[var],
					 engine->evidence + engine->starts[var]);
	engine->row[var].code = UNKNOWN;
	if (!summed)
		return false;
	engine->known[var] = false;
	engine->free[engine->n_free++] = var;
	return true;
}
