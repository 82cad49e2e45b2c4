/*
 * A list of byte strings, kept in memory up to a budget and in a temporary file past it. It lasts
 * as long as the memory context that it was created in.
 */
#ifndef BAYES_SPOOL_H
#define BAYES_SPOOL_H

#include "base/base.h"

#include "lib/stringinfo.h"

typedef struct Spool Spool;

extern Spool *spool_create(double budget);
extern void spool_append(Spool *spool, const StringInfoData *page);
extern int spool_length(const Spool *spool);

/* The page, with its cursor at the start; valid until the next read. */
extern StringInfoData spool_read(Spool *spool, int index);

#endif
