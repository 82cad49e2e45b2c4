/*
 * Requests to the parts of the rows, and their answers, as bytes. They may cross between servers,
 * so whoever reads one checks it.
 */
#ifndef BAYES_MESSAGE_H
#define BAYES_MESSAGE_H

#include "base/base.h"

#include "libpq/pqformat.h"

/* The first byte of a request. */
typedef enum Question
{
	ASK_CENSUS,
	ASK_SAMPLE,
	ASK_COUNTS,
	ASK_SUMS
} Question;

static inline StringInfo
request_create(Question question)
{
	StringInfo request = makeStringInfo();

	pq_sendbyte(request, question);
	return request;
}

static inline void
message_require(StringInfo message, int64 bytes)
{
	if (bytes > message->len - message->cursor)
		bad_value("a message between shards is cut short");
}

static inline const uint8 *
message_bytes(StringInfo message, int n)
{
	message_require(message, n);
	return (const uint8 *) pq_getmsgbytes(message, n);
}

static inline double
message_number(StringInfo message, double low, double high)
{
	double x;

	message_require(message, sizeof(x));
	x = pq_getmsgfloat8(message);
	if (!(x >= low && x <= high))
		bad_value("a message between shards has a number out of range");
	return x;
}

static inline void
message_put(StringInfo message, const double *numbers, int64 n)
{
	for (int64 i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		pq_sendfloat8(message, numbers[i]);
	}
}

/* Adds the next numbers, times "scale", to these. */
static inline void
message_add(StringInfo message, double *sums, double scale, int64 n)
{
	for (int64 i = 0; i < n; i++)
	{
		CHECK_FOR_INTERRUPTS();
		sums[i] += scale * message_number(message, -MAX_VALUE, MAX_VALUE);
	}
}

#endif
