/*
 * Puts boxes in layers, and orders each layer so that few links cross.
 */
#include "formats/pictures/layout.h"

#define SWEEPS 24

static void
add_neighbor(Slot *slot, int side, Slot *other)
{
	reserve_array(CurrentMemoryContext, Slot *, slot->near[side], slot->capacity[side],
				  slot->n_near[side] + 1);
	slot->near[side][slot->n_near[side]++] = other;
}

static void
join(Slot *left, Slot *right)
{
	add_neighbor(left, 1, right);
	add_neighbor(right, 0, left);
}

/*
 * Gives each box a layer after those of its parents. A cycle is broken at the box with the fewest
 * parents still to be placed.
 */
static Slot **
longest_paths(const Layout *layout)
{
	Slot **order = new_array(Slot *, layout->n_boxes);

	/* Here a rank counts the parents still awaited, and is -1 once the box has its turn. */
	for (int b = 0; b < layout->n_boxes; b++)
		layout->boxes[b]->rank = layout->boxes[b]->n_near[0];
	for (int i = 0; i < layout->n_boxes; i++)
	{
		Slot *next = layout->boxes[0];

		CHECK_FOR_INTERRUPTS();
		for (int b = 1; b < layout->n_boxes; b++)
			if (layout->boxes[b]->rank >= 0 &&
				(next->rank < 0 || layout->boxes[b]->rank < next->rank))
				next = layout->boxes[b];
		order[i] = next;
		next->rank = -1;
		for (int side = 0; side < 2; side++)
			for (int k = 0; k < next->n_near[side]; k++)
			{
				Slot *other = next->near[side][k];

				if (other->rank < 0)
					continue;
				other->rank -= side;
				other->layer = Max(other->layer, next->layer + 1);
			}
	}
	return order;
}

/* Moves a box to the right if that shortens more links than it lengthens. */
static void
pull_right(Slot *box)
{
	int nearest = INT_MAX;
	int balance = 0;

	for (int side = 0; side < 2; side++)
		for (int k = 0; k < box->n_near[side]; k++)
		{
			int layer = box->near[side][k]->layer;

			balance += layer > box->layer ? 1 : -1;
			if (layer > box->layer)
				nearest = Min(nearest, layer);
		}
	if (balance > 0)
		box->layer = nearest - 1;
}

static void
assign_layers(Layout *layout)
{
	Slot **order;
	double n_slots = 0;

	for (int i = 0; i < layout->n_links; i++)
		join(layout->boxes[layout->links[i].from], layout->boxes[layout->links[i].to]);
	order = longest_paths(layout);
	for (int b = layout->n_boxes - 1; b >= 0; b--)
	{
		pull_right(order[b]);
		layout->n_layers = Max(layout->n_layers, order[b]->layer + 1);
		order[b]->n_near[0] = order[b]->n_near[1] = 0;
	}
	for (int i = 0; i < layout->n_links; i++)
	{
		Link *link = &layout->links[i];
		int span = layout->boxes[link->to]->layer - layout->boxes[link->from]->layer;

		link->reversed = span < 0;
		link->n_slots = abs(span) + 1;
		n_slots += link->n_slots;
	}
	/* A slot also has two lists of neighbors, and a stretch of the drawing. */
	memory_require(n_slots * (sizeof(Slot) + 512), "the picture", "export the model as \"dot\"");
	layout->layers = new_array(Layer, layout->n_layers);
}

static void
route(const Layout *layout, Link *link)
{
	int last = link->n_slots - 1;

	CHECK_FOR_INTERRUPTS();
	link->slots = new_array(Slot *, link->n_slots);
	link->slots[0] = layout->boxes[link->reversed ? link->to : link->from];
	link->slots[last] = layout->boxes[link->reversed ? link->from : link->to];
	for (int i = 1; i < last; i++)
	{
		link->slots[i] = new_object(Slot);
		link->slots[i]->layer = link->slots[0]->layer + i;
		link->slots[i]->rank = -1;
	}
	for (int i = 0; i < last; i++)
		join(link->slots[i], link->slots[i + 1]);
}

/*
 * Adds slots to their layers depth first, which leaves a tree with no crossing and keeps separate
 * parts apart.
 */
static void
add_depth_first(Layout *layout, Slot *start)
{
	int64 capacity = 1;
	Slot **stack = copy_array(Slot *, &start, 1);

	for (int64 n = 1; n > 0;)
	{
		Slot *slot = stack[--n];
		Layer *layer = &layout->layers[slot->layer];

		CHECK_FOR_INTERRUPTS();
		if (slot->rank >= 0)
			continue;
		reserve_array(CurrentMemoryContext, Slot *, layer->slots, layer->capacity, layer->n + 1);
		slot->rank = layer->n++;
		layer->slots[slot->rank] = slot;
		reserve_array(CurrentMemoryContext, Slot *, stack, capacity,
					  n + slot->n_near[0] + slot->n_near[1]);
		for (int side = 0; side < 2; side++)
			for (int k = slot->n_near[side] - 1; k >= 0; k--)
				stack[n++] = slot->near[side][k];
	}
	memory_free(stack);
}

int
compare_slots(const void *a, const void *b)
{
	const Slot *one = *(Slot *const *) a;
	const Slot *other = *(Slot *const *) b;

	if (one->key != other->key)
		return one->key < other->key ? -1 : 1;
	return one->rank - other->rank;
}

static void
sort_layer(Layer *layer)
{
	if (layer->n > 1)
		qsort(layer->slots, layer->n, sizeof(Slot *), compare_slots);
	for (int i = 0; i < layer->n; i++)
		layer->slots[i]->rank = i;
}

/* Sorts by the mean rank of the neighbors on one side; a slot with none follows the one above. */
static void
follow_neighbors(Layer *layer, int side)
{
	double key = -1;

	for (int i = 0; i < layer->n; i++)
	{
		Slot *slot = layer->slots[i];
		double sum = 0;

		for (int k = 0; k < slot->n_near[side]; k++)
			sum += slot->near[side][k]->rank;
		if (slot->n_near[side] > 0)
			key = sum / slot->n_near[side];
		slot->key = key;
	}
	sort_layer(layer);
}

static int64
gain_of_swap(const Slot *upper, const Slot *lower)
{
	int64 gain = 0;

	for (int side = 0; side < 2; side++)
		for (int i = 0; i < upper->n_near[side]; i++)
		{
			CHECK_FOR_INTERRUPTS();
			for (int j = 0; j < lower->n_near[side]; j++)
			{
				int drop = upper->near[side][i]->rank - lower->near[side][j]->rank;

				gain += (drop > 0) - (drop < 0);
			}
		}
	return gain;
}

static void
swap_neighbors(Layer *layer)
{
	for (int i = 1; i < layer->n; i++)
		for (int j = i; j > 0 && gain_of_swap(layer->slots[j - 1], layer->slots[j]) > 0; j--)
		{
			Slot *rising = layer->slots[j];

			layer->slots[j] = layer->slots[j - 1];
			layer->slots[j - 1] = rising;
			layer->slots[j]->rank++;
			rising->rank--;
		}
}

/* Counts the links so far that end lower, in a Fenwick tree over the next layer from its foot. */
static int64
crossings_after(const Layer *layer)
{
	int n = layer[1].n;
	int *tree = new_array(int, n + 1);
	int64 crossings = 0;

	for (int i = 0; i < layer->n; i++)
	{
		const Slot *slot = layer->slots[i];

		for (int k = 0; k < slot->n_near[1]; k++)
			for (int at = n - slot->near[1][k]->rank - 1; at > 0; at -= at & -at)
				crossings += tree[at];
		for (int k = 0; k < slot->n_near[1]; k++)
			for (int at = n - slot->near[1][k]->rank; at <= n; at += at & -at)
				tree[at]++;
	}
	memory_free(tree);
	return crossings;
}

/* The best order so far waits in each slot's y, which is not yet in use. */
static void
keep_if_best(const Layout *layout, int64 *fewest)
{
	int64 crossings = 0;

	for (int l = 0; l + 1 < layout->n_layers; l++)
		crossings += crossings_after(&layout->layers[l]);
	if (crossings >= *fewest)
		return;
	*fewest = crossings;
	for (int l = 0; l < layout->n_layers; l++)
		for (int i = 0; i < layout->layers[l].n; i++)
			layout->layers[l].slots[i]->y = i;
}

static void
reduce_crossings(Layout *layout)
{
	int64 fewest = PG_INT64_MAX;
	int n = layout->n_layers;

	keep_if_best(layout, &fewest);
	for (int sweep = 0; sweep < SWEEPS && fewest > 0; sweep++)
	{
		for (int l = 1; l < n; l++)
			follow_neighbors(&layout->layers[sweep % 2 ? n - 1 - l : l], sweep % 2);
		for (int l = 0; l < n; l++)
			swap_neighbors(&layout->layers[l]);
		keep_if_best(layout, &fewest);
	}
	for (int l = 0; l < n; l++)
	{
		for (int i = 0; i < layout->layers[l].n; i++)
			layout->layers[l].slots[i]->key = layout->layers[l].slots[i]->y;
		sort_layer(&layout->layers[l]);
	}
}

/* A box with no link is left out, with a rank of -1. */
void
layout_layers(Layout *layout)
{
	assign_layers(layout);
	for (int i = 0; i < layout->n_links; i++)
		route(layout, &layout->links[i]);
	for (int b = 0; b < layout->n_boxes; b++)
		if (layout->boxes[b]->n_near[0] == 0 && layout->boxes[b]->n_near[1] > 0)
			add_depth_first(layout, layout->boxes[b]);
	reduce_crossings(layout);
}
