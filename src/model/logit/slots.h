/*
 * The inputs of a logit model. Each state, bin, item and gap of an input has a slot, which holds an
 * effect on the score of each class. A row's scores are the sum of the effects in the slots that it
 * fills, and its probabilities are their softmax. Slot 0, which every row fills, is the intercept.
 */
#ifndef BAYES_SLOTS_H
#define BAYES_SLOTS_H

#include "data/schema/variable.h"

/* A number has at most this many bins, its gap included. */
#define MAX_BINS 255

typedef enum InputKind
{
	INPUT_STATES, /* a slot for each state */
	INPUT_BINS,	  /* a slot for each bin of a number */
	INPUT_ITEMS,  /* a slot for each item of a bag, of which a row fills any number */
	INPUT_LINE	  /* one slot, whose effect is multiplied by the number */
} InputKind;

typedef struct Input
{
	int var;
	InputKind kind;
	int first;	  /* slot */
	int size;	  /* in slots, of which the last is the gap's */
	double *cuts; /* of bins: size - 2 of them. A number equal to a cut lies above it */

	/* Of a line: its number is taken less the centre, over the scale. */
	double centre;
	double scale;
} Input;

typedef struct Slots
{
	int n;
	int n_classes;
	int width; /* the scores of a row: one for each class, or only the second's if there are two */
	int n_inputs;
	Input *inputs;
} Slots;

static inline int
input_gap(const Input *input)
{
	return input->size - 1;
}

/* What the effect in the slot of a value is multiplied by. */
static inline double
input_multiplier(const Input *input, Value value)
{
	return input->kind == INPUT_LINE && !isnan(value.number)
			   ? (value.number - input->centre) / input->scale
			   : 1;
}

/* The position of a state or a number among the input's slots. */
static inline int
input_place(const Input *input, Value value)
{
	const double *low = input->cuts;
	int n = input->size - 2;

	if (input->kind == INPUT_STATES)
		return value.code >= 0 ? value.code : input_gap(input);
	if (isnan(value.number))
		return input_gap(input);
	if (n <= 0)
		return 0;
	/* A mask, since compilers make a choice here into a branch that cannot be predicted. */
	for (; n > 1; n -= n / 2)
		low += n / 2 & -(low[n / 2 - 1] <= value.number);
	return (int) (low - input->cuts) + (*low <= value.number);
}

/* Turns scores into the probabilities of their classes, and returns the log probability of "class".
 */
static inline double
scores_to_probabilities(double *scores, int width, int class)
{
	double top = scores[0];
	double own;
	double total = 0;

	if (width == 1)
	{
		double odds = exp(-fabs(top));

		scores[0] = (top > 0 ? 1 : odds) / (1 + odds);
		return Min(class == 1 ? top : -top, 0) - log(1 + odds);
	}
	for (int k = 1; k < width; k++)
		top = Max(top, scores[k]);
	own = scores[class] - top;
	for (int k = 0; k < width; k++)
		total += scores[k] = exp(scores[k] - top);
	for (int k = 0; k < width; k++)
		scores[k] /= total;
	return own - log(total);
}

/*
 * In an ordinal model, the score less a threshold is the log-odds of the classes above it. A
 * class's probability is the difference of two such chances, written as a product so that nothing
 * cancels.
 */
static inline double
ordinal_log_probability(const double *thresholds, int n_thresholds, double score, int class)
{
	double sum = 0;

	if (class > 0)
		sum += scores_to_probabilities(&(double){score - thresholds[class - 1]}, 1, 1);
	if (class < n_thresholds)
		sum += scores_to_probabilities(&(double){score - thresholds[class]}, 1, 0);
	if (class > 0 && class < n_thresholds)
		sum += log(-expm1(thresholds[class - 1] - thresholds[class]));
	return sum;
}

/* The position of a class among the scores, or -1 for the first of two. */
static inline int
score_of_class(int width, int class)
{
	return width == 1 ? class - 1 : class;
}

extern Slots *slots_create(const Schema *schema, int target);

/* "cuts" are for INPUT_BINS alone. */
extern void slots_add(Slots *slots, const Schema *schema, int var, InputKind kind, double *cuts,
					  int n_cuts);

#endif
