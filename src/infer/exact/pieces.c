/*
 * Cutting rows into pieces, and the pass over them. The cells of all the tables are numbered in one
 * sequence. As in the engine, a gap with no known descendant is dropped, with its table.
 */
#include "infer/exact/pieces.h"

#include "common/hashfn.h"
#include "infer/exact/circuit.h"
#include "math/lanes.h"
#include "math/special.h"
#include "math/vector.h"

/* The most memory for the circuits, and for the pieces among which repeats are being sought. */
#define MOST_BYTES (32.0 * 1024 * 1024)
#define PAGE_BYTES (32 * 1024)

/* A piece takes this much work, and this much more for each byte of its circuit. */
#define PIECE_WORK 30
#define WORK_PER_BYTE 0.5

#define ROWS DATASET_BATCH_ROWS

/* A page is a run of these, each rounded up to a multiple of eight bytes. */
typedef struct Piece
{
	double weights[2]; /* the rows' weight, and their number */
	int shape;
	int cells[FLEXIBLE_ARRAY_MEMBER]; /* as for circuit_expect */
} Piece;

/* A piece that is not yet in a page. */
typedef struct Waiting
{
	struct Waiting *next;
	Piece *piece;
} Waiting;

typedef struct Shape
{
	const Circuit *circuit; /* NULL if too large */
	int n_tables;
	Waiting *waiting;
} Shape;

struct Pieces
{
	const Model *model;
	int *starts;	  /* of each node's cells, and then their number */
	double *known[2]; /* the counts of tables in which a row has no gap, under either weight */
	int n_shapes;
	int64 capacity;
	Shape *shapes;
	Spool *pages;
	Spool *taken; /* a page for each batch */
	double rows_left;
	double work;
};

typedef struct Key
{
	const int *items;
	int n;
} Key;

typedef struct Entry
{
	Key key;
	uint32 hash;
	char status;
	union
	{
		int shape;
		Piece *piece;
	};
} Entry;

#define SH_PREFIX keys
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE Key
#define SH_KEY key
#define SH_HASH_KEY(table, key)                                                                    \
	hash_bytes((const unsigned char *) (key).items, (key).n * sizeof(int))
#define SH_EQUAL(table, a, b)                                                                      \
	((a).n == (b).n && memcmp((a).items, (b).items, (a).n * sizeof(int)) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* What a row makes of a node. */
#define IS_GAP 1	/* its variable is unknown */
#define IS_NEEDED 2 /* its variable is known, or has a known descendant */
#define HAS_GAP 4	/* some variable of its table is unknown */

typedef struct Cutter
{
	Pieces *pieces;
	double budget;
	int n;
	const int *order; /* parents first */
	int *sizes;
	TableScope *scopes;
	int *first_holder; /* by variable: where the tables that hold it start in "holders" */
	int *holders;

	MemoryContext circuits;
	MemoryContext shape_keys;
	keys_hash *shapes;
	MemoryContext window; /* of the waiting pieces */
	keys_hash *waiting;

	/* The present batch, by node and then by row. */
	int (*codes)[ROWS]; /* 0 for a gap */
	int (*cells)[ROWS];
	uint8 (*flags)[ROWS];

	/* The present row. */
	uint8 *unvisited; /* the flags; a search clears IS_GAP of a variable, IS_NEEDED of a table */
	int *gaps;
	int *shape_key;
	int *piece_keys; /* one after another */
} Cutter;

static size_t
piece_bytes(const Shape *shape)
{
	return DOUBLEALIGN(offsetof(Piece, cells) + shape->n_tables * sizeof(int));
}

static TableScope
scope_of(const Family *family)
{
	int n = family->n_given + 1;
	TableScope scope = {n, new_array(int, n), new_array(int, n)};
	int stride = family->width;

	scope.vars[0] = family->var;
	scope.strides[0] = 1;
	for (int i = 1; i < n; i++)
	{
		scope.vars[i] = family->given[n - 1 - i];
		scope.strides[i] = stride;
		stride *= family->sizes[n - 1 - i];
	}
	return scope;
}

static void
read_graph(Cutter *cutter, const Model *model)
{
	int n = cutter->n;

	cutter->order = part_order(model, model->nodes);
	cutter->sizes = new_array(int, n);
	cutter->scopes = new_array(TableScope, n);
	cutter->first_holder = new_array(int, n + 1);
	for (int v = 0; v < n; v++)
	{
		cutter->sizes[v] = model->schema->vars[v]->n_states;
		cutter->scopes[v] = scope_of(model->nodes[v]->family);
		for (int i = 0; i < cutter->scopes[v].n; i++)
			cutter->first_holder[cutter->scopes[v].vars[i]]++;
	}
	for (int v = 0; v < n; v++)
		cutter->first_holder[v + 1] += cutter->first_holder[v];
	cutter->holders = new_array(int, cutter->first_holder[n]);
	for (int v = 0; v < n; v++)
		for (int i = 0; i < cutter->scopes[v].n; i++)
			cutter->holders[--cutter->first_holder[cutter->scopes[v].vars[i]]] = v;
}

/* A hidden variable has no column. One with a single state is as good as known. */
FOUR_LANES static void
read_batch(const Cutter *cutter, const Batch *batch)
{
	int n = batch->n_rows;

	for (int v = 0; v < cutter->n; v++)
	{
		int *restrict codes = cutter->codes[v];
		uint8 *restrict flags = cutter->flags[v];
		const Value *column =
			v < batch->n_vars && cutter->sizes[v] > 1 ? batch_column(batch, v) : NULL;

		memset(flags, cutter->sizes[v] > 1 ? IS_GAP : IS_NEEDED, n);
		for (int r = 0; column != NULL && r < n; r++)
		{
			codes[r] = Max(column[r].code, 0);
			flags[r] = column[r].code == UNKNOWN ? IS_GAP : IS_NEEDED;
		}
	}
	for (int place = cutter->n - 1; place >= 0; place--)
	{
		int v = cutter->order[place];
		const TableScope *scope = &cutter->scopes[v];
		int *restrict cells = cutter->cells[v];
		uint8 *restrict flags = cutter->flags[v];

		for (int r = 0; r < n; r++)
		{
			cells[r] = cutter->pieces->starts[v] + cutter->codes[v][r];
			flags[r] |= (flags[r] & IS_GAP) * HAS_GAP;
		}
		for (int i = 1; i < scope->n; i++)
		{
			const int *codes = cutter->codes[scope->vars[i]];
			uint8 *restrict of_parent = cutter->flags[scope->vars[i]];
			int stride = scope->strides[i];

			for (int r = 0; r < n; r++)
			{
				cells[r] += stride * codes[r];
				flags[r] |= (of_parent[r] & IS_GAP) * HAS_GAP;
				of_parent[r] |= flags[r] & IS_NEEDED;
			}
		}
	}
}

/* Gathers the gaps and tables that are joined to one gap. The tables follow in the shape's key. */
static CircuitShape
search_piece(const Cutter *cutter, int first)
{
	uint8 *unvisited = cutter->unvisited;
	int *gaps = cutter->gaps;
	int *tables = cutter->shape_key + 1;
	int n_gaps = 1;
	int n_tables = 0;

	gaps[0] = first;
	unvisited[first] &= ~IS_GAP;
	for (int g = 0; g < n_gaps; g++)
		for (int h = cutter->first_holder[gaps[g]]; h < cutter->first_holder[gaps[g] + 1]; h++)
		{
			int table = cutter->holders[h];
			const TableScope *scope = &cutter->scopes[table];

			if (!(unvisited[table] & IS_NEEDED))
				continue;
			unvisited[table] &= ~IS_NEEDED;
			tables[n_tables++] = table;
			for (int i = 0; i < scope->n; i++)
			{
				gaps[n_gaps] = scope->vars[i];
				n_gaps += unvisited[scope->vars[i]] & IS_GAP;
				unvisited[scope->vars[i]] &= ~IS_GAP;
			}
		}
	return (CircuitShape){n_gaps, gaps, n_tables, tables};
}

static bool
is_full(const Cutter *cutter, MemoryContext context, MemoryContext other)
{
	return (double) (MemoryContextMemAllocated(context, false) +
					 (other != NULL ? MemoryContextMemAllocated(other, false) : 0)) >
		   cutter->budget;
}

/* Returns the number of the shape, or -1 if it has no circuit. */
static int
find_shape(const Cutter *cutter, const CircuitShape *wanted)
{
	Pieces *pieces = cutter->pieces;
	Key key = {cutter->shape_key, 1 + wanted->n_tables + wanted->n_gaps};
	Entry *entry;
	bool found;

	cutter->shape_key[0] = wanted->n_tables;
	memcpy(cutter->shape_key + 1 + wanted->n_tables, wanted->gaps, wanted->n_gaps * sizeof(int));
	entry = keys_lookup(cutter->shapes, key);
	if (entry == NULL)
	{
		if (is_full(cutter, cutter->circuits, cutter->shape_keys))
			return -1;
		key.items = memcpy(MemoryContextAlloc(cutter->shape_keys, key.n * sizeof(int)), key.items,
						   key.n * sizeof(int));
		entry = keys_insert(cutter->shapes, key, &found);
		entry->shape = pieces->n_shapes;
		reserve_array(cutter->circuits, Shape, pieces->shapes, pieces->capacity, entry->shape + 1);
		pieces->shapes[pieces->n_shapes++] =
			(Shape){circuit_compile(wanted, cutter->scopes, cutter->sizes, cutter->circuits),
					wanted->n_tables};
	}
	return pieces->shapes[entry->shape].circuit != NULL ? entry->shape : -1;
}

static void
add_piece(const Cutter *cutter, Key key, double weight, double repeats)
{
	bool found;
	Entry *entry = keys_insert(cutter->waiting, key, &found);

	if (!found)
	{
		Shape *shape = &cutter->pieces->shapes[key.items[0]];
		Waiting *waiting =
			MemoryContextAllocZero(cutter->window, sizeof(Waiting) + piece_bytes(shape));

		*waiting = (Waiting){shape->waiting, (Piece *) (waiting + 1)};
		shape->waiting = waiting;
		cutter->pieces->work += PIECE_WORK + WORK_PER_BYTE * (double) circuit_bytes(shape->circuit);
		entry->piece = waiting->piece;
		entry->key.items = memcpy((char *) waiting->piece + offsetof(Piece, shape), key.items,
								  key.n * sizeof(int));
	}
	entry->piece->weights[0] += weight;
	entry->piece->weights[1] += repeats;
}

/* Returns false, and adds nothing, if some piece has no circuit. */
static bool
cut_row(const Cutter *cutter, int r, double weight, double repeats)
{
	Pieces *pieces = cutter->pieces;
	int *end = cutter->piece_keys;

	for (int v = 0; v < cutter->n; v++)
		cutter->unvisited[v] = cutter->flags[v][r];
	for (int v = 0; v < cutter->n; v++)
		if ((cutter->unvisited[v] & (IS_GAP | IS_NEEDED)) == (IS_GAP | IS_NEEDED))
		{
			CircuitShape shape = search_piece(cutter, v);

			if ((*end++ = find_shape(cutter, &shape)) < 0)
				return false;
			for (int t = 0; t < shape.n_tables; t++)
				*end++ = cutter->cells[shape.tables[t]][r];
		}
	for (Key key = {cutter->piece_keys}; key.items < end; key.items += key.n)
	{
		key.n = 1 + pieces->shapes[key.items[0]].n_tables;
		add_piece(cutter, key, weight, repeats);
	}
	for (int v = 0; v < cutter->n; v++)
	{
		double is_known = !(cutter->flags[v][r] & HAS_GAP);

		pieces->known[0][cutter->cells[v][r]] += is_known * weight;
		pieces->known[1][cutter->cells[v][r]] += is_known * repeats;
	}
	return true;
}

/* Writes out the waiting pieces shape by shape, so that a pass fetches each circuit once. */
static void
close_window(Cutter *cutter)
{
	Pieces *pieces = cutter->pieces;
	StringInfoData page;

	initStringInfo(&page);
	for (int s = 0; s < pieces->n_shapes; s++)
		for (Shape *shape = &pieces->shapes[s]; shape->waiting != NULL;
			 shape->waiting = shape->waiting->next)
		{
			if (page.len > 0 && page.len + piece_bytes(shape) > PAGE_BYTES)
			{
				CHECK_FOR_INTERRUPTS();
				spool_append(pieces->pages, &page);
				resetStringInfo(&page);
			}
			appendBinaryStringInfo(&page, (char *) shape->waiting->piece, (int) piece_bytes(shape));
		}
	if (page.len > 0)
		spool_append(pieces->pages, &page);
	pfree(page.data);
	MemoryContextReset(cutter->window);
	cutter->waiting = keys_create(cutter->window, ROWS, NULL);
}

static void
cut_rows(Pieces *pieces, Dataset *rows, double budget)
{
	int n = pieces->model->n_nodes;
	Cutter cutter = {pieces, fmin(budget, MOST_BYTES), n};
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller;
	const Batch *batch;

	cutter.circuits = memory_context(CurrentMemoryContext);
	caller = MemoryContextSwitchTo(scratch);
	read_graph(&cutter, pieces->model);
	cutter.shape_keys = memory_context(scratch);
	cutter.shapes = keys_create(cutter.shape_keys, ROWS, NULL);
	cutter.window = memory_context(scratch);
	cutter.waiting = keys_create(cutter.window, ROWS, NULL);
	cutter.codes = (int(*)[ROWS]) new_array(int, (int64) n *ROWS);
	cutter.cells = (int(*)[ROWS]) new_array(int, (int64) n *ROWS);
	cutter.flags = (uint8(*)[ROWS]) new_array(uint8, (int64) n * ROWS);
	cutter.unvisited = new_array(uint8, n);
	cutter.gaps = new_array(int, n + 1);
	cutter.shape_key = new_array(int, 2 * n + 1);
	cutter.piece_keys = new_array(int, 2 * (int64) n);
	for (int b = 0; (batch = dataset_batch(rows, b)) != NULL; b++)
	{
		bool taken[ROWS];

		read_batch(&cutter, batch);
		for (int r = 0; r < batch->n_rows; r++)
		{
			if (is_full(&cutter, cutter.window, NULL))
				close_window(&cutter);
			taken[r] = cut_row(&cutter, r, batch->weights[r], batch->repeats[r]);
			pieces->rows_left += !taken[r];
		}
		spool_append(pieces->taken, &(StringInfoData){(char *) taken, batch->n_rows});
	}
	close_window(&cutter);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/*
 * The pieces take over the memory in which the rows were sorted: a quarter each for the work areas,
 * the circuits, the waiting pieces and the pages.
 */
Pieces *
pieces_create(const Model *model, Dataset *rows)
{
	double budget = rows_budget() / 4;
	int n = model->n_nodes;
	double cells = 0;
	Pieces *pieces;

	if (model->membership != NULL || n != model->schema->n)
		return NULL;
	for (int v = 0; v < n; v++)
	{
		if (model->nodes[v]->kind->factor != FACTOR_TABLE ||
			variable_is_empty(model->schema->vars[v]))
			return NULL;
		cells += (double) node_cells(model->nodes[v]);
	}
	if (4 * cells * sizeof(double) + 2.0 * n * ROWS * sizeof(int) > budget || cells > PG_INT32_MAX)
		return NULL;

	pieces = new_object(Pieces);
	*pieces = (Pieces){model,
					   new_array(int, n + 1),
					   {new_array(double, (int64) cells), new_array(double, (int64) cells)},
					   .pages = spool_create(budget),
					   .taken = spool_create(budget / 16)};
	for (int v = 0; v < n; v++)
		pieces->starts[v + 1] = pieces->starts[v] + (int) node_cells(model->nodes[v]);
	cut_rows(pieces, rows, budget);
	return pieces;
}

bool
pieces_take_all(const Pieces *pieces)
{
	return pieces->rows_left == 0;
}

double
pieces_rows_left(const Pieces *pieces)
{
	return pieces->rows_left;
}

void
pieces_taken(const Pieces *pieces, int batch, bool *taken)
{
	StringInfoData page = spool_read(pieces->taken, batch);

	memcpy(taken, page.data, page.len);
}

/* Returns -inf as soon as a piece nears underflow. */
static double
expect_pages(const Pieces *pieces, Slice slice, bool unweighted, const double *params,
			 double *counts)
{
	double *work = palloc(sizeof(double) * 2 * CIRCUIT_VALUES);
	int n_pages = spool_length(pieces->pages);
	double sum = 0;

	for (int p = slice_first(slice, n_pages); p < slice_end(slice, n_pages) && sum > -INFINITY; p++)
	{
		StringInfoData page = spool_read(pieces->pages, p);
		double of_page = 0;

		while (page.cursor < page.len)
		{
			const Piece *piece = (const Piece *) (page.data + page.cursor);
			const Shape *shape = &pieces->shapes[piece->shape];
			double weight = piece->weights[unweighted];

			of_page += x_log_y(
				weight, circuit_expect(shape->circuit, piece->cells, weight, params, counts, work));
			page.cursor += (int) piece_bytes(shape);
		}
		sum += of_page;
	}
	pfree(work);
	return sum;
}

bool
pieces_expect(const Pieces *pieces, Slice slice, bool unweighted, double *log_likelihood)
{
	const Model *model = pieces->model;
	int cells = pieces->starts[model->n_nodes];
	double *params = new_array(double, cells);
	double *counts = slice.index == 0 ? copy_array(double, pieces->known[unweighted], cells)
									  : new_array(double, cells);
	double sum = 0;

	for (int v = 0; v < model->n_nodes; v++)
		set_equal(params + pieces->starts[v], model->nodes[v]->params, node_cells(model->nodes[v]));
	for (int cell = 0; cell < cells; cell++)
		sum += x_log_y(counts[cell], params[cell]);
	sum += expect_pages(pieces, slice, unweighted, params, counts);
	for (int v = 0; isfinite(sum) && v < model->n_nodes; v++)
		add_scaled(model->nodes[v]->family->counts, counts + pieces->starts[v], 1,
				   node_cells(model->nodes[v]));
	*log_likelihood += isfinite(sum) ? sum : 0;
	pfree(params);
	pfree(counts);
	return isfinite(sum);
}

double
pieces_work(const Pieces *pieces)
{
	return pieces->work;
}

double
pieces_bytes(const Pieces *pieces)
{
	double bytes = fmin(spool_bytes(pieces->pages), rows_copy_budget());

	for (const Shape *shape = pieces->shapes; shape < pieces->shapes + pieces->n_shapes; shape++)
		bytes += shape->circuit != NULL ? (double) circuit_bytes(shape->circuit) : 0;
	return bytes;
}

void
parcel_pieces(Parcel *parcel, Pieces **pieces, const Model *model)
{
	Pieces *own = parcel_array(parcel, *pieces, 1);

	if (own == NULL)
		return;
	own->model = model;
	parcel_array(parcel, own->starts, model->n_nodes + 1);
	for (int i = 0; i < 2; i++)
		parcel_array(parcel, own->known[i], own->starts[model->n_nodes]);
	parcel_array(parcel, own->shapes, own->n_shapes);
	for (int s = 0; s < own->n_shapes; s++)
		parcel_circuit(parcel, &own->shapes[s].circuit);
	parcel_spool(parcel, &own->pages, rows_copy_budget());
	parcel_spool(parcel, &own->taken, rows_copy_budget() / 16);
}
