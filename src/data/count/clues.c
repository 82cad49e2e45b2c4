/*
 * Clues to likely mistakes, gathered a batch at a time.
 *
 * A value is looked at only if it lies outside the scale so far. The scale only grows, so a code
 * that ends outside it was noted every time, whatever the order of the rows.
 */
#include "data/count/clues.h"

#include "lib/stringinfo.h"

/* For each number of digits, the codes are like 666, 777, 888, 996, 997, 998 and 999. */
#define CODES_PER_LENGTH 7
#define N_CODES (9 * CODES_PER_LENGTH)

/* A code is far if it lies this many times the scale's width beyond its end. */
#define FAR_WIDTHS 3

typedef double Pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));
typedef int64 PairMask __attribute__((vector_size(2 * sizeof(int64))));

static int
code_value(int index)
{
	int place = index % CODES_PER_LENGTH;
	int ones = 1;

	for (int length = 0; length < index / CODES_PER_LENGTH; length++)
		ones = 10 * ones + 1;
	return place < 3 ? (6 + place) * ones : 9 * ones - (6 - place);
}

/* -1 unless x looks like a code. Of single digits, only -7, -8 and -9 do. */
static int
code_index(double x)
{
	int size = fabs(x) < 1e9 ? (int) fabs(x) : 0;
	int last = size % 10;
	int ones = 1;
	int first = 0;

	if (size != fabs(x) || last < 6 || (x > -7 && x < 10))
		return -1;
	for (; 9 * ones < size; ones = 10 * ones + 1)
		first += CODES_PER_LENGTH;
	if (size >= 9 * ones - 3)
		return first + last - 3;
	return size == last * ones ? first + last - 6 : -1;
}

static void
extend_scale(Extent *extent, double low, double high)
{
	extent->low = extent->has_scale ? Min(extent->low, low) : low;
	extent->high = extent->has_scale ? Max(extent->high, high) : high;
	extent->has_scale = true;
}

/* Most batches pass this test, which has no branch. A gap is NaN, and so compares as inside. */
static bool
is_within_scale(const Extent *extent, const Value *column, int n)
{
	PairMask outside = {0};

	for (int r = 0; r + 1 < n; r += 2)
	{
		Pair pair = {column[r].number, column[r + 1].number};

		outside |= (PairMask) (pair < extent->low) | (PairMask) (pair > extent->high);
	}
	return extent->has_scale && n % 2 == 0 && (outside[0] | outside[1]) == 0;
}

static void
watch_numbers(Extent *extent, const Value *column, const Batch *batch)
{
	if (is_within_scale(extent, column, batch->n_rows))
		return;
	for (int r = 0; r < batch->n_rows; r++)
	{
		double x = column[r].number;
		int index;
		uint64 bit;

		if (isnan(x) || (extent->has_scale && x >= extent->low && x <= extent->high))
			continue;
		index = code_index(x);
		if (index < 0)
		{
			extend_scale(extent, x, x);
			continue;
		}
		bit = UINT64CONST(1) << index;
		extent->met_again[x < 0] |= batch->repeats[r] > 1 ? bit : bit & extent->met[x < 0];
		extent->met[x < 0] |= bit;
	}
}

static void
note_weight(Clues *clues, double weight)
{
	if (weight > 0 && (clues->least_weight == 0 || weight < clues->least_weight))
		clues->least_weight = weight;
}

Extent *
clues_extent(Clues *clues, const Schema *schema, int var)
{
	reserve_array(schema->context, Extent, clues->extents, clues->capacity, var + 1);
	return &clues->extents[var];
}

void
clues_watch(Clues *clues, const Schema *schema, const Batch *batch, bool frequencies)
{
	for (int v = 0; v < schema->n; v++)
		if (schema->vars[v]->kind == VAR_GAUSSIAN && !variable_is_time(schema->vars[v]))
			watch_numbers(clues_extent(clues, schema, v), batch_column(batch, v), batch);
	for (int r = 0; frequencies && r < batch->n_rows; r++)
	{
		double weight = batch->weights[r];

		clues->fractional_weights |= weight < 1e15 && weight != (double) (int64) weight;
		note_weight(clues, weight);
	}
}

void
clues_add(Clues *into, const Clues *from, const Recoding *recoding)
{
	into->fractional_weights |= from->fractional_weights;
	note_weight(into, from->least_weight);
	for (int v = 0; v < Min(recoding->from->n, from->capacity); v++)
	{
		const Extent *part = &from->extents[v];
		Extent *sum = clues_extent(into, recoding->to, recoding->vars[v]);

		if (part->has_scale)
			extend_scale(sum, part->low, part->high);
		for (int sign = 0; sign < 2; sign++)
		{
			sum->met_again[sign] |= part->met_again[sign] | (sum->met[sign] & part->met[sign]);
			sum->met[sign] |= part->met[sign];
		}
	}
}

/* A negative code among values that are never negative, but for a code of -1, need not be distant.
 */
static bool
is_far(const Extent *scale, double code, bool repeated)
{
	double beyond = fmax(code - scale->high, scale->low - code);

	if (code < 0 && scale->low >= -1 && repeated)
		return true;
	return beyond >= FAR_WIDTHS * (scale->high - scale->low) && beyond >= fabs(code) / 2;
}

/*
 * Codes are taken from the smallest, and one that is not far joins the scale. A lone 88 or 997 may
 * well be a true outlier, so some far code must be repeated or all nines.
 */
char *
clues_far_codes(const Clues *clues, int var, double *low, double *high)
{
	Extent scale = var < clues->capacity ? clues->extents[var] : (Extent){0};
	StringInfo codes = makeStringInfo();
	bool convincing = false;

	for (int i = 0; i < 2 * N_CODES && scale.high > scale.low; i++)
	{
		int index = i / 2;
		int sign = i % 2;
		int code = sign ? -code_value(index) : code_value(index);
		bool repeated = (scale.met_again[sign] >> index) & 1;

		if (((scale.met[sign] >> index) & 1) == 0 || (code >= scale.low && code <= scale.high))
			continue;
		if (!is_far(&scale, code, repeated))
		{
			extend_scale(&scale, code, code);
			continue;
		}
		appendStringInfo(codes, "%s%d", codes->len > 0 ? ", " : "", code);
		convincing |= repeated || (abs(code) % 10 == 9 && abs(code) > 9);
	}
	*low = scale.low;
	*high = scale.high;
	return convincing ? codes->data : NULL;
}
