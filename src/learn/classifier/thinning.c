/*
 * A row is kept, with all its copies, if its hash falls below the rate of its class. That alone
 * would lose some rows that hold much of the table's weight. So a census first finds those, by a
 * count-min sketch (Cormode and Muthukrishnan 2005); they are all kept, and weighted down instead.
 * It also counts the distinct rows of each class, by HyperLogLog. Both add up over parts exactly.
 */
#include "learn/classifier/thinning.h"

#include "learn/classifier/message.h"
#include "lib/hyperloglog.h"
#include "math/special.h"

/* Distinct rows are counted to within about 3%. */
#define REGISTER_BITS 10
#define N_REGISTERS (1 << REGISTER_BITS)

/* Rare classes are thinned less, until each has this share of an even split of the sample. */
#define RARE_SHARE (1.0 / 3)

/* The share of the sample that may be light rows which the sketch mistook for heavy ones. */
#define MISTAKEN_SHARE (1.0 / 16)

/*
 * Rows that differ only in their class are kept or dropped together, which preserves the shares of
 * the classes among them; but only this many classes at a time, so that such a cluster stays small.
 */
#define CLASSES_TOGETHER 8

static int
n_classes(const Thinning *thinning)
{
	return thinning->schema->vars[thinning->target]->n_states;
}

static int
n_buckets(const Thinning *thinning)
{
	return 2 * thinning->size;
}

Thinning *
thinning_create(const Schema *schema, int target, uint64 seed, int size)
{
	Thinning *thinning = new_object(Thinning);

	*thinning = (Thinning){schema, target, seed, size};
	thinning->rates = new_array(double, n_classes(thinning));
	thinning->heavy = new_array(uint8, n_buckets(thinning));
	for (int k = 0; k < n_classes(thinning); k++)
		thinning->rates[k] = 1;
	return thinning;
}

bool
thinning_keeps_all(const Thinning *thinning)
{
	for (int k = 0; k < n_classes(thinning); k++)
		if (thinning->rates[k] < 1)
			return false;
	return true;
}

void
thinning_write(const Thinning *thinning, StringInfo request)
{
	pq_sendint64(request, thinning->seed);
	pq_sendfloat8(request, thinning->size);
	message_put(request, thinning->rates, n_classes(thinning));
	pq_sendbytes(request, (const char *) thinning->heavy, n_buckets(thinning));
}

Thinning *
thinning_read(const Schema *schema, int target, StringInfo request)
{
	Thinning *thinning;
	uint64 seed;

	message_require(request, sizeof(seed));
	seed = pq_getmsgint64(request);
	thinning = thinning_create(schema, target, seed, (int) message_number(request, 1, MAX_SAMPLE));
	for (int k = 0; k < n_classes(thinning); k++)
		thinning->rates[k] = message_number(request, 0, 1);
	memcpy(thinning->heavy, message_bytes(request, n_buckets(thinning)), n_buckets(thinning));
	return thinning;
}

/* The server's hash of bytes would differ between shards of different byte orders. */
static inline uint64
stir(uint64 hash, uint64 word)
{
	hash = (hash ^ word) * UINT64CONST(0x9E3779B97F4A7C15);
	return hash ^ (hash >> 29);
}

static inline uint64
stir_number(uint64 hash, double number)
{
	uint64 bits = 1;

	if (!isnan(number))
		memcpy(&bits, &number, sizeof(bits));
	return stir(stir(hash, bits), 0);
}

/* What a row's hash decides. The draws are as good as independent. */
typedef struct Draws
{
	int buckets[2];
	uint32 identity;
	double uniform;
} Draws;

static Draws
draws_of(const Thinning *thinning, const Value *row)
{
	uint64 hash = stir(thinning->seed, 1);
	uint32 words[4];

	for (int v = 0; v < thinning->schema->n; v++)
	{
		VarKind kind = thinning->schema->vars[v]->kind;

		if (kind == VAR_CATEGORICAL)
			hash = stir(hash, v == thinning->target ? row[v].code / CLASSES_TOGETHER : row[v].code);
		else if (kind_is_number(kind))
			hash = stir_number(hash, row[v].number);
		else
		{
			hash = stir(hash, row[v].bag != NULL ? row[v].bag->n : UNKNOWN);
			for (int i = 0; row[v].bag != NULL && i < row[v].bag->n; i++)
				hash = stir(hash, row[v].bag->items[i].code);
		}
	}
	for (size_t i = 0; i < lengthof(words); i++)
		words[i] = (uint32) (stir(stir(hash, i), 0) >> 32);
	return (Draws){{(int) (words[0] % n_buckets(thinning)), (int) (words[1] % n_buckets(thinning))},
				   words[2],
				   words[3] * 0x1p-32};
}

static bool
is_heavy(const Thinning *thinning, Draws draws)
{
	return thinning->heavy[draws.buckets[0]] && thinning->heavy[draws.buckets[1]];
}

typedef struct Census
{
	const Thinning *thinning;
	double *weights;			/* in each bucket */
	hyperLogLogState *distinct; /* for each class */
} Census;

static Census
census_create(const Thinning *thinning)
{
	Census census = {thinning, new_array(double, n_buckets(thinning)),
					 new_array(hyperLogLogState, n_classes(thinning))};

	for (int k = 0; k < n_classes(thinning); k++)
		initHyperLogLog(&census.distinct[k], REGISTER_BITS);
	return census;
}

static void
count_row(void *argument, Value *row, double weight, double repeats)
{
	const Census *census = argument;
	Draws draws = draws_of(census->thinning, row);

	census->weights[draws.buckets[0]] += weight;
	census->weights[draws.buckets[1]] += weight;
	addHyperLogLog(&census->distinct[row[census->thinning->target].code], draws.identity);
}

void
census_answer(const Thinning *thinning, const Rows *rows, StringInfo answer)
{
	Census census = census_create(thinning);

	rows_visit(rows, count_row, &census);
	message_put(answer, census.weights, n_buckets(thinning));
	for (int k = 0; k < n_classes(thinning); k++)
		pq_sendbytes(answer, (const char *) census.distinct[k].hashesArr, N_REGISTERS);
}

static void
census_add(const Census *census, StringInfo answer)
{
	message_add(answer, census->weights, 1, n_buckets(census->thinning));
	for (int k = 0; k < n_classes(census->thinning); k++)
	{
		const uint8 *part = message_bytes(answer, N_REGISTERS);
		uint8 *registers = census->distinct[k].hashesArr;

		for (int i = 0; i < N_REGISTERS; i++)
			registers[i] = Max(registers[i], Min(part[i], 32 - REGISTER_BITS + 1));
	}
}

static void
choose_rates(Thinning *thinning, const double *distinct, double total)
{
	int n = n_classes(thinning);
	double quota = RARE_SHARE * thinning->size / n;
	double left = thinning->size;

	for (int k = 0; k < n; k++)
		left -= fmax(fmin(distinct[k], quota) - distinct[k] * thinning->size / total, 0);
	for (int k = 0; k < n; k++)
		thinning->rates[k] = fmax(left / total, distinct[k] > 0 ? fmin(quota / distinct[k], 1) : 0);
}

#define ST_SORT sort_weights
#define ST_ELEMENT_TYPE double
#define ST_COMPARE(a, b) ((*(a) < *(b)) - (*(a) > *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* A light row has both its buckets among the heaviest with the square of their share. */
static void
choose_heavy(Thinning *thinning, const double *weights, double total)
{
	int n = n_buckets(thinning);
	double *sorted = copy_array(double, weights, n);
	double least;

	sort_weights(sorted, n);

	/* Weights that differ only by rounding must tie. */
	least = sorted[(int) (n * sqrt(MISTAKEN_SHARE * thinning->size / total))] * (1 + 1e-9);
	for (int i = 0; i < n; i++)
		thinning->heavy[i] = weights[i] > least;
	pfree(sorted);
}

void
thinning_use_census(Thinning *thinning, List *answers)
{
	Census census = census_create(thinning);
	double *distinct = new_array(double, n_classes(thinning));
	double total = 0;
	ListCell *cell;

	foreach(cell, answers)
		census_add(&census, lfirst(cell));

	/* A 32-bit hash counts no further, and the estimate is then NaN. */
	for (int k = 0; k < n_classes(thinning); k++)
		total += distinct[k] = fmin(estimateHyperLogLog(&census.distinct[k]), 0x1p36);
	if (total <= thinning->size)
		return;
	choose_rates(thinning, distinct, total);
	choose_heavy(thinning, census.weights, total);
}

typedef struct Sampling
{
	const Thinning *thinning;
	StringInfo answer;
} Sampling;

static void
offer_row(void *argument, Value *row, double weight, double repeats)
{
	const Sampling *sampling = argument;
	const Thinning *thinning = sampling->thinning;
	double rate = thinning->rates[row[thinning->target].code];
	Draws draws = draws_of(thinning, row);
	StringInfoData packed;

	if (rate == 0 || (draws.uniform >= rate && !is_heavy(thinning, draws)))
		return;
	initStringInfo(&packed);
	row_pack(&packed, thinning->schema, row);
	record_write(sampling->answer, (Span){packed.data, packed.len}, weight, repeats);
}

void
sample_answer(const Thinning *thinning, const Rows *rows, StringInfo answer)
{
	rows_visit(rows, offer_row, &(Sampling){thinning, answer});
}

typedef struct Lightening
{
	const Thinning *thinning;
	RowStore *sample;
} Lightening;

static void
add_heavy_row(void *argument, Value *row, double weight, double repeats)
{
	const Lightening *lightening = argument;
	double rate = lightening->thinning->rates[row[lightening->thinning->target].code];

	row_store_add(lightening->sample, row, rate * weight, rate * repeats);
}

/*
 * A heavy row is weighted down only once its copies are added up. Otherwise its last bit would
 * depend on how the parts share them, and the fit can magnify that bit ten billion times.
 */
Rows *
sample_receive(const Thinning *thinning, List *answers, bool frequencies)
{
	Rows *rows = rows_create_copy(thinning->schema);
	Rows *heavy = rows_create_copy(thinning->schema);
	Value *row = unknown_row(thinning->schema);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	ListCell *cell;

	foreach(cell, answers)
		for (StringInfo answer = lfirst(cell); answer->cursor < answer->len;)
		{
			double weight;
			double repeats;
			StringInfoData packed = record_read(answer, &weight, &repeats);

			CHECK_FOR_INTERRUPTS();
			row_unpack(&packed, thinning->schema, row);
			if (!(weight > 0 && weight <= MAX_VALUE && repeats > 0 && repeats <= MAX_VALUE) ||
				row[thinning->target].code == UNKNOWN)
				bad_value("a sampled row lacks its weight or its class");
			row_store_add(is_heavy(thinning, draws_of(thinning, row)) ? heavy->store : rows->store,
						  row, weight, frequencies ? weight : repeats);
			MemoryContextReset(scratch);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	rows_visit(heavy, add_heavy_row, &(Lightening){thinning, rows->store});
	return rows;
}
