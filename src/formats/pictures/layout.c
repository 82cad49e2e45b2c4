/*
 * Gives coordinates to ordered layers.
 */
#include "formats/pictures/layout.h"

#define BOX_GAP 14.0
#define LINK_GAP 9.0
#define LAYER_GAP 48.0
#define ROUNDS 40

/* Slots that touch, and so move as one. */
typedef struct Block
{
	int first;
	double sum;
	double weight;
} Block;

/*
 * Where a slot's neighbors pull it, as a block of one. Long links pull harder, which keeps them
 * straight.
 */
static Block
pull_of_neighbors(const Slot *slot, int index, double offset)
{
	Block block = {index, 0, 0};

	for (int side = 0; side < 2; side++)
		for (int k = 0; k < slot->n_near[side]; k++)
		{
			const Slot *other = slot->near[side][k];
			double pull = slot->height == 0 && other->height == 0 ? 4 : 1;

			block.sum += pull * (other->y - offset);
			block.weight += pull;
		}
	return block;
}

/*
 * Moves a layer's slots as near to their neighbors as their order and spacing allow, in least
 * squares. That is an isotonic regression on the offsets.
 */
static void
align_with_neighbors(Layer *layer)
{
	Block *blocks = new_array(Block, layer->n);
	int n = 0;
	double top = 0;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < layer->n; i++)
	{
		Slot *slot = layer->slots[i];
		double room = slot->height > 0 ? slot->height + BOX_GAP : LINK_GAP;
		Block block;

		slot->key = top + room / 2;
		top += room;
		block = pull_of_neighbors(slot, i, slot->key);
		for (; n > 0 && blocks[n - 1].sum / blocks[n - 1].weight > block.sum / block.weight; n--)
			block = (Block){blocks[n - 1].first, blocks[n - 1].sum + block.sum,
							blocks[n - 1].weight + block.weight};
		blocks[n++] = block;
	}
	for (int i = layer->n - 1; i >= 0; i--)
	{
		n -= blocks[n - 1].first > i;
		layer->slots[i]->y = layer->slots[i]->key + blocks[n - 1].sum / blocks[n - 1].weight;
	}
	memory_free(blocks);
}

static void
place_down(Layout *layout)
{
	int n = layout->n_layers;
	double top = INFINITY;

	for (int round = 0; round < ROUNDS; round++)
		for (int l = 0; l < n; l++)
			align_with_neighbors(&layout->layers[round % 2 ? n - 1 - l : l]);
	for (const Layer *layer = layout->layers; layer < layout->layers + n; layer++)
		if (layer->n > 0)
			top = Min(top, layer->slots[0]->y - layer->slots[0]->height / 2);
	for (const Layer *layer = layout->layers; layer < layout->layers + n; layer++)
		for (int i = 0; i < layer->n; i++)
		{
			Slot *slot = layer->slots[i];

			slot->y -= top;
			layout->height = Max(layout->height, slot->y + slot->height / 2);
		}
}

/* Steep links get a wider gap, or they would run together. */
static void
place_across(Layout *layout)
{
	double x = 0;

	for (Layer *layer = layout->layers; layer < layout->layers + layout->n_layers; layer++)
	{
		double drop = 0;

		if (layer->n == 0)
			continue;
		for (int i = 0; i < layer->n; i++)
		{
			const Slot *slot = layer->slots[i];

			layer->width = Max(layer->width, slot->width);
			for (int k = 0; k < slot->n_near[1]; k++)
				drop = Max(drop, fabs(slot->near[1][k]->y - slot->y));
		}
		for (int i = 0; i < layer->n; i++)
			layer->slots[i]->x = x + (layer->width - layer->slots[i]->width) / 2;
		layer->x = x;
		layout->width = x + layer->width;
		x = layout->width + LAYER_GAP + Min(drop / 5, 10 * LAYER_GAP);
	}
}

static void
place_grid(Layout *layout)
{
	Slot **loose = new_array(Slot *, layout->n_boxes);
	int n = 0;
	double width = 0;
	int columns;

	for (int b = 0; b < layout->n_boxes; b++)
		if (layout->boxes[b]->rank < 0)
		{
			loose[n++] = layout->boxes[b];
			layout->boxes[b]->rank = b;
			width = Max(width, layout->boxes[b]->width + BOX_GAP);
		}
	if (n == 0)
		return;
	qsort(loose, n, sizeof(Slot *), compare_slots);
	columns = (int) Max(ceil(sqrt(n * 4 * BOX_GAP / width)), layout->width / width);
	for (int first = 0; first < n; first += columns)
	{
		double top = layout->height > 0 ? layout->height + BOX_GAP : 0;

		for (int i = first; i < Min(n, first + columns); i++)
		{
			loose[i]->width = width - BOX_GAP;
			loose[i]->x = (i - first) * width;
			loose[i]->y = top + loose[i]->height / 2;
			layout->width = Max(layout->width, loose[i]->x + loose[i]->width);
			layout->height = Max(layout->height, top + loose[i]->height);
		}
	}
}

void
layout_arrange(Layout *layout)
{
	layout_layers(layout);
	place_down(layout);
	place_across(layout);
	place_grid(layout);
}
