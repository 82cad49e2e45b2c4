/*
 * The sizes of a stored model or counts, read without decoding or checking it.
 */
#ifndef BAYES_VALUE_SHAPE_H
#define BAYES_VALUE_SHAPE_H

#include "base/base.h"

typedef struct ValueShape
{
	double variables;
	double states;	/* a variable without any counts as one */
	double classes; /* the target's states; at least one */
	double parameters;
	double edges;
} ValueShape;

extern ValueShape value_shape(Datum value);

/* The number under a key of a jsonb object, or the length of the array there; otherwise NaN. */
extern double jsonb_figure(Datum jsonb, const char *key);
extern double meta_figure(Datum value, const char *key);

#endif
