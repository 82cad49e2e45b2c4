/*
 * The text of a state: trimming, folding and order.
 */
#ifndef BAYES_LABEL_H
#define BAYES_LABEL_H

#include "base/dictionary.h"

/* The state of a column under "missing_as_state" when it has no answer. It sorts last. */
#define MISSING_LABEL "(missing)"

typedef enum StateOrder
{
	ORDER_TEXT,		/* bytewise */
	ORDER_NUMBER,	/* by value; 1.0 and 1.00 are one state */
	ORDER_DATE,		/* ISO dates, by value */
	ORDER_MIXED,	/* from JSON: numbers by value, then the rest bytewise */
	ORDER_DECLARED, /* as listed; no others are allowed */
	N_ORDERS
} StateOrder;

extern const char *const order_names[N_ORDERS];

extern Span label_in_utf8(Span label);
extern Span label_trim(Span label);
extern Span label_fold(Span label, bool unicode);
extern Span label_without_zeros(Span label);
extern bool label_number(Span label, double *number);
extern int label_compare(const char *a, const char *b, StateOrder order);

#endif
