/*
 * Drawing among a row's nearest donors, in proportion to their weights.
 */
#include "learn/imputation/donors.h"

/* More neighbours blur a relation. Fewer make too little of the weights, and so of the doubt. */
#define FEWEST_NEIGHBOURS 5
#define MOST_NEIGHBOURS 20

#define DIGIT_BITS 11
#define DIGITS 3
#define BUCKETS (1 << DIGIT_BITS)

typedef struct Ranked
{
	float prediction;
	int32 index;
} Ranked;

/* The donors in order of prediction. */
typedef struct Pool
{
	int n;
	Ranked *donors;	 /* here the index is the row */
	double *earlier; /* the weight before each, and after them all */
} Pool;

static inline uint32
digit_of(float x, int digit)
{
	uint32 bits;

	memcpy(&bits, &x, sizeof(bits));
	bits ^= -(bits >> 31) | 0x80000000U;
	return bits >> (digit * DIGIT_BITS) & (BUCKETS - 1);
}

/* A radix sort, since sorting is most of an imputation's work. Ties start at a random row. */
static Ranked *
rank_rows(const Pairing *pairing, Random *random)
{
	int n = pairing->n;
	Ranked *from = palloc_extended(n * sizeof(Ranked), MCXT_ALLOC_HUGE);
	Ranked *into = palloc_extended(n * sizeof(Ranked), MCXT_ALLOC_HUGE);
	int index = (int) (random_uniform(random) * pairing->n_donors);
	int places[DIGITS][BUCKETS + 1] = {0};

	for (int i = 0; i < n; i++, index = index + 1 < n ? index + 1 : 0)
	{
		from[i] = (Ranked){(float) pairing->predictions[index] + 0.0F, index};
		for (int digit = 0; digit < DIGITS; digit++)
			places[digit][digit_of(from[i].prediction, digit) + 1]++;
	}
	for (int digit = 0; digit < DIGITS; digit++)
	{
		Ranked *sorted = into;

		CHECK_FOR_INTERRUPTS();
		for (int b = 0; b < BUCKETS; b++)
			places[digit][b + 1] += places[digit][b];
		for (int i = 0; i < n; i++)
			into[places[digit][digit_of(from[i].prediction, digit)]++] = from[i];
		into = from;
		from = sorted;
	}
	pfree(into);
	return from;
}

/* Draws from the donors that tie with a prediction, low to high, and the nearest others. */
static int32
draw_near(const Pool *pool, float prediction, int low, int high, int neighbours, Random *random)
{
	double point;

	while (high - low < neighbours)
	{
		bool goes_down =
			high == pool->n || (low > 0 && prediction - pool->donors[low - 1].prediction <
											   pool->donors[high].prediction - prediction);

		low -= goes_down;
		high += !goes_down;
	}
	point =
		pool->earlier[low] + random_uniform(random) * (pool->earlier[high] - pool->earlier[low]);
	for (int n = high - low; n > 1; n -= n / 2)
		low += pool->earlier[low + n / 2] <= point ? n / 2 : 0;
	return pool->donors[low].index;
}

void
donors_draw(const Pairing *pairing, Random *random, int32 *sources)
{
	Ranked *ranked = rank_rows(pairing, random);
	Pool pool = {0, new_array(Ranked, pairing->n_donors), new_array(double, pairing->n_donors + 1)};
	int wanted = (int) fmin(fmax(sqrt(pairing->n_donors) / 2, FEWEST_NEIGHBOURS), MOST_NEIGHBOURS);
	int n_gaps = 0;
	int low = 0;
	int high = 0;

	for (int i = 0; i < pairing->n; i++)
	{
		Ranked next = {ranked[i].prediction, pairing->rows[ranked[i].index]};

		if (ranked[i].index >= pairing->n_donors)
			ranked[n_gaps++] = next;
		else
			pool.donors[pool.n++] = next;
	}
	for (int d = 0; d < pool.n; d++)
		pool.earlier[d + 1] = pool.earlier[d] + pairing->weights[pool.donors[d].index];
	for (int i = 0; i < n_gaps; i++)
	{
		float prediction = ranked[i].prediction;

		CHECK_FOR_INTERRUPTS();
		while (low < pool.n && pool.donors[low].prediction < prediction)
			low++;
		high = Max(high, low);
		while (high < pool.n && pool.donors[high].prediction <= prediction)
			high++;
		sources[ranked[i].index] =
			draw_near(&pool, prediction, low, high, Min(wanted, pool.n), random);
	}
	pfree(ranked);
	pfree(pool.donors);
	pfree(pool.earlier);
}
