/*
 * Keeping the distinct rows.
 */
#include "data/rows/rows.h"

#include "base/spool.h"

#define SPILL_PAGE_BYTES (256 * 1024)

typedef struct RowWeights
{
	double weight;
	double repeats;
} RowWeights;

struct RowStore
{
	const Schema *schema;
	MemoryContext context; /* of the two below; emptied by a spill */
	Dictionary packed;
	int64 capacity;
	RowWeights *weights;
	Spool *spilled;
	double spilled_bytes; /* that those rows took in the dictionary */
	double budget;
};

/* A third of the limit, since the store, the sort and the sorted rows can be in memory at once. */
double
rows_budget(void)
{
	return memory_limit() / 3;
}

/* Several copies are alive at once, beside the aggregate's rows and those of EM. */
double
rows_copy_budget(void)
{
	return fmax(rows_budget() / 8, 64 * 1024);
}

RowStore *
row_store_within(const Schema *schema, double budget)
{
	RowStore *store = new_object(RowStore);

	store->schema = schema;
	store->budget = budget;
	store->context = memory_context(CurrentMemoryContext);
	store->spilled = spool_create(0);
	dictionary_init(&store->packed, store->context);
	return store;
}

RowStore *
row_store_create(const Schema *schema)
{
	return row_store_within(schema, rows_budget());
}

Rows *
rows_create_copy(const Schema *schema)
{
	Rows *rows = new_object(Rows);

	rows->store = row_store_within(schema, rows_copy_budget());
	/* Into itself, which renumbers nothing. */
	rows->recoding = recoding_into(schema, unconstify(Schema *, schema));
	rows->scale = 1;
	return rows;
}

static void
spill(RowStore *store)
{
	StringInfoData page;

	initStringInfo(&page);
	for (int i = 0; i < store->packed.n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		record_write(&page, span_of(store->packed.words[i]), store->weights[i].weight,
					 store->weights[i].repeats);
		if (page.len >= SPILL_PAGE_BYTES || i + 1 == store->packed.n)
		{
			spool_append(store->spilled, &page);
			resetStringInfo(&page);
		}
	}
	pfree(page.data);
	store->spilled_bytes += store->packed.bytes;
	MemoryContextReset(store->context);
	dictionary_init(&store->packed, store->context);
	store->weights = NULL;
	store->capacity = 0;
}

void
row_store_add(RowStore *store, const Value *row, double weight, double repeats)
{
	StringInfoData bytes;
	int index;

	initStringInfo(&bytes);
	row_pack(&bytes, store->schema, row);
	index = dictionary_find(&store->packed, (Span){bytes.data, bytes.len});
	if (index < 0)
	{
		/* Allocations are rounded up to a power of two, and the weights take room too. */
		if (2 * store->packed.bytes > store->budget)
			spill(store);
		index = dictionary_add(&store->packed, (Span){bytes.data, bytes.len});
		reserve_array(store->context, RowWeights, store->weights, store->capacity, index + 1);
	}
	store->weights[index].weight += weight;
	store->weights[index].repeats += repeats;
	pfree(bytes.data);
}

void
row_store_add_batch(RowStore *store, const Batch *batch)
{
	Value *row = new_array(Value, batch->n_vars);

	for (int r = 0; r < batch->n_rows; r++)
	{
		batch_row(batch, r, row);
		row_store_add(store, row, batch->weights[r], batch->repeats[r]);
	}
	pfree(row);
}

double
rows_bytes(const Rows *rows)
{
	return 2 * (rows->store->packed.bytes + rows->store->spilled_bytes);
}

typedef struct Visit
{
	const Rows *rows;
	RowVisitor visitor;
	void *argument;
	Value *stored;
	Value *recoded;
	MemoryContext scratch;
} Visit;

static void
visit_row(const Visit *visit, StringInfoData packed, RowWeights weights)
{
	MemoryContext caller = MemoryContextSwitchTo(visit->scratch);

	CHECK_FOR_INTERRUPTS();
	row_unpack(&packed, visit->rows->store->schema, visit->stored);
	if (visit->rows->recoding != NULL)
		recode_row(visit->rows->recoding, visit->stored, visit->recoded);
	visit->visitor(visit->argument, visit->rows->recoding != NULL ? visit->recoded : visit->stored,
				   weights.weight * visit->rows->scale, weights.repeats);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(visit->scratch);
}

void
rows_visit(const Rows *rows, RowVisitor visitor, void *argument)
{
	const RowStore *store = rows->store;
	Visit visit = {
		rows,
		visitor,
		argument,
		unknown_row(store->schema),
		rows->recoding != NULL ? unknown_row(rows->recoding->to) : NULL,
		AllocSetContextCreate(CurrentMemoryContext, "bayes row", ALLOCSET_DEFAULT_SIZES)};

	for (int p = 0; p < spool_length(store->spilled); p++)
	{
		StringInfoData page = spool_read(store->spilled, p);

		while (page.cursor < page.len)
		{
			RowWeights weights;
			StringInfoData packed = record_read(&page, &weights.weight, &weights.repeats);

			visit_row(&visit, packed, weights);
		}
	}
	for (int i = 0; i < store->packed.n; i++)
	{
		Span packed = span_of(store->packed.words[i]);

		visit_row(&visit,
				  (StringInfoData){.data = unconstify(char *, packed.data), .len = packed.length},
				  store->weights[i]);
	}
	MemoryContextDelete(visit.scratch);
}
