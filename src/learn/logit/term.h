/*
 * One input's share of an additive logit, and its prior.
 *
 * The effect in a slot is a part of its own, plus a combination of a few shapes that run across the
 * slots: a slope, waves that add up to a random walk, and the gap. Every coefficient has a normal
 * prior about zero, with a variance for each of those four parts.
 *
 * A term works on one score at a time. Its vectors list the slots' own parts, then the shapes.
 */
#ifndef BAYES_TERM_H
#define BAYES_TERM_H

#include "learn/logit/binning.h"

typedef enum Part
{
	PART_OWN,
	PART_SLOPE,
	PART_WALK,
	PART_GAP,
	N_PARTS
} Part;

/* Terms of one family pool what they learn about their variances. */
typedef enum TermFamily
{
	FAMILY_NOMINAL,
	FAMILY_ORDERED,
	FAMILY_ITEMS,
	N_FAMILIES
} TermFamily;

#define MAX_SHAPES 24

typedef struct Term
{
	const Input *input;
	TermFamily family;
	int n_slots;
	int n_shapes;	/* the last is a constant, which stands for the intercept and has no prior */
	double *shapes; /* each in turn, with a value for each slot */
	Part parts[MAX_SHAPES];
	bool has[N_PARTS];
	double variances[N_PARTS];

	/*
	 * Under clusters, its rows tell only as much as this many times fewer would. The variances are
	 * divided by it, which gives the same mode as dividing the likelihood.
	 */
	double design_effect;
} Term;

/* A term's curvature in one score, with the other terms held still, factored for solving. */
typedef struct Block
{
	double *curvature; /* of the likelihood, in each slot */
	double *factor;
} Block;

/* For each part: the squared length of its coefficients, and how many of them the rows determine.
 */
typedef struct PartSums
{
	double squares[N_PARTS];
	double determined[N_PARTS];
} PartSums;

static inline int
term_size(const Term *term)
{
	return term->n_slots + term->n_shapes;
}

extern void term_init(Term *term, const Binning *binning, int index, const Variable *var);

/* From coefficients to the slots' effects, and from a gradient by those back to one by these. */
extern void term_expand(const Term *term, const double *coefficients, double *effects, int stride);
extern void term_contract(const Term *term, const double *by_slot, int stride, double *gradient);

/* Adds the prior's gradient, and returns its log density but for a constant. */
extern double term_prior(const Term *term, const double *coefficients, double *gradient);

extern void block_factor(const Term *term, Block *block);
extern void block_solve(const Term *term, const Block *block, double *vector);
extern void block_add_sums(const Term *term, const Block *block, const double *coefficients,
						   PartSums *sums);

#endif
