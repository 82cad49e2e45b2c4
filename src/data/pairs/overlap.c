/*
 * The popcount kernels. One word of one state is matched against several other states at once, so
 * each lane keeps its own total and nothing is summed across lanes.
 */
#include "data/pairs/overlap.h"

#ifdef WIDE_KERNELS
#include <immintrin.h>
#endif

int bayes_kernel = KERNEL_AVX512;

static inline uint64
bits_set(uint64 x)
{
	x -= (x >> 1) & UINT64CONST(0x5555555555555555);
	x = (x & UINT64CONST(0x3333333333333333)) + ((x >> 2) & UINT64CONST(0x3333333333333333));
	x = (x + (x >> 4)) & UINT64CONST(0x0F0F0F0F0F0F0F0F);
	return (x * UINT64CONST(0x0101010101010101)) >> 56;
}

static void
count_portable(const uint64 *bits, size_t stride, int words, int state, double *totals)
{
	for (int s = 0; s <= state; s++)
	{
		uint64 total = 0;

		for (int w = 0; w < words; w++)
			total += bits_set(bits[w * stride + s] & bits[w * stride + state]);
		totals[s] += (double) (int64) total;
	}
}

#ifdef WIDE_KERNELS

/* Counts each half of a byte by table look-up (Mula, Kurz and Lemire 2018). */
__attribute__((target("avx2"))) static void
count_avx2(const uint64 *bits, size_t stride, int words, int state, double *totals)
{
	const __m256i table =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	const __m256i nibble = _mm256_set1_epi8(0x0F);

	for (int s = 0; s <= state; s += 4)
	{
		__m256i sums = _mm256_setzero_si256();
		int64 lanes[4];

		for (int w = 0; w < words; w++)
		{
			const uint64 *word = bits + w * stride;
			__m256i both = _mm256_and_si256(_mm256_loadu_si256((const __m256i *) (word + s)),
											_mm256_set1_epi64x((int64) word[state]));
			__m256i low = _mm256_shuffle_epi8(table, _mm256_and_si256(both, nibble));
			__m256i high =
				_mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(both, 4), nibble));

			sums = _mm256_add_epi64(
				sums, _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256()));
		}
		_mm256_storeu_si256((__m256i *) lanes, sums);
		for (int lane = 0; lane < Min(4, state + 1 - s); lane++)
			totals[s + lane] += (double) lanes[lane];
	}
}

__attribute__((target("avx512f,avx512dq,avx512vpopcntdq"))) static void
count_avx512(const uint64 *bits, size_t stride, int words, int state, double *totals)
{
	for (int s = 0; s <= state; s += 8)
	{
		__mmask8 wanted = (__mmask8) ((1U << Min(8, state + 1 - s)) - 1);
		__m512i sums = _mm512_setzero_si512();

		for (int w = 0; w < words; w++)
		{
			const uint64 *word = bits + w * stride;
			__m512i both = _mm512_and_si512(_mm512_loadu_si512(word + s),
											_mm512_set1_epi64((int64) word[state]));

			sums = _mm512_add_epi64(sums, _mm512_popcnt_epi64(both));
		}
		_mm512_mask_storeu_pd(
			totals + s, wanted,
			_mm512_add_pd(_mm512_maskz_loadu_pd(wanted, totals + s), _mm512_cvtepi64_pd(sums)));
	}
}

#endif

Kernel
kernel_in_use(void)
{
#ifdef WIDE_KERNELS
	if (bayes_kernel >= KERNEL_AVX512 && __builtin_cpu_supports("avx512dq") &&
		__builtin_cpu_supports("avx512vpopcntdq"))
		return KERNEL_AVX512;
	if (bayes_kernel >= KERNEL_AVX2 && __builtin_cpu_supports("avx2"))
		return KERNEL_AVX2;
#endif
	return Min(bayes_kernel, KERNEL_PORTABLE);
}

OverlapCounter
overlap_counter(void)
{
#ifdef WIDE_KERNELS
	if (kernel_in_use() >= KERNEL_AVX2)
		return kernel_in_use() == KERNEL_AVX512 ? count_avx512 : count_avx2;
#endif
	return count_portable;
}

/* The time to match two words, in units of one plain increment. */
double
overlap_cost(void)
{
	static const double costs[] = {INFINITY, 2, 0.4, 0.1};

	return costs[kernel_in_use()];
}
