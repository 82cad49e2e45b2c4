/*
 * Sorted distinct rows, in pages of columns.
 */
#include "data/rows/dataset.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "math/lanes.h"
#include "port/pg_bswap.h"
#include "utils/tuplesort.h"

/*
 * The sort compares the first eight bytes without fetching the record, and eight answers tell few
 * rows apart. So a record starts with the row's abbreviation.
 */
#define ROW_OFFSET (VARHDRSZ + (int) sizeof(uint64))

typedef struct Sorting
{
	const Schema *schema;
	Tuplesortstate *sort;
	StringInfoData record;
} Sorting;

/* The weights follow the row, so that equal rows meet and are summed in a fixed order. */
static void
sort_row(void *argument, Value *row, double weight, double repeats)
{
	Sorting *sorting = argument;
	double weights[] = {weight, repeats};
	uint64 key;

	sorting->record.len = ROW_OFFSET;
	row_pack(&sorting->record, sorting->schema, row);
	key = pg_hton64(row_abbreviate(sorting->schema, (Span){sorting->record.data + ROW_OFFSET,
														   sorting->record.len - ROW_OFFSET}));
	memcpy(sorting->record.data + VARHDRSZ, &key, sizeof(key));
	appendBinaryStringInfo(&sorting->record, (const char *) weights, sizeof(weights));
	SET_VARSIZE(sorting->record.data, sorting->record.len);
	tuplesort_putdatum(sorting->sort, PointerGetDatum(sorting->record.data), false);
}

/* The next record, to be freed by the caller; or NULL. */
static bytea *
next_sorted(Tuplesortstate *sort)
{
	Datum datum;
	bool is_null;

	CHECK_FOR_INTERRUPTS();
#if PG_VERSION_NUM >= 160000
	if (!tuplesort_getdatum(sort, true, true, &datum, &is_null, NULL))
#else
	if (!tuplesort_getdatum(sort, true, &datum, &is_null, NULL))
#endif
		return NULL;
	return (bytea *) DatumGetPointer(datum);
}

static bool
fits_a_byte(const Variable *var)
{
	return var->kind == VAR_CATEGORICAL && var->n_states <= PG_INT8_MAX;
}

static void
put(StringInfo page, const void *data, size_t size)
{
	appendBinaryStringInfo(page, data, (int) size);
}

static void
get(StringInfo page, void *data, size_t size)
{
	memcpy(data, page->data + page->cursor, size);
	page->cursor += (int) size;
}

/* A page's numbers take a byte each if all are small and whole. The lowest byte is unknown. */
static void
write_numbers(StringInfo page, const Value *column, int n)
{
	bool are_small = true;

	for (int r = 0; are_small && r < n; r++)
		are_small = isnan(column[r].number) || (fabs(column[r].number) <= PG_INT8_MAX &&
												column[r].number == (int) column[r].number);
	put(page, &are_small, sizeof(are_small));
	if (!are_small)
		put(page, column, n * sizeof(Value));
	for (int r = 0; are_small && r < n; r++)
		appendStringInfoCharMacro(
			page, (char) (isnan(column[r].number) ? PG_INT8_MIN : (int) column[r].number));
}

static void
read_numbers(StringInfo page, Value *column, int n)
{
	const int8 *bytes;
	bool are_small;

	get(page, &are_small, sizeof(are_small));
	if (!are_small)
	{
		get(page, column, n * sizeof(Value));
		return;
	}
	bytes = (const int8 *) page->data + page->cursor;
	for (int r = 0; r < n; r++)
		column[r].number = bytes[r] == PG_INT8_MIN ? NAN : (double) bytes[r];
	page->cursor += n;
}

static void
write_bytes(StringInfo page, const Value *column, int n)
{
	int8 bytes[DATASET_BATCH_ROWS];

	for (int r = 0; r < n; r++)
		bytes[r] = (int8) column[r].code;
	put(page, bytes, n);
}

static void
write_page(Dataset *dataset)
{
	Batch *batch = dataset->batch;
	int n = batch->n_rows;
	StringInfoData page;

	initStringInfo(&page);
	put(&page, &n, sizeof(n));
	put(&page, batch->weights, n * sizeof(double));
	put(&page, batch->repeats, n * sizeof(double));
	for (int v = 0; v < batch->n_vars; v++)
	{
		const Value *column = batch_column(batch, v);
		const Variable *var = dataset->schema->vars[v];

		if (fits_a_byte(var))
			write_bytes(&page, column, n);
		else if (kind_is_number(var->kind))
			write_numbers(&page, column, n);
		else if (!kind_is_bag(var->kind))
			put(&page, column, n * sizeof(Value));
		else
			for (int r = 0; r < n; r++)
			{
				int items = column[r].bag != NULL ? column[r].bag->n : UNKNOWN;

				put(&page, &items, sizeof(items));
				if (items > 0)
					put(&page, column[r].bag->items, items * sizeof(BagItem));
			}
	}
	spool_append(dataset->pages, &page);
	pfree(page.data);
	batch_clear(batch);
}

static void
read_bags(StringInfo page, Batch *batch, Value *column)
{
	for (int r = 0; r < batch->n_rows; r++)
	{
		Bag *bag = NULL;
		int items;

		get(page, &items, sizeof(items));
		if (items != UNKNOWN)
		{
			bag = batch_new_bag(batch, items);
			bag->n = items;
			get(page, bag->items, items * sizeof(BagItem));
		}
		column[r].bag = bag;
	}
}

/* Each code fills both halves of its value, since a loop that skips half would not be vectorised.
 */
FOUR_LANES static void
read_bytes(const int8 *restrict bytes, Value *restrict column, size_t n)
{
	int32 *halves = (int32 *) column;

	for (size_t r = 0; r < n; r++)
		halves[2 * r] = halves[2 * r + 1] = (int32) bytes[r];
}

const Batch *
dataset_batch(Dataset *dataset, int index)
{
	Batch *batch = dataset->batch;
	StringInfoData page;
	int n;

	CHECK_FOR_INTERRUPTS();
	if (index >= spool_length(dataset->pages))
		return NULL;
	if (index == dataset->loaded)
		return batch;

	page = spool_read(dataset->pages, index);
	batch_clear(batch);
	get(&page, &n, sizeof(n));
	batch->n_rows = n;
	get(&page, batch->weights, n * sizeof(double));
	get(&page, batch->repeats, n * sizeof(double));
	for (int v = 0; v < batch->n_vars; v++)
	{
		const Variable *var = dataset->schema->vars[v];

		if (fits_a_byte(var))
		{
			read_bytes((const int8 *) page.data + page.cursor, batch_column(batch, v), n);
			page.cursor += n;
		}
		else if (kind_is_number(var->kind))
			read_numbers(&page, batch_column(batch, v), n);
		else if (kind_is_bag(var->kind))
			read_bags(&page, batch, batch_column(batch, v));
		else
			get(&page, batch_column(batch, v), n * sizeof(Value));
	}
	dataset->loaded = index;
	return batch;
}

/* Adds up the weights of the records that hold the same row as "record"; returns the next. */
static bytea *
sum_equal_rows(Tuplesortstate *sort, bytea *record, StringInfo packed, double *totals)
{
	double weights[2];

	resetStringInfo(packed);
	put(packed, (char *) record + ROW_OFFSET, VARSIZE(record) - ROW_OFFSET - sizeof(weights));
	totals[0] = totals[1] = 0;
	do
	{
		memcpy(weights, (char *) record + ROW_OFFSET + packed->len, sizeof(weights));
		totals[0] += weights[0];
		totals[1] += weights[1];
		pfree(record);
		record = next_sorted(sort);
	} while (record != NULL && VARSIZE(record) == ROW_OFFSET + packed->len + sizeof(weights) &&
			 memcmp((char *) record + ROW_OFFSET, packed->data, packed->len) == 0);
	return record;
}

Dataset *
dataset_create(const Schema *schema, double budget)
{
	Dataset *dataset = new_object(Dataset);

	dataset->schema = schema;
	dataset->pages = spool_create(budget);
	dataset->batch = batch_create(schema, DATASET_BATCH_ROWS);
	dataset->loaded = -1;
	return dataset;
}

Dataset *
dataset_build(const Rows *rows, RowFilter filter, void *argument)
{
	return dataset_build_within(rows, filter, argument, rows_budget());
}

Dataset *
dataset_build_within(const Rows *rows, RowFilter filter, void *argument, double budget)
{
	const Schema *schema = rows->recoding->to;
	Dataset *dataset = dataset_create(schema, budget);
	Value *row = unknown_row(schema);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Sorting sorting = {schema};
	bytea *record;

	initStringInfo(&sorting.record);
	sorting.sort = tuplesort_begin_datum(BYTEAOID, ByteaLessOperator, InvalidOid, false,
										 (int) (budget / 1024), NULL, TUPLESORT_NONE);
	rows_visit(rows, sort_row, &sorting);
	tuplesort_performsort(sorting.sort);
	for (record = next_sorted(sorting.sort); record != NULL;)
	{
		MemoryContext caller;
		double totals[2];

		record = sum_equal_rows(sorting.sort, record, &sorting.record, totals);
		caller = MemoryContextSwitchTo(scratch);
		row_unpack(&sorting.record, schema, row);
		if (filter == NULL || filter(argument, row, totals[0], totals[1]))
		{
			batch_append(dataset->batch, schema, row, totals[0], totals[1]);
			dataset->n_rows++;
			dataset->weight += totals[0];
		}
		MemoryContextSwitchTo(caller);
		MemoryContextReset(scratch);
		if (batch_is_full(dataset->batch) || (record == NULL && dataset->batch->n_rows > 0))
			write_page(dataset);
	}
	tuplesort_end(sorting.sort);
	MemoryContextDelete(scratch);
	return dataset;
}
