/*
 * Where the states of a column lie, once it is known to be a rating scale.
 */
#ifndef BAYES_POSITIONS_H
#define BAYES_POSITIONS_H

#include "data/schema/variable.h"

typedef struct Positions
{
	double *of_states; /* from 0; NaN for a state that is off the scale */
	int n_points;	   /* the states on it */
	bool is_ordered;   /* if not, their positions mean nothing */
	bool is_uneven;	   /* numbers at unequal distances were put in equal steps */
} Positions;

extern Positions scale_positions(const Variable *var);

#endif
