/*
 * The order of answers such as "Strongly agree", "Rarely" or "$25,000 to $49,999".
 */
#ifndef BAYES_RATINGS_H
#define BAYES_RATINGS_H

#include "base/base.h"

/* If all the labels lie on one scale, these put them in order, lowest first, and return true. */
extern bool order_ratings(const char **labels, int n);
extern bool order_bands(const char **labels, int n);

#endif
