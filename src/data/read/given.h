/*
 * What a row says of a variable beyond its coded value. A conditional model has an effect for a
 * question that was skipped, so it must tell that from one that was not asked.
 */
#ifndef BAYES_READ_GIVEN_H
#define BAYES_READ_GIVEN_H

#include "data/read/coder.h"

/*
 * All zero when the row's own value says everything: it is an answer, or else a gap (NULL, a blank
 * or a missing code). Otherwise the row's own value is unknown.
 */
typedef struct Given
{
	/* The key or column is not there, or it names no state or number. */
	bool absent;

	/*
	 * The distinct values that a list or soft evidence allows, each with a positive likelihood. One
	 * of them is unknown if a missing code was listed.
	 */
	int n;
	const Value *values;
	const double *likelihoods;

	const double *range; /* NULL, or the lowest and highest value of a number */
} Given;

static inline bool
given_is_several(const Given *given)
{
	return given->n > 0 || given->range != NULL;
}

/*
 * Both read an array of the values that are possible, or an object that gives each a likelihood.
 * The second gives a likelihood for each state of a categorical variable.
 */
extern Given given_list(Coder *coder, const Json *list);
extern double *state_likelihoods(Coder *coder, const Json *list);

#endif
