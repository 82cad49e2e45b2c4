/*
 * Hashes of values that are the same in every database, whatever its encoding and its OIDs.
 */
#ifndef BAYES_FINGERPRINT_H
#define BAYES_FINGERPRINT_H

#include "base/json.h"
#include "data/read/cell.h"

extern uint64 text_fingerprint(Span text, uint64 seed);
extern uint64 json_fingerprint(const Json *json, uint64 seed);

/* "by_value" and "length" describe the column. A composite or range is hashed as stored. */
extern uint64 cell_fingerprint(const CellType *type, Datum datum, bool by_value, int length);

#endif
