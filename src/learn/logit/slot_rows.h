/*
 * Rows as lists of the slots that they fill, and the sums that fitting a logit model needs of them.
 *
 * Most cells of a survey hold their column's usual answer, so that slot is left out of the lists.
 * Its effect is moved into the intercept before a pass, and its sums are found by subtraction.
 */
#ifndef BAYES_SLOT_ROWS_H
#define BAYES_SLOT_ROWS_H

#include "data/read/batch.h"
#include "model/logit/slots.h"

typedef struct SlotRows
{
	const Slots *slots;
	const int *usual; /* for each input, the place that is left out, or -1 */

	int n;
	int32 *starts; /* of each row's list in "filled", and the end of the last */
	int32 *filled;
	int32 *classes;
	double *weights;
	double *offsets; /* added to each row's scores; or NULL */

	/* These may be NULL, and slot_rows_add_sums does not take them. */
	double *values; /* what multiplies the effect in each filled slot */
	double *shares; /* each row's probability of each class, in place of "classes" */
} SlotRows;

/* Sums over rows. Each array has a number for each slot and score. */
typedef struct SlotSums
{
	double log_likelihood;
	double *gradient;
	double *curvature; /* NULL unless wanted */
} SlotSums;

/* Room for so many rows, and for so many filled slots in all. */
extern SlotRows *slot_rows_create(const Slots *slots, const int *usual, int rows, int64 cells);
extern void slot_rows_append(SlotRows *rows, const Batch *batch, int target);
extern int64 batch_cells(const Slots *slots, const int *usual, const Batch *batch);

/* A pass folds the effects, adds each part of the rows, and then unfolds the sums. */
extern void effects_fold(const SlotRows *shape, const double *effects, double *folded);
extern void slot_rows_add_sums(const SlotRows *rows, const double *folded, SlotSums *sums);
extern void sums_unfold(const SlotRows *shape, double *sums, int width);

extern void slot_rows_scores(const SlotRows *rows, const double *folded, double *scores);

/* Adds the weight of each slot and class. */
extern void slot_rows_add_counts(const SlotRows *rows, double *counts);

/* From a row's scores: its log likelihood, and the derivatives of that by each score. */
static inline double
row_derivatives(double *scores, int width, int class, double weight, double *curvature)
{
	double log_probability = scores_to_probabilities(scores, width, class);

	/* Scores of three or more classes have one degree of freedom too many; this allows for it. */
	double stretch = width == 1 ? weight : weight * width / (width - 1);

	for (int k = 0; k < width; k++)
	{
		curvature[k] = stretch * scores[k] * (1 - scores[k]);
		scores[k] = weight * ((k == score_of_class(width, class)) - scores[k]);
	}
	return weight * log_probability;
}

/* Calls function(..., width) with a constant for a small width, so that its loops are unrolled. */
#define WITH_CONSTANT_WIDTH(width, function, ...)                                                  \
	((width) == 1	? function(__VA_ARGS__, 1)                                                     \
	 : (width) == 3 ? function(__VA_ARGS__, 3)                                                     \
	 : (width) == 4 ? function(__VA_ARGS__, 4)                                                     \
	 : (width) == 5 ? function(__VA_ARGS__, 5)                                                     \
	 : (width) == 6 ? function(__VA_ARGS__, 6)                                                     \
					: function(__VA_ARGS__, width))

#define SMALL_WIDTH 6

#endif
