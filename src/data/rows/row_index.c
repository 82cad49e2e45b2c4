/*
 * Counting many families from the same rows.
 *
 * A categorical column is kept as its commonest state and a list of the rows that differ. To add a
 * parent to a table that is already counted, only those rows move, out of the commonest state's
 * slice and into their own. Other families are counted from batches. Whatever does not fit its
 * share of bayes.max_memory is read from the dataset each time.
 */
#include "data/rows/row_index.h"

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

struct RowIndex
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

/*
 * Counts the rows in which each column is not in its commonest state, and lists them if there is an
 * array for them.
 */
static void
find_exceptions(RowIndex *index)
{
	const Batch *batch;
	int first = 0;

	for (int b = 0; (batch = dataset_batch(index->dataset, b)) != NULL; b++)
	{
		for (int v = 0; v < index->schema->n; v++)
		{
			SparseColumn *column = &index->columns[v];
			const Value *values = batch_column(batch, v);

			for (int r = 0; column->usual != UNKNOWN && r < batch->n_rows; r++)
			{
				if (column->exceptions != NULL)
					column->exceptions[column->n] = (Exception){first + r, values[r].code};
				column->n += values[r].code != column->usual;
			}
		}
		memcpy(index->weights + first, batch->weights, batch->n_rows * sizeof(double));
		first += batch->n_rows;
	}
}

static void
keep_sparse_columns(RowIndex *index)
{
	const Schema *schema = index->schema;
	double bytes = (double) index->dataset->n_rows * (sizeof(double) + sizeof(int));

	if (bytes > share_of_memory())
		return;
	index->weights = new_array(double, index->dataset->n_rows);
	index->columns = new_array(SparseColumn, schema->n);
	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];

		index->columns[v].usual = var->kind == VAR_CATEGORICAL && var->n_states > 0
									  ? first_largest(var->margin, var->n_states)
									  : UNKNOWN;
	}
	find_exceptions(index);
	for (int v = 0; v < schema->n; v++)
		bytes += (double) index->columns[v].n * sizeof(Exception);
	if (bytes > share_of_memory())
	{
		index->columns = NULL;
		return;
	}
	for (int v = 0; v < schema->n; v++)
	{
		index->columns[v].exceptions = new_array(Exception, index->columns[v].n + 1);
		index->columns[v].n = 0;
	}
	find_exceptions(index);
	index->places = new_array(int, index->dataset->n_rows);
}

static void
keep_batches(RowIndex *index)
{
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Value *row = unknown_row(index->schema);
	const Batch *batch;

	index->batches = new_array(Batch *, spool_length(index->dataset->pages) + 1);
	for (int b = 0; index->batches != NULL && (batch = dataset_batch(index->dataset, b)) != NULL;
		 b++)
	{
		index->batches[b] = batch_create(index->schema, batch->n_rows);
		for (int r = 0; r < batch->n_rows; r++)
		{
			batch_row(batch, r, row);
			batch_append(index->batches[b], index->schema, row, batch->weights[r],
						 batch->repeats[r]);
		}
		if ((double) MemoryContextMemAllocated(context, true) > share_of_memory())
			index->batches = NULL;
	}
	MemoryContextSwitchTo(caller);
	if (index->batches == NULL)
		MemoryContextDelete(context);
}

RowIndex *
row_index_create(Dataset *dataset)
{
	RowIndex *index = new_object(RowIndex);
	bool all_categorical = true;

	index->context = memory_context(CurrentMemoryContext);
	index->dataset = dataset;
	index->schema = dataset->schema;
	keep_sparse_columns(index);
	for (int v = 0; v < index->schema->n; v++)
		all_categorical &= index->schema->vars[v]->kind == VAR_CATEGORICAL;
	if (!all_categorical)
		keep_batches(index);
	return index;
}

static void
count_core(RowIndex *index, int var, const int *parents, int n_parents)
{
	MemoryContext caller = MemoryContextSwitchTo(index->context);
	int64 n_rows = index->dataset->n_rows;
	int *places = index->places;
	int usual_place = 0;
	int stride = 1;

	MemoryContextReset(index->context);
	index->core = family_create(index->schema, var, parents, n_parents, false);
	MemoryContextSwitchTo(caller);
	memset(places, 0, n_rows * sizeof(int));
	for (int p = n_parents; p >= 0; p--)
	{
		int member = p == n_parents ? var : parents[p];
		SparseColumn column = index->columns[member];

		for (int i = 0; i < column.n; i++)
			places[column.exceptions[i].row] += (column.exceptions[i].code - column.usual) * stride;
		usual_place += column.usual * stride;
		stride *= index->schema->vars[member]->n_states;
	}
	for (int64 r = 0; r < n_rows; r++)
		index->core->counts[places[r] += usual_place] += index->weights[r];
}

static void
count_sparsely(RowIndex *index, Family *family)
{
	SparseColumn column = index->columns[family->parents[0]];
	const Family *core = index->core;
	int n_others = family->n_parents - 1;
	int64 size = family_cells(family) / family->sizes[0];
	double *usual = family->counts + column.usual * size;

	if (core == NULL || core->var != family->var || core->n_parents != n_others ||
		memcmp(core->parents, family->parents + 1, n_others * sizeof(int)) != 0)
		count_core(index, family->var, family->parents + 1, n_others);
	for (int i = 0; i < column.n; i++)
	{
		Exception exception = column.exceptions[i];

		family->counts[exception.code * size + index->places[exception.row]] +=
			index->weights[exception.row];
	}
	for (int64 cell = 0; cell < size; cell++)
	{
		double left = index->core->counts[cell];

		for (int state = 0; state < family->sizes[0]; state++)
			left -= family->counts[state * size + cell];
		usual[cell] = Max(left, 0);
	}
}

Family *
row_index_family(RowIndex *index, int var, const int *parents, int n_parents)
{
	Family *family = family_create(index->schema, var, parents, n_parents, false);

	CHECK_FOR_INTERRUPTS();
	if (family->kind == VAR_CATEGORICAL && n_parents > 0 && index->columns != NULL)
	{
		count_sparsely(index, family);
		return family;
	}
	for (int b = 0;; b++)
	{
		const Batch *batch =
			index->batches != NULL ? index->batches[b] : dataset_batch(index->dataset, b);

		if (batch == NULL)
			return family;
		family_count(family, batch);
	}
}
