/*
 * Four doubles side by side. Arithmetic on them is lane by lane, so it gives the same bits whether
 * the processor does it in one instruction or in four. Eight would need AVX-512: without it, gcc
 * keeps so wide a sum in memory.
 */
#ifndef BAYES_LANES_H
#define BAYES_LANES_H

#include "base/base.h"

#define LANES 4

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

/* Compiles a function for each width of vector; the loader picks one. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(BAYES_PORTABLE)
#define WIDEST_LANES __attribute__((target_clones("avx512f", "avx2", "default")))
/* For loops that pass short arrays along: a wide load of narrower stores would stall. */
#define FOUR_LANES __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_LANES
#define FOUR_LANES
#endif

/* Zeroed, and aligned so that no element straddles two cache lines. It cannot be freed alone. */
static inline Lanes *
new_lanes(int64 n)
{
	return (Lanes *) TYPEALIGN(sizeof(Lanes), new_array(Lanes, n + 1));
}

#endif
