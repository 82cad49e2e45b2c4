/*
 * Values on their way between a backend and its parallel workers, which run the same code.
 *
 * Each function writes its argument to a parcel that is being packed, and sets it from one that is
 * being read. So one function serves both ends, and they cannot disagree on the order.
 */
#ifndef BAYES_PARCEL_H
#define BAYES_PARCEL_H

#include "base/json.h"

#define PARCEL_PART_BYTES 32768

typedef struct Parcel
{
	bool is_read;
	MemoryContext context;
	char *data;
	int64 length;
	int64 capacity;
	int64 cursor;

	/* NULL if it is held whole. Otherwise sends a full part, or fetches the next. */
	void (*next_part)(struct Parcel *parcel);
} Parcel;

extern void parcel_bytes(Parcel *parcel, void *bytes, size_t size);

/* A variable that holds no pointer. */
#define parcel_value(parcel, value) parcel_bytes(parcel, &(value), sizeof(value))

/* These take a pointer, which may be NULL. Reading allocates in the current memory context. */
#define parcel_array(parcel, array, n) ((array) = parcel_items(parcel, array, n, sizeof(*(array))))
extern void *parcel_items(Parcel *parcel, const void *items, int64 n, size_t size);
extern void parcel_string(Parcel *parcel, const char **string);
extern void parcel_json(Parcel *parcel, const Json **json);

#endif
