/*
 * Values that can be stored but not dumped.
 */
#ifndef BAYES_DUMP_SIZE_H
#define BAYES_DUMP_SIZE_H

#include "model/stored/stored.h"

/* "bytes" is the size of the value that was built from the stored form. */
extern void warn_if_too_large_to_dump(const Stored *stored, Size bytes);

#endif
