/*
 * Reading where each row lies in the sample's design. The row reader does this before it skips any
 * row, so that a subgroup keeps the whole sample's strata and clusters.
 */
#ifndef BAYES_DESIGN_READER_H
#define BAYES_DESIGN_READER_H

#include "data/design/design.h"
#include "data/read/batch.h"
#include "data/schema/naming.h"

#include "access/htup_details.h"
#include "utils/jsonb.h"

/* For each row of a batch. */
typedef struct DesignCells
{
	MemoryContext context;
	Design *design;
	bool frequencies; /* a weight stands for that many rows */
	int32 *units;	  /* its cluster or, without those, its stratum */
	double *replicates;
	int64 capacities[2];
} DesignCells;

typedef struct DesignReader DesignReader;

/* These give NULL if no option names a column. */
extern const char *design_column_option(const Json *options);
extern DesignReader *design_reader_create(const Naming *naming, const Dictionary *columns);
extern DesignReader *design_reader_for_scoring(const Json *options); /* of the subgroup */
extern void design_reader_bind(DesignReader *reader, TupleDesc descriptor);

/* Both describe the batch's next row, and return whether it is in the subgroup. */
extern bool design_read_tuple(DesignReader *reader, HeapTupleHeader tuple, double weight,
							  Batch *batch);
extern bool design_read_object(DesignReader *reader, Jsonb *object, double weight, Batch *batch);

#endif
