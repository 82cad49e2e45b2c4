/*
 * Which rows of a large table go into a sample. That depends only on what the rows hold and on the
 * seed, so neither their order nor their division into parts can change it.
 */
#ifndef BAYES_THINNING_H
#define BAYES_THINNING_H

#include "data/rows/rows.h"

#include "nodes/pg_list.h"

/* The most distinct rows that a sample is asked to hold. */
#define MAX_SAMPLE 100000

typedef struct Thinning
{
	const Schema *schema;
	int target;
	uint64 seed;
	int size;	   /* about how many distinct rows to keep */
	double *rates; /* for each class, the share of its rows that is kept */
	uint8 *heavy;  /* for each bucket of the census, whether it has much weight */
} Thinning;

/* It keeps every row, until it has a census. */
extern Thinning *thinning_create(const Schema *schema, int target, uint64 seed, int size);
extern bool thinning_keeps_all(const Thinning *thinning);

extern void thinning_write(const Thinning *thinning, StringInfo request);
extern Thinning *thinning_read(const Schema *schema, int target, StringInfo request);

/* What one part of the rows answers. */
extern void census_answer(const Thinning *thinning, const Rows *rows, StringInfo answer);
extern void sample_answer(const Thinning *thinning, const Rows *rows, StringInfo answer);

/* These take the answers of all the parts. */
extern void thinning_use_census(Thinning *thinning, List *answers);

/*
 * Each class of the sample has about its rate times its weight in the table. With "frequencies", a
 * row's repeats are taken from its weight.
 */
extern Rows *sample_receive(const Thinning *thinning, List *answers, bool frequencies);

#endif
