/*
 * Why a model prefers one class to the next. The "explain" operation of a form ranks the classes,
 * and then puts parts that add up to the log-odds of the first two.
 */
#ifndef BAYES_EXPLAIN_H
#define BAYES_EXPLAIN_H

#include "api/convert/output.h"
#include "api/scoring/scorer.h"

typedef struct Explanation
{
	Scorer *scorer;			   /* its "prepared" lists the variables, parents first */
	int classes[2];			   /* the best or the chosen one, and the likeliest other */
	Value *revealed;		   /* in a network, the values that have had their parts */
	double log_odds;		   /* the sum of the parts so far */
	const double *likelihoods; /* of the classes, from evidence on the target; or NULL */
	Output output;
} Explanation;

/*
 * Sets "classes" from the log probability of each, up to a constant, and overwrites those. False if
 * there is nothing to explain: the row is impossible, or there is only one class.
 */
extern bool explanation_rank(Explanation *why, double *logs);

/* The part that no variable gives has neither a variable nor a value. */
extern void explanation_put(Explanation *why, const char *variable, const char *value,
							double contribution);

extern void explain_network(Explanation *why, Value *row);
extern void explain_logit(Explanation *why, Value *row);

#endif
