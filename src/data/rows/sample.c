/*
 * Counting many families from the same rows.
 *
 * A categorical column is kept as its commonest state and a list of the rows that differ. To add a
 * parent to a table that is already counted, only those rows move, out of the commonest state's
 * slice and into their own. Other families are counted from batches. Whatever does not fit its
 * share of bayes.max_memory is read from the dataset each time.
 */
#include "data/rows/sample.h"

#include "math/special.h"

typedef struct Exception
{
	int32 row;
	int32 code;
} Exception;

typedef struct SparseColumn
{
	int usual;
	int n;
	Exception *exceptions;
} SparseColumn;

struct Sample
{
	MemoryContext context;
	Dataset *dataset;
	const Schema *schema;
	Batch **batches;	   /* ending with NULL; or NULL */
	SparseColumn *columns; /* or NULL */
	double *weights;
	Family *core; /* the last family counted, less its first parent */
	int *places;  /* of each row in it */
};

static double
share_of_memory(void)
{
	return fmin(memory_limit() / 8, INT_MAX);
}

/* Counts each column's exceptions, and lists them if there is an array for them. */
static void
find_exceptions(Sample *sample)
{
	const Batch *batch;
	int first = 0;

	for (int b = 0; (batch = dataset_batch(sample->dataset, b)) != NULL; b++)
	{
		for (int v = 0; v < sample->schema->n; v++)
		{
			SparseColumn *column = &sample->columns[v];
			const Value *values = batch_column(batch, v);

			for (int r = 0; column->usual != UNKNOWN && r < batch->n_rows; r++)
			{
				if (column->exceptions != NULL)
					column->exceptions[column->n] = (Exception){first + r, values[r].code};
				column->n += values[r].code != column->usual;
			}
		}
		memcpy(sample->weights + first, batch->weights, batch->n_rows * sizeof(double));
		first += batch->n_rows;
	}
}

static void
keep_sparse_columns(Sample *sample)
{
	const Schema *schema = sample->schema;
	double bytes = (double) sample->dataset->n_rows * (sizeof(double) + sizeof(int));

	if (bytes > share_of_memory())
		return;
	sample->weights = new_array(double, sample->dataset->n_rows);
	sample->columns = new_array(SparseColumn, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		sample->columns[v].usual = var->kind == VAR_CATEGORICAL && var->n_states > 0
									   ? first_largest(var->margin, var->n_states)
									   : UNKNOWN;
	}
	find_exceptions(sample);
	for (int v = 0; v < schema->n; v++)
		bytes += (double) sample->columns[v].n * sizeof(Exception);
	if (bytes > share_of_memory())
	{
		sample->columns = NULL;
		return;
	}
	for (int v = 0; v < schema->n; v++)
	{
		sample->columns[v].exceptions = new_array(Exception, sample->columns[v].n + 1);
		sample->columns[v].n = 0;
	}
	find_exceptions(sample);
	sample->places = new_array(int, sample->dataset->n_rows);
}

static void
keep_batches(Sample *sample)
{
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Value *row = unknown_row(sample->schema);
	const Batch *batch;

	sample->batches = new_array(Batch *, spool_length(sample->dataset->pages) + 1);
	for (int b = 0; sample->batches != NULL && (batch = dataset_batch(sample->dataset, b)) != NULL;
		 b++)
	{
		sample->batches[b] = batch_create(sample->schema, batch->n_rows);
		for (int r = 0; r < batch->n_rows; r++)
		{
			batch_row(batch, r, row);
			batch_append(sample->batches[b], sample->schema, row, batch->weights[r],
						 batch->repeats[r]);
		}
		if ((double) MemoryContextMemAllocated(context, true) > share_of_memory())
			sample->batches = NULL;
	}
	MemoryContextSwitchTo(caller);
	if (sample->batches == NULL)
		MemoryContextDelete(context);
}

Sample *
sample_create(Dataset *dataset)
{
	Sample *sample = new_object(Sample);
	bool all_categorical = true;

	sample->context = memory_context(CurrentMemoryContext);
	sample->dataset = dataset;
	sample->schema = dataset->schema;
	keep_sparse_columns(sample);
	for (int v = 0; v < sample->schema->n; v++)
		all_categorical &= sample->schema->vars[v]->kind == VAR_CATEGORICAL;
	if (!all_categorical)
		keep_batches(sample);
	return sample;
}

static void
count_core(Sample *sample, int var, const int *parents, int n_parents)
{
	MemoryContext caller = MemoryContextSwitchTo(sample->context);
	int64 n_rows = sample->dataset->n_rows;
	int *places = sample->places;
	int usual_place = 0;
	int stride = 1;

	MemoryContextReset(sample->context);
	sample->core = family_create(sample->schema, var, parents, n_parents, false);
	MemoryContextSwitchTo(caller);
	memset(places, 0, n_rows * sizeof(int));
	for (int p = n_parents; p >= 0; p--)
	{
		int member = p == n_parents ? var : parents[p];
		SparseColumn column = sample->columns[member];

		for (int i = 0; i < column.n; i++)
			places[column.exceptions[i].row] += (column.exceptions[i].code - column.usual) * stride;
		usual_place += column.usual * stride;
		stride *= sample->schema->vars[member]->n_states;
	}
	for (int64 r = 0; r < n_rows; r++)
		sample->core->counts[places[r] += usual_place] += sample->weights[r];
}

static void
count_sparsely(Sample *sample, Family *family)
{
	SparseColumn column = sample->columns[family->parents[0]];
	const Family *core = sample->core;
	int n_others = family->n_parents - 1;
	int64 size = family_cells(family) / family->sizes[0];
	double *usual = family->counts + column.usual * size;

	if (core == NULL || core->var != family->var || core->n_parents != n_others ||
		memcmp(core->parents, family->parents + 1, n_others * sizeof(int)) != 0)
		count_core(sample, family->var, family->parents + 1, n_others);
	for (int i = 0; i < column.n; i++)
	{
		Exception exception = column.exceptions[i];

		family->counts[exception.code * size + sample->places[exception.row]] +=
			sample->weights[exception.row];
	}
	for (int64 cell = 0; cell < size; cell++)
	{
		double left = sample->core->counts[cell];

		for (int state = 0; state < family->sizes[0]; state++)
			left -= family->counts[state * size + cell];
		usual[cell] = Max(left, 0);
	}
}

Family *
sample_family(Sample *sample, int var, const int *parents, int n_parents)
{
	Family *family = family_create(sample->schema, var, parents, n_parents, false);

	CHECK_FOR_INTERRUPTS();
	if (family->kind == VAR_CATEGORICAL && n_parents > 0 && sample->columns != NULL)
	{
		count_sparsely(sample, family);
		return family;
	}
	for (int b = 0;; b++)
	{
		const Batch *batch =
			sample->batches != NULL ? sample->batches[b] : dataset_batch(sample->dataset, b);

		if (batch == NULL)
			return family;
		family_count(family, batch);
	}
}
