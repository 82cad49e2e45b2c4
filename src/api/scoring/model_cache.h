/*
 * A connection's decoded models. Each is decoded once, however many expressions, partitions and
 * statements use it.
 */
#ifndef BAYES_MODEL_CACHE_H
#define BAYES_MODEL_CACHE_H

#include "model/model.h"

typedef struct CachedModel
{
	Model *model; /* shared, so it must not be changed */
	Span stored;  /* its value, perhaps compressed */
	double bytes; /* the memory of both */
} CachedModel;

/* Valid while the current memory context lasts. "make_room" runs before any decoding. */
extern const CachedModel *model_cache_borrow(Datum datum, void (*make_room)(void));

/* The memory of all the models, in use or idle. */
extern double model_cache_bytes(void);

/* For a value or its TOAST pointer. It reads only a few hundred bytes. */
extern uint32 model_bytes_hash(Span bytes);

#endif
