/*
 * What regression needs from its rows: a triangle R with R'R = X'WX. X has a column of ones, then a
 * term for each number and for each state of each categorical variable. Numbers are shifted towards
 * zero first, and X'WX is never formed, so offsets and collinear columns cost few digits.
 *
 * The ones come first, so the rest of R is the factor of the terms about their means.
 */
#ifndef BAYES_LEAST_SQUARES_H
#define BAYES_LEAST_SQUARES_H

#include "data/read/batch.h"
#include "data/schema/recoding.h"

#define MAX_TERMS 1000
#define MIN_NOISE 1e-50
#define MAX_NOISE 1e50
#define MAX_FACTOR 1e140

/* A column is a combination of those before it if it keeps only this share of its length. */
#define COLLINEAR 1e-13

typedef struct Regressor
{
	int var;   /* -1 for the ones */
	int state; /* -1 for a number */
} Regressor;

/* While counting, terms are in order of arrival. Finished, they follow the schema, target last. */
typedef struct LeastSquares
{
	MemoryContext context;
	int n;
	Regressor *terms;
	double *shifts;
	double *factor;				 /* n by n */
	int noise;					 /* the variable that holds each row's standard deviation, or -1 */
	double log_noise;			 /* the weighted sum of its logarithm */
	struct LayerMoments *layers; /* under a sample design; see layer_moments.h */
} LeastSquares;

/* The rows that were left out for a gap, and the columns at fault. */
typedef struct Gaps
{
	double rows;
	Dictionary columns;
} Gaps;

extern double checked_noise(const Schema *schema, int noise, double sd);
extern void require_regressor(const Variable *var);
extern void refuse_large_sums(void);
extern int *term_places(const LeastSquares *into, const LeastSquares *from,
						const Recoding *recoding);
extern LeastSquares *least_squares_create(void);
extern LeastSquares *least_squares_shape(const Schema *schema, int target, int noise);
extern void least_squares_grow(LeastSquares *squares, const Schema *schema, int target, int noise);
extern void least_squares_count(LeastSquares *squares, const Schema *schema, const Batch *batch);
extern void least_squares_absorb(LeastSquares *into, const LeastSquares *from,
								 const Recoding *recoding, double scale);
extern LeastSquares *least_squares_finish(const LeastSquares *squares, int target,
										  const Recoding *recoding, double scale);

/* gaps.c */
extern void gaps_note(Gaps *gaps, const char *column);
extern void gaps_add(Gaps *into, const Gaps *from);
extern void gaps_remove(Gaps *gaps, const Schema *schema, Batch *batch);
extern Json *gaps_columns(const Gaps *gaps, const Schema *schema);
extern void gaps_report(const Gaps *gaps, const Schema *schema, double used, Notices *notices);

#endif
