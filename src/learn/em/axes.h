/*
 * A model's free parameters. The driver's coordinates include some that are fixed, shared or
 * implied by the others; an axis is one direction in which they can move.
 */
#ifndef BAYES_AXES_H
#define BAYES_AXES_H

#include "model/model.h"

/* "copies" of the driver's coordinates, a block apart, that move together. */
typedef struct Axis
{
	const ModelNode *node;
	int config;	 /* of the first copy; -1 if the kind of node lists its own free coordinates */
	int place;	 /* in its block */
	int64 first; /* among the coordinates */
	int copies;
} Axis;

/* In the order of the nodes, and of their blocks. */
typedef struct Axes
{
	int n;
	int64 capacity;
	Axis *items;
} Axes;

extern bool node_has_axes(const Model *model, const ModelNode *node);
extern Axes model_axes(const Model *model);

/* Moves the coordinates x, in the basis that the kind of node has chosen. */
extern void axis_step(const Axis *axis, double *x, double step);

/* Turns a gradient at x into the slope along each axis. */
extern void axes_slopes(const Axes *axes, const double *x, const double *gradient, double *slopes);

#endif
