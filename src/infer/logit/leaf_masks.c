/*
 * A tree's leaves are the bits of a word, numbered so that at every split those on the side of the
 * input's usual place come first. A place on the other side rules them out. The row's leaf is the
 * first that none of its places rules out, so a row costs one mask for each of its unusual places,
 * with the words of many trees side by side.
 */
#include "infer/logit/leaf_masks.h"

#include "math/lanes.h"
#include "math/vector.h"
#include "port/pg_bitutils.h"

/* Walking the trees takes about as long as applying this many masks. */
#define MOST_MASKS_A_ROW 200

/* The masks take at most this share of bayes.max_memory, since a query may use several models. */
#define SHARE_OF_MEMORY 0.25

#define WORDS 8

StaticAssertDecl(MAX_TREE_DEPTH <= 5, "a tree's leaves must fit in a word");

typedef uint32 Words __attribute__((vector_size(WORDS * sizeof(uint32))));

/* A cache line of a mask: for each of its trees, the leaves that are ruled out. */
typedef struct Block
{
	Words halves[2];
} Block;

#define BLOCK_TREES (2 * WORDS)

/* Neighbouring places that no split parts share a mask. Mask 0, the usual place's, is empty. */
typedef struct InputMasks
{
	int input;
	int usual; /* place */
	int *by_place;
} InputMasks;

struct LeafMasks
{
	int n_trees;
	int width;
	int n_inputs; /* that are split */
	InputMasks *inputs;
	int n_masks;
	size_t n_blocks; /* in a mask */
	Block *blocks;
	const double **values; /* of each tree's leaves, in the order of their bits */
};

/* Marks each slot that some split parts from the one before, and each split input's first. */
static bool *
find_borders(const Logit *logit)
{
	const Forest *forest = logit->forest;
	bool *borders = new_array(bool, logit->slots->n);

	for (const TreeNode *node = forest->nodes; node < forest->nodes + forest->n_nodes; node++)
	{
		const Split *split = &node->split;
		const Input *input;

		CHECK_FOR_INTERRUPTS();
		if (split->input < 0)
			continue;
		input = &logit->slots->inputs[split->input];
		borders[input->first] = true;
		for (int place = 1; place < input->size; place++)
			borders[input->first + place] |=
				split_side(split, place) != split_side(split, place - 1);
	}
	return borders;
}

/* Numbers an input's masks, and returns the share of the training rows that need one. */
static double
add_input(LeafMasks *masks, const Logit *logit, int i, const bool *borders)
{
	const Input *input = &logit->slots->inputs[i];
	InputMasks *own = &masks->inputs[masks->n_inputs++];
	int *runs = new_array(int, input->size);
	double weights[MAX_BINS] = {0};
	int usual = 0;
	int run = -1;

	*own = (InputMasks){i, 0, runs};
	for (int place = 0; place < input->size; place++)
	{
		runs[place] = run += borders[input->first + place];
		weights[run] += slot_weight(logit, input->first + place);
		if (weights[run] > weights[usual])
		{
			usual = run;
			own->usual = place;
		}
	}
	for (int place = 0; place < input->size; place++)
		own->by_place[place] =
			runs[place] == usual ? 0 : masks->n_masks + runs[place] - (runs[place] > usual);
	masks->n_masks += run;
	return fmax(1 - weights[usual] / slot_weight(logit, 0), 0);
}

/* The numbering of one tree's leaves. */
typedef struct Numbering
{
	LeafMasks *masks;
	const Logit *logit;
	const InputMasks **by_input;
	int tree;
	int n_leaves;
	double *next; /* room for a leaf's values */
} Numbering;

static void
rule_out(const Numbering *numbering, int mask, uint32 leaves)
{
	const LeafMasks *masks = numbering->masks;
	int tree = numbering->tree;
	Block *block = &masks->blocks[mask * masks->n_blocks + tree / BLOCK_TREES];

	block->halves[tree / WORDS % 2][tree % WORDS] |= leaves;
}

/* Returns the bits of the leaves below a node. */
static uint32
number_leaves(Numbering *numbering, int at)
{
	const Forest *forest = numbering->logit->forest;
	const TreeNode *node = &forest->nodes[at];
	const InputMasks *own;
	uint32 first;
	int side;

	if (node->split.input < 0)
	{
		set_equal(numbering->next, node_values(forest, at), forest->width);
		numbering->next += forest->width;
		return 1U << numbering->n_leaves++;
	}
	own = numbering->by_input[node->split.input];
	side = split_side(&node->split, own->usual);
	first = number_leaves(numbering, node->children + side);
	for (int place = 0; place < numbering->logit->slots->inputs[own->input].size; place++)
		if (split_side(&node->split, place) != side)
			rule_out(numbering, own->by_place[place], first);
	return first | number_leaves(numbering, node->children + 1 - side);
}

static void
fill_masks(LeafMasks *masks, const Logit *logit, int64 n_values)
{
	Numbering numbering = {masks, logit, new_array(const InputMasks *, logit->slots->n_inputs),
						   .next = new_array(double, n_values)};

	masks->blocks =
		(Block *) TYPEALIGN(sizeof(Block), new_array(Block, masks->n_masks * masks->n_blocks + 1));
	masks->values = new_array(const double *, masks->n_trees);
	for (int i = 0; i < masks->n_inputs; i++)
		numbering.by_input[masks->inputs[i].input] = &masks->inputs[i];
	for (; numbering.tree < masks->n_trees; numbering.tree++)
	{
		CHECK_FOR_INTERRUPTS();
		masks->values[numbering.tree] = numbering.next;
		numbering.n_leaves = 0;
		number_leaves(&numbering, logit->forest->roots[numbering.tree]);
	}
	pfree(numbering.by_input);
}

LeafMasks *
leaf_masks_create(const Logit *logit)
{
	const Forest *forest = logit->forest;
	const Slots *slots = logit->slots;
	int64 n_values = (int64) (forest->n_nodes + forest->n_trees) / 2 * forest->width;
	LeafMasks *masks = new_object(LeafMasks);
	bool *borders = find_borders(logit);
	double masks_a_row = 0;
	double bytes;

	*masks = (LeafMasks){forest->n_trees, forest->width,
						 .inputs = new_array(InputMasks, slots->n_inputs), .n_masks = 1,
						 .n_blocks = (forest->n_trees + BLOCK_TREES - 1) / BLOCK_TREES};
	for (int i = 0; i < slots->n_inputs; i++)
		if (borders[slots->inputs[i].first])
			masks_a_row += add_input(masks, logit, i, borders);
	pfree(borders);

	bytes = (double) masks->n_masks * (double) (masks->n_blocks * sizeof(Block)) +
			(double) n_values * sizeof(double);
	if (masks_a_row > MOST_MASKS_A_ROW || bytes > SHARE_OF_MEMORY * memory_limit())
		return NULL;
	fill_masks(masks, logit, n_values);
	return masks;
}

void
number_slot_masks(const LeafMasks *masks, const Slots *slots, int *by_slot)
{
	for (const InputMasks *own = masks->inputs; own < masks->inputs + masks->n_inputs; own++)
	{
		const Input *input = &slots->inputs[own->input];

		for (int place = 0; place < input->size; place++)
			if (by_slot[input->first + place] == 0)
				by_slot[input->first + place] = own->by_place[place];
	}
}

FOUR_LANES void
find_leaves(const LeafMasks *masks, const int *chosen, int n, const double **leaves)
{
	const double **values = masks->values;
	int n_trees = masks->n_trees;
	size_t width = masks->width;

	for (int first = 0; first < n_trees; first += BLOCK_TREES)
	{
		const Block *blocks = masks->blocks + first / BLOCK_TREES;
		Words low = ~(Words){0};
		Words high = low;
		uint32 left[BLOCK_TREES];

		for (int i = 0; i < n; i++)
		{
			low &= ~blocks[chosen[i] * masks->n_blocks].halves[0];
			high &= ~blocks[chosen[i] * masks->n_blocks].halves[1];
		}
		memcpy(left, &low, sizeof(low));
		memcpy(left + WORDS, &high, sizeof(high));
		for (int i = 0; i < Min(BLOCK_TREES, n_trees - first); i++)
			leaves[first + i] =
				values[first + i] + (uint32) pg_rightmost_one_pos32(left[i]) * width;
	}
}
