/*
 * A page holds the arrays of a SlotRows end to end, widest first, so it is read where it lies.
 */
#include "learn/logit/slot_pages.h"

/* A page has up to this many rows, and up to this many cells and scores. */
#define PAGE_ROWS 1024
#define PAGE_NUMBERS 65536

/* Finds the places of a row's inputs, as trees see them. */
typedef struct Placer
{
	int32 *inputs; /* the input of each slot */
	uint8 *usual;
	uint8 *places;
} Placer;

static Placer
placer_create(const Slots *slots, const int *usual)
{
	Placer placer = {new_array(int32, slots->n), new_array(uint8, slots->n_inputs),
					 new_array(uint8, slots->n_inputs)};

	for (int i = 0; i < slots->n_inputs; i++)
	{
		placer.usual[i] = (uint8) usual[i];
		for (int place = 0; place < slots->inputs[i].size; place++)
			placer.inputs[slots->inputs[i].first + place] = i;
	}
	return placer;
}

static const uint8 *
places_of(const Placer *placer, const SlotRows *rows, int r)
{
	CHECK_FOR_INTERRUPTS();
	memcpy(placer->places, placer->usual, rows->slots->n_inputs);
	for (int32 i = rows->starts[r]; i < rows->starts[r + 1]; i++)
	{
		int input = placer->inputs[rows->filled[i]];

		placer->places[input] = (uint8) (rows->filled[i] - rows->slots->inputs[input].first);
	}
	return placer->places;
}

static double *
offsets_of(const Forest *forest, const Placer *placer, const SlotRows *rows)
{
	double *offsets = new_array(double, (int64) rows->n * forest->width);

	for (int r = 0; r < rows->n; r++)
		forest_add_scores(forest, places_of(placer, rows, r), offsets + (size_t) r * forest->width);
	return offsets;
}

typedef struct Paging
{
	SlotPages *pages;
	const Schema *schema;
	int target;
	const Forest *forest;
	Placer placer;
	Batch *batch;
} Paging;

static void
put(StringInfo page, const void *items, size_t n, size_t size)
{
	appendBinaryStringInfo(page, items, (int) (n * size));
}

static void
write_page(const Paging *paging)
{
	const SlotRows *shape = &paging->pages->page;
	size_t width = shape->slots->width;
	int64 n = paging->batch->n_rows;
	SlotRows *rows = slot_rows_create(shape->slots, shape->usual, (int) n,
									  n * shape->slots->n_inputs + paging->batch->n_items);
	StringInfo page = makeStringInfo();

	slot_rows_append(rows, paging->batch, paging->target);
	put(page, &n, 1, sizeof(n));
	put(page, rows->weights, n, sizeof(double));
	if (paging->pages->has_offsets)
		put(page, offsets_of(paging->forest, &paging->placer, rows), n * width, sizeof(double));
	put(page, rows->classes, n, sizeof(int32));
	put(page, rows->starts, n + 1, sizeof(int32));
	put(page, rows->filled, rows->starts[n], sizeof(int32));
	spool_append(paging->pages->spool, page);
	tally_batch(&paging->pages->tally, shape->slots, paging->batch, paging->batch->repeats);
	batch_clear(paging->batch);
}

static void
add_row(void *argument, Value *row, double weight, double repeats)
{
	const Paging *paging = argument;

	batch_append(paging->batch, paging->schema, row, weight, repeats);
	if (batch_is_full(paging->batch))
		write_page(paging);
}

SlotPages *
slot_pages_build(const Rows *rows, int target, const Logit *logit, const int *usual)
{
	const Slots *slots = logit->slots;
	const Schema *schema = rows->recoding->to;
	int page_rows = Min(PAGE_ROWS, 1 + PAGE_NUMBERS / (slots->n_inputs + slots->width));
	SlotPages *pages = new_object(SlotPages);
	Paging paging = {pages,
					 schema,
					 target,
					 logit->forest,
					 placer_create(slots, usual),
					 batch_create(schema, page_rows)};

	*pages = (SlotPages){{slots, usual},
						 logit->forest->n_trees > 0,
						 spool_create(rows_budget()),
						 tally_create(slots)};
	rows_visit(rows, add_row, &paging);
	write_page(&paging);
	return pages;
}

static void *
take(StringInfo page, size_t n, size_t size)
{
	void *items = page->data + page->cursor;

	page->cursor += (int) (n * size);
	return items;
}

const SlotRows *
slot_pages_read(SlotPages *pages, int index)
{
	SlotRows *rows = &pages->page;
	StringInfoData page;
	size_t n;

	if (index >= spool_length(pages->spool))
		return NULL;
	page = spool_read(pages->spool, index);
	n = *(int64 *) take(&page, 1, sizeof(int64));
	rows->n = (int) n;
	rows->weights = take(&page, n, sizeof(double));
	if (pages->has_offsets)
		rows->offsets = take(&page, n * rows->slots->width, sizeof(double));
	rows->classes = take(&page, n, sizeof(int32));
	rows->starts = take(&page, n + 1, sizeof(int32));
	rows->filled = take(&page, rows->starts[n], sizeof(int32));
	return rows;
}

void
forest_meet_rows(Forest *forest, SlotRows *rows)
{
	Placer placer = placer_create(rows->slots, rows->usual);
	double *weights = new_array(double, forest->n_nodes);

	for (int r = 0; r < rows->n; r++)
	{
		const uint8 *places = places_of(&placer, rows, r);

		for (int tree = 0; tree < forest->n_trees; tree++)
			for (const TreeNode *node = &forest->nodes[forest->roots[tree]];
				 node->split.input >= 0;)
			{
				int child = node->children + split_side(&node->split, places[node->split.input]);

				weights[child] += rows->weights[r];
				node = &forest->nodes[child];
			}
	}
	for (int i = 0; i < forest->n_nodes; i++)
	{
		TreeNode *node = &forest->nodes[i];

		if (node->split.input >= 0)
			node->share = weights[node->children + 1] /
						  fmax(weights[node->children] + weights[node->children + 1], 1e-300);
	}
	forest_average(forest);
	rows->offsets = offsets_of(forest, &placer, rows);
}
