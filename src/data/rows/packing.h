/*
 * Coded rows as bytes, which are equal only if the rows are.
 */
#ifndef BAYES_PACKING_H
#define BAYES_PACKING_H

#include "data/schema/variable.h"

#include "lib/stringinfo.h"

extern void row_pack(StringInfo bytes, const Schema *schema, const Value *row);
extern void row_unpack(StringInfo bytes, const Schema *schema, Value *row);

/* The start of a packed row in fewer bits. Two keys that differ are in the order of their rows. */
extern uint64 row_abbreviate(const Schema *schema, Span packed);

/* A record is a packed row with its length and weights. */
extern void record_write(StringInfo bytes, Span row, double weight, double repeats);
extern StringInfoData record_read(StringInfo bytes, double *weight, double *repeats);

#endif
