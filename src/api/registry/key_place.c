/*
 * Where a row's key falls between 0 and 1, which decides whether a gate holds the row out.
 *
 * Stored versions were trained without those rows, so this never changes (docs/storage.md). The
 * server's own hash of text would differ between byte orders.
 */
#include "api/convert/values.h"

#include "data/schema/label.h"

SQL_FUNCTION(bayes_key_place)
{
	Span key = label_in_utf8(span_of(string_argument(fcinfo, 0)));
	uint64 hash = UINT64CONST(0xcbf29ce484222325);

	/* FNV-1a, whose high bits hardly depend on the last byte; then SplitMix64's finaliser. */
	for (int i = 0; i < key.length; i++)
		hash = (hash ^ (unsigned char) key.data[i]) * UINT64CONST(0x100000001b3);
	hash = (hash ^ (hash >> 30)) * UINT64CONST(0xbf58476d1ce4e5b9);
	hash = (hash ^ (hash >> 27)) * UINT64CONST(0x94d049bb133111eb);
	PG_RETURN_FLOAT8(ldexp((double) ((hash ^ (hash >> 31)) >> 11), -53));
}
