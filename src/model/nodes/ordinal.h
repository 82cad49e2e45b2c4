/*
 * Making a table ordinal, and storing its scale.
 */
#ifndef BAYES_ORDINAL_H
#define BAYES_ORDINAL_H

#include "model/nodes/node.h"
#include "model/nodes/ordinal_fit.h"

/* With fewer points, order restricts nothing. A step of the fit costs the cube of their number. */
#define FEWEST_SCALE_POINTS 3
#define MOST_SCALE_POINTS 101

/*
 * "positions" has a number for each state, or NaN, and is not copied. They must put a permitted
 * number of points on the scale, and not all in one place.
 */
extern void node_make_ordinal(ModelNode *node, const double *positions);

/* Makes the next fit independent of earlier ones, from whose coefficients it would start. */
extern void ordinal_forget(const ModelNode *node);

/* Whether two nodes of one kind and width have the same scale, or none. */
extern bool nodes_share_scale(const ModelNode *a, const ModelNode *b);

#endif
