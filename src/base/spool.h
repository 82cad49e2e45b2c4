/*
 * A list of byte strings, kept in memory up to a budget and in a temporary file past it. It lasts
 * as long as the memory context that it was created in.
 */
#ifndef BAYES_SPOOL_H
#define BAYES_SPOOL_H

#include "base/parcel.h"

#include "lib/stringinfo.h"

typedef struct Spool Spool;

extern Spool *spool_create(double budget);
extern void spool_append(Spool *spool, const StringInfoData *page);
extern int spool_length(const Spool *spool);
extern double spool_bytes(const Spool *spool); /* in memory or not */

/* The page, with its cursor at the start; valid until the next read. */
extern StringInfoData spool_read(Spool *spool, int index);

/* The reader keeps at most "budget" bytes in memory. */
extern void parcel_spool(Parcel *parcel, Spool **spool, double budget);

#endif
