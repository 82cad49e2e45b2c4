/*
 * A connection's decoded models. Each is decoded once, however many expressions, partitions and
 * statements use it.
 */
#ifndef BAYES_SHELF_H
#define BAYES_SHELF_H

#include "model/model.h"

typedef struct Loan
{
	Model *model; /* shared, so it must not be changed */
	Span stored;  /* its value, perhaps compressed */
	double bytes; /* the memory of both */
} Loan;

/* The loan lasts as long as the current memory context. "make_room" runs before any decoding. */
extern const Loan *shelf_borrow(Datum datum, void (*make_room)(void));

/* The memory of all the models, on loan or not. */
extern double shelf_bytes(void);

/* For a value or its TOAST pointer. It reads only a few hundred bytes. */
extern uint32 model_bytes_hash(Span bytes);

#endif
