/*
 * Packing rows, and keeping the distinct ones.
 */
#include "data/rows.h"

#include "base/spool.h"
#include "libpq/pqformat.h"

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
	double budget;
};

/* The store, the sort and the sorted rows can be in memory at once. */
double
rows_budget(void)
{
	return memory_limit() / 3;
}

/*
 * Seven bits a byte, low bits first, of the number plus one. No byte is zero, so a packed row is
 * also a string for a dictionary.
 */
static inline void
put_number(StringInfo bytes, uint64 number)
{
	for (number++; number >= 0x80; number >>= 7)
		appendStringInfoCharMacro(bytes, (char) (number | 0x80));
	appendStringInfoCharMacro(bytes, (char) number);
}

static inline uint64
get_number(StringInfo bytes)
{
	uint64 number = 0;

	for (int shift = 0; shift < 64 && bytes->cursor < bytes->len; shift += 7)
	{
		unsigned char byte = bytes->data[bytes->cursor++];

		number |= (uint64) (byte & 0x7F) << shift;
		if (byte < 0x80)
			return number - 1;
	}
	bad_value("a packed row is cut short");
}

static void
pack_steps(StringInfo bytes, const Bag *steps, VarKind kind)
{
	put_number(bytes, (uint64) steps->n + 1);
	for (const BagItem *step = steps->items; step < steps->items + steps->n; step++)
	{
		uint64 bits = step->code;

		CHECK_FOR_INTERRUPTS();
		if (kind == VAR_SERIES && step->code != UNKNOWN)
			memcpy(&bits, &step->amount, sizeof(bits));
		put_number(bytes, step->code == UNKNOWN ? 0 : bits + 1);
	}
}

/* 0 stands for unknown, in every kind of value. */
static void
pack_value(StringInfo bytes, Value value, VarKind kind)
{
	uint64 bits;

	if (kind == VAR_CATEGORICAL)
		put_number(bytes, value.code + 1);
	else if (!value_is_known(value, kind))
		put_number(bytes, 0);
	else if (kind_is_number(kind))
	{
		double number = value.number + 0.0; /* -0 is 0 */

		memcpy(&bits, &number, sizeof(bits));
		put_number(bytes, bits + 1);
	}
	else if (kind_has_steps(kind))
		pack_steps(bytes, value.bag, kind);
	else
	{
		put_number(bytes, (uint64) value.bag->n + 1);
		for (int i = 0; i < value.bag->n; i++)
		{
			put_number(bytes, value.bag->items[i].code);
			put_number(bytes, (uint64) value.bag->items[i].amount);
		}
	}
}

void
row_pack(StringInfo bytes, const Schema *schema, const Value *row)
{
	for (int v = 0; v < schema->n; v++)
		pack_value(bytes, row[v], schema->vars[v]->kind);
}

static uint64
below(uint64 number, int64 limit)
{
	if (number >= (uint64) limit)
		bad_value("a packed row is out of range");
	return number;
}

static BagItem
unpack_step(StringInfo bytes, const Variable *var)
{
	uint64 bits = get_number(bytes);
	BagItem step = {0, 1};

	CHECK_FOR_INTERRUPTS();
	if (bits-- == 0)
		return (BagItem){UNKNOWN, 0};
	if (var->kind == VAR_SERIES)
		memcpy(&step.amount, &bits, sizeof(bits));
	else
		step.code = (int32) below(bits, var->n_states);
	return step;
}

static Value
unpack_value(StringInfo bytes, const Variable *var)
{
	/* A row packed before a variable appeared ends early. */
	uint64 first = bytes->cursor < bytes->len ? get_number(bytes) : 0;
	Value value;
	Bag *bag;

	if (first-- == 0)
		return unknown_value(var->kind);
	if (var->kind == VAR_CATEGORICAL)
		return (Value){.code = (int32) below(first, var->n_states)};
	if (kind_is_number(var->kind))
	{
		memcpy(&value.number, &first, sizeof(first));
		return value;
	}
	bag = bag_create(CurrentMemoryContext, (int64) below(first, bytes->len));
	while (kind_has_steps(var->kind) && bag->n < (int) first)
		bag->items[bag->n++] = unpack_step(bytes, var);
	for (; bag->n < (int) first; bag->n++)
	{
		bag->items[bag->n].code = (int32) below(get_number(bytes), var->n_states);
		bag->items[bag->n].amount = (double) get_number(bytes);
	}
	return (Value){.bag = bag};
}

void
row_unpack(StringInfo bytes, const Schema *schema, Value *row)
{
	for (int v = 0; v < schema->n; v++)
		row[v] = unpack_value(bytes, schema->vars[v]);
}

void
record_write(StringInfo bytes, Span row, double weight, double repeats)
{
	pq_sendint32(bytes, row.length);
	pq_sendbytes(bytes, row.data, row.length);
	pq_sendfloat8(bytes, weight);
	pq_sendfloat8(bytes, repeats);
}

/* Returns the packed row, which stays in place. */
StringInfoData
record_read(StringInfo bytes, double *weight, double *repeats)
{
	StringInfoData row = {.len = (int) pq_getmsgint(bytes, 4)};

	row.data = unconstify(char *, pq_getmsgbytes(bytes, row.len));
	*weight = pq_getmsgfloat8(bytes);
	*repeats = pq_getmsgfloat8(bytes);
	return row;
}

RowStore *
row_store_create(const Schema *schema)
{
	return row_store_within(schema, rows_budget());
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
