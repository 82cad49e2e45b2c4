/*
 * Loading the library, and its settings. No setting changes a result.
 */
#include "api/settings.h"

#include "api/planner/whole_rows.h"
#include "data/pairs/overlap.h"
#include "fmgr.h"
#include "utils/guc.h"

PG_MODULE_MAGIC;

bool bayes_enable_shortcuts = true;

/* The server calls it by this name. */
PGDLLEXPORT void
_PG_init(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static const struct config_enum_entry kernels[] = {{"increments", KERNEL_INCREMENTS, false},
												   {"portable", KERNEL_PORTABLE, false},
												   {"avx2", KERNEL_AVX2, false},
												   {"avx512", KERNEL_AVX512, false},
												   {NULL, 0, false}};

void
_PG_init(void)
{
	DefineCustomIntVariable(
		"bayes.max_memory", "Sets the memory for one fit, and for a connection's scoring.",
		"Rows past it go to a temporary file; larger tables are refused.", &bayes_max_memory,
		bayes_max_memory, 1024, MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomEnumVariable("bayes.kernel", "Sets the widest code that may count pairs.",
							 "The widest that the processor also has is used.", &bayes_kernel,
							 bayes_kernel, kernels, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bayes.enable_shortcuts", "Enables the shortcuts that save work for each row.",
		"They skip loading and comparing a model again, and copy whole rows from a scan.",
		&bayes_enable_shortcuts, true, PGC_USERSET, 0, NULL, NULL, NULL);
	MarkGUCPrefixReserved("bayes");
	hasten_queries();
}
