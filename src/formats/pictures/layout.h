/*
 * Layered layout of a graph, from left to right (Sugiyama, Tagawa and Toda, 1981).
 */
#ifndef BAYES_LAYOUT_H
#define BAYES_LAYOUT_H

#include "base/base.h"

/* A box, or the room kept for a link where it passes through a layer. */
typedef struct Slot
{
	double width;
	double height;
	double x; /* of the left side */
	double y; /* of the middle */
	int layer;
	int rank; /* in the layer, from the top */
	double key;
	int n_near[2]; /* neighbors in the layers before and after */
	int64 capacity[2];
	struct Slot **near[2];
} Slot;

typedef struct Link
{
	int from;
	int to;
	bool reversed; /* it closes a cycle, so it points to the left */
	int n_slots;
	Slot **slots; /* its course from left to right, both boxes included */
} Link;

typedef struct Layer
{
	int n;
	int64 capacity;
	Slot **slots;
	double x;
	double width;
} Layer;

/* The caller gives the boxes' sizes and the links' ends. Links may form cycles, but not loops. */
typedef struct Layout
{
	int n_boxes;
	Slot **boxes;
	int n_links;
	Link *links;
	int n_layers;
	Layer *layers;
	double width;
	double height;
} Layout;

/* Boxes with no link go in a grid below the rest, in the order of their keys. */
extern void layout_arrange(Layout *layout);

/* Its first steps, in layers.c: all but the coordinates. */
extern void layout_layers(Layout *layout);
extern int compare_slots(const void *a, const void *b);

#endif
