/*
 * The order that a variable's states seem to have, such as "Under 18", "18-24", "25-34", "65+".
 */
#ifndef BAYES_SCALE_H
#define BAYES_SCALE_H

#include "data/schema/variable.h"

/*
 * Fills "codes" with the states that lie on a scale, lowest first, and returns how many they are;
 * or 0 if there is no scale. The order is a guess, so the caller must let the rows overrule it.
 */
extern int variable_scale(const Variable *var, int *codes);

#endif
