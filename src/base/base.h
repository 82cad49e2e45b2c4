/*
 * What every file needs: the server's basics, guarded allocation, and errors in the house form.
 */
#ifndef BAYES_BASE_H
#define BAYES_BASE_H

#include "postgres.h"

#include <limits.h>
#include <math.h>

#include "miscadmin.h"
#include "utils/memutils.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

/* The most numbers in one table: a stored array holds at most 1 GB. */
#define MAX_TABLE_CELLS 120000000
#define MAX_VARIABLES 10000
#define MAX_PARENTS 100

/* Bounds on values and weights that keep every sum of weighted squares finite. */
#define MAX_VALUE 1e100
#define MAX_WEIGHT 1e50

#define fail(sqlstate, ...) ereport(ERROR, errcode(sqlstate), __VA_ARGS__)
#define bad_argument(...) fail(ERRCODE_INVALID_PARAMETER_VALUE, __VA_ARGS__)
#define bad_data(...) fail(ERRCODE_DATA_EXCEPTION, __VA_ARGS__)
#define unsupported(...) fail(ERRCODE_FEATURE_NOT_SUPPORTED, __VA_ARGS__)
#define too_large(...) fail(ERRCODE_PROGRAM_LIMIT_EXCEEDED, __VA_ARGS__)

/*
 * Zeroed arrays, which may pass 1 GB. Check a size that depends on the data with memory_require
 * first.
 */
#define new_array(type, n) new_array_in(CurrentMemoryContext, type, n)
#define new_array_in(context, type, n) ((type *) memory_zeroed(context, n, sizeof(type)))
#define new_object(type) new_array(type, 1)
#define copy_array(type, from, n) ((type *) memory_copy(from, n, sizeof(type)))

typedef struct Numbers
{
	int64 n;
	double *items;
} Numbers;

/* Makes room for n elements, by doubling; new ones are zero. */
#define reserve_array(context, type, array, capacity, n)                                           \
	((n) > (capacity)                                                                              \
		 ? (void) ((array) = (type *) memory_grow(context, array, &(capacity), n, sizeof(type)))   \
		 : (void) 0)

/* The setting bayes.max_memory, in kilobytes. */
extern int bayes_max_memory;

extern double memory_limit(void);
extern void memory_require(double bytes, const char *what, const char *remedy);
extern void *memory_fill(void *into, const void *from, size_t bytes);
extern void *memory_zeroed(MemoryContext context, int64 n, size_t size);
extern void *memory_copy(const void *from, int64 n, size_t size);
extern void *memory_grow(MemoryContext context, void *array, int64 *capacity, int64 n, size_t size);
extern void memory_free(void *array);
extern MemoryContext memory_context(MemoryContext parent);

extern void bad_value(const char *format, ...) pg_attribute_printf(1, 2) __attribute__((noreturn));
extern int errhint_nearest(const char *word, const char *const *known, int n, const char *plural);
extern const char *clipped(const char *label);
extern char *number_text(double x);

#endif
