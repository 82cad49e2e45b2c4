/*
 * The heaviest directed forest in a dense graph.
 */
#ifndef BAYES_ARBORESCENCE_H
#define BAYES_ARBORESCENCE_H

#include "base/base.h"

/*
 * weights[child * n + parent] is the gain of an edge, or -INFINITY if it is barred. The diagonal
 * holds the finite gain of having no parent. Returns each node's parent or -1, and overwrites the
 * weights.
 */
extern int *heaviest_forest(double *weights, int n);

#endif
