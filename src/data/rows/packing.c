/*
 * Packing a coded row into few bytes.
 */
#include "data/rows/packing.h"

#include "libpq/pqformat.h"
#include "port/pg_bitutils.h"

/* How a number starts. Whole ones count on from PACKED_WHOLE, in the order 0, -1, 1, -2, 2. */
#define PACKED_DOUBLE 1 /* its bits follow */
#define PACKED_WHOLE 2

/* A state's code, or UNKNOWN, takes one byte if the code plus this is below 0x80. */
#define CODE_TO_BYTE 2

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

/* The whole numbers of a survey's scales, up to 62, take one byte each. */
static void
pack_number(StringInfo bytes, double number)
{
	int64 whole = fabs(number) <= PG_INT32_MAX ? (int64) number : 0;
	uint64 bits;

	if ((double) whole == number)
	{
		put_number(bytes, PACKED_WHOLE + (whole < 0 ? -2 * whole - 1 : 2 * whole));
		return;
	}
	memcpy(&bits, &number, sizeof(bits));
	put_number(bytes, PACKED_DOUBLE);
	put_number(bytes, bits + 1);
}

static double
unpack_number(StringInfo bytes, uint64 first)
{
	uint64 bits;
	double number;

	if (first >= PACKED_WHOLE)
	{
		int64 half = (int64) ((first - PACKED_WHOLE) / 2);

		return (double) ((first - PACKED_WHOLE) % 2 == 0 ? half : -half - 1);
	}
	bits = get_number(bytes) - 1;
	memcpy(&number, &bits, sizeof(bits));
	return number;
}

/* Packs one value. In every kind, a first number of 0 stands for unknown. */
static void
pack_value(StringInfo bytes, Value value, VarKind kind)
{
	if (kind == VAR_CATEGORICAL)
		put_number(bytes, value.code + 1);
	else if (!value_is_known(value, kind))
		put_number(bytes, 0);
	else if (kind_is_number(kind))
		pack_number(bytes, value.number);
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

/* Packs the values from "v" on while they are states of one byte. Returns the first that is not. */
static inline int
pack_small_codes(StringInfo bytes, const Schema *schema, const Value *row, int v)
{
	int n = schema->n;
	Variable *const *vars = schema->vars;
	char *next;

	if (bytes->maxlen - bytes->len <= n - v)
		enlargeStringInfo(bytes, n - v);
	next = bytes->data + bytes->len;
	for (; v < n && vars[v]->kind == VAR_CATEGORICAL && row[v].code < 0x80 - CODE_TO_BYTE; v++)
		*next++ = (char) (row[v].code + CODE_TO_BYTE);
	*next = '\0';
	bytes->len = (int) (next - bytes->data);
	return v;
}

void
row_pack(StringInfo bytes, const Schema *schema, const Value *row)
{
	for (int v = 0; (v = pack_small_codes(bytes, schema, row, v)) < schema->n; v++)
		pack_value(bytes, row[v], schema->vars[v]->kind);
}

/* Each of the leading states takes only the bits that it needs. Any later byte takes eight. */
uint64
row_abbreviate(const Schema *schema, Span packed)
{
	uint64 key = 0;
	int used = 0;
	bool is_small = true;

	for (int i = 0; i < packed.length && used < 64; i++)
	{
		int bits = 8;

		is_small = is_small && schema->vars[i]->kind == VAR_CATEGORICAL &&
				   schema->vars[i]->n_states <= 0x80 - CODE_TO_BYTE;
		if (is_small)
			bits = pg_leftmost_one_pos32(schema->vars[i]->n_states | 1) + 1;
		key |= (uint64) ((uint8) packed.data[i] - 1) << (64 - bits) >> used;
		used += bits;
	}
	return key;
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
	Bag *bag;

	if (first-- == 0)
		return unknown_value(var->kind);
	if (var->kind == VAR_CATEGORICAL)
		return (Value){.code = (int32) below(first, var->n_states)};
	if (kind_is_number(var->kind))
		return (Value){.number = unpack_number(bytes, first + 1)};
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

/* The reverse of pack_small_codes. It leaves a byte that is out of range to unpack_value. */
static inline int
unpack_small_codes(StringInfo bytes, const Schema *schema, Value *row, int v)
{
	int end = Min(schema->n, v + bytes->len - bytes->cursor);
	Variable *const *vars = schema->vars;
	const int8 *next = (const int8 *) bytes->data + bytes->cursor;

	for (; v < end && vars[v]->kind == VAR_CATEGORICAL && *next > 0 &&
		   *next - CODE_TO_BYTE < vars[v]->n_states;
		 v++)
		row[v] = (Value){.code = *next++ - CODE_TO_BYTE};
	bytes->cursor = (int) ((const char *) next - bytes->data);
	return v;
}

void
row_unpack(StringInfo bytes, const Schema *schema, Value *row)
{
	for (int v = 0; (v = unpack_small_codes(bytes, schema, row, v)) < schema->n; v++)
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

/* Returns the packed row, which stays in place. The bytes may come from another process. */
StringInfoData
record_read(StringInfo bytes, double *weight, double *repeats)
{
	int room = bytes->len - bytes->cursor - (int) (sizeof(int32) + 2 * sizeof(double));
	StringInfoData row = {.len = room >= 0 ? (int) pq_getmsgint(bytes, 4) : -1};

	if (row.len < 0 || row.len > room)
		bad_value("a worker's counts are cut short");
	row.data = unconstify(char *, pq_getmsgbytes(bytes, row.len));
	*weight = pq_getmsgfloat8(bytes);
	*repeats = pq_getmsgfloat8(bytes);
	return row;
}
