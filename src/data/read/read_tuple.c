/*
 * Reading a tuple. This is the hot loop of every learner and of scoring, so it walks the bytes
 * once, in place of heap_deform_tuple, and codes most cells on the way.
 *
 * The walk itself changes no variable. Cells that need the coder wait until the weight and the
 * target are known, so that a row that is skipped adds no state.
 */
#include "data/read/reader.h"

#include "executor/executor.h"
#include "utils/datum.h"

StaticAssertDecl(MAXALIGN(SizeofHeapTupleHeader) >= CACHE_KEY_BYTES,
				 "a cache key must not start before its tuple");

static inline bool
is_short(const char *cell)
{
	return VARATT_IS_1B(cell) && !VARATT_IS_1B_E(cell) && VARSIZE_1B(cell) <= CACHE_KEY_BYTES;
}

/*
 * Whether a cell is short enough for a key of one word. A TOAST pointer has the size 0 here, which
 * wraps around and so fails the test.
 */
static inline bool
is_narrow(const Column *column, const char *cell)
{
	return VARATT_IS_1B(cell) && (unsigned) VARSIZE_1B(cell) - 1 < (unsigned) column->cache.narrow;
}

static inline bool
look_up(const Column *column, CacheKey key, Value *value)
{
	const CacheEntry *entry = cache_place(&column->cache, key);

	value->code = entry->code;
	return cache_keys_equal(entry->key, key);
}

/* Codes what it can of the first n columns into the row, and returns the end of the cells left. */
static PendingCell *
walk(const Reader *reader, HeapTupleHeader tuple, int n, Value *row, size_t stride)
{
	const uint8 *nulls = (tuple->t_infomask & HEAP_HASNULL) != 0 ? tuple->t_bits : NULL;
	const char *data = (const char *) tuple + tuple->t_hoff;
	PendingCell *pending = reader->pending;
	size_t offset = 0;

	for (int i = 0; i < n; i++)
	{
		Column *column = &reader->columns[i];
		Value *value = &row[column->var * stride];
		const char *cell = data + offset;
		Datum datum;

		if (nulls != NULL && att_isnull(i, nulls))
		{
			if (column->null_is_unknown)
				value->code = UNKNOWN;
			else if (column->path != PATH_SKIP)
				*pending++ = (PendingCell){column, 0, true};
			continue;
		}
		if (column->path == PATH_CACHED && column->length == -1 && is_narrow(column, cell))
		{
			CacheKey key = cache_key_of_few_bytes(cell, VARSIZE_1B(cell));
			const CacheEntry *entry = cache_place(&column->cache, key);

			offset += VARSIZE_1B(cell);
			value->code = entry->code;
			if (unlikely(entry->key.words[2] != key.words[2]))
				*pending++ = (PendingCell){column, PointerGetDatum(cell), false};
			continue;
		}
		if (column->length == -1 && is_short(cell))
		{
			int size = VARSIZE_1B(cell);

			offset += size;
			if (column->path == PATH_CACHED
					? !look_up(column, cache_key_of_bytes(cell, size), value)
					: column->path != PATH_SKIP)
				*pending++ = (PendingCell){column, PointerGetDatum(cell), false};
			continue;
		}

		if (column->length != -1 || !VARATT_NOT_PAD_BYTE(cell))
			offset = TYPEALIGN(column->alignment, offset);
		cell = data + offset;
		offset = att_addlength_pointer(offset, column->length, cell);
		if (column->path == PATH_SKIP)
			continue;
		datum = fetch_att(cell, column->by_value, column->length);
		if (column->path == PATH_FLOAT && fabs(DatumGetFloat8(datum)) <= MAX_VALUE)
			value->number = DatumGetFloat8(datum);
		else if (column->path == PATH_INTEGER)
			value->number = cell_integer(column->type.form, datum);
		else if (column->path != PATH_CACHED || !column->by_value ||
				 !look_up(column, cache_key_of_word(datum), value))
			*pending++ = (PendingCell){column, datum, false};
	}
	return pending;
}

/* Columns added to a table after the tuple was written take their default. */
static PendingCell *
add_absent(const Reader *reader, int from, PendingCell *pending)
{
	TupleDesc descriptor = lookup_rowtype_tupdesc(reader->type, reader->typmod);

	for (int i = from; i < reader->n_columns; i++)
	{
		Column *column = &reader->columns[i];

		if (column->path == PATH_SKIP)
			continue;
		pending->column = column;
		pending->datum = getmissingattr(descriptor, i + 1, &pending->is_null);
		if (!pending->is_null)
			pending->datum = datumCopy(pending->datum, column->by_value, column->length);
		pending++;
	}
	ReleaseTupleDesc(descriptor);
	return pending;
}

/* Caches a cell's code, so that the next cell with the same bytes does not need the coder. */
static void
cache_code(const Reader *reader, const PendingCell *cell, Value value)
{
	Column *column = cell->column;
	const Variable *var = reader->schema->vars[column->var];
	const char *bytes = DatumGetPointer(cell->datum);

	if (column->path != PATH_CACHED)
	{
		bool is_plain = var->kind == VAR_GAUSSIAN && var->n_missing == 0 &&
						(reader->selection == NULL || var->whole_values == PG_UINT64_MAX);

		if (is_plain && column->type.form == CELL_FLOAT8)
			column->path = PATH_FLOAT;
		else if (is_plain && form_is_integer(column->type.form))
			column->path = PATH_INTEGER;
	}
	else if (column->by_value)
		cache_remember(&column->cache, cache_key_of_word(cell->datum), value.code, reader->context);
	else if (is_short(bytes))
	{
		char padded[CACHE_KEY_BYTES] = {0};
		int size = VARSIZE_1B(bytes);

		bytes = memcpy(padded + CACHE_KEY_BYTES - size, bytes, size);
		cache_remember(&column->cache, cache_key_of_bytes(bytes, size), value.code,
					   reader->context);
	}
}

static void
code_pending(Reader *reader, const PendingCell *cell, Batch *batch)
{
	Column *column = cell->column;
	Coder *coder = &reader->coders[column->var];
	Value *value = &batch_column(batch, column->var)[batch->n_rows];

	if (cell->is_null)
	{
		*value = code_null(coder);
		column->null_is_unknown = column->path == PATH_CACHED && value->code == UNKNOWN;
	}
	else
	{
		int64 unmatched = coder->unmatched;

		*value = cell_value(&column->type, cell->datum, coder, batch);
		if (!reader_note_unseen(reader, column->var, value) &&
			!(reader->on_trial && coder->unmatched > unmatched))
			cache_code(reader, cell, *value);
	}
}

/*
 * Recent minor releases stamp a row with the version of its type, in the typmod's place, and refuse
 * to take it apart once its columns have changed. The walk would not notice, so the server is shown
 * a row of each new stamp.
 */
static void
check_not_stale(Reader *reader, HeapTupleHeader tuple)
{
	int32 stamp = tuple->t_choice.t_datum.datum_typmod;
	bool is_null;

	if (likely(stamp == reader->checked_stamp) || reader->n_columns == 0)
		return;
	GetAttributeByNum(tuple, 1, &is_null);
	reader->checked_stamp = stamp;
}

bool
read_tuple(Reader *reader, HeapTupleHeader tuple, Batch *batch)
{
	int required = reader->required;
	double weight = 1;
	PendingCell *end;
	int stored;

	if (!reader_is_bound(reader, tuple))
	{
		reader_bind(reader, HeapTupleHeaderGetTypeId(tuple), HeapTupleHeaderGetTypMod(tuple));
		batch_resize(batch, reader->schema, batch->capacity);
		required = reader->required;
	}
	check_not_stale(reader, tuple);
	if (unlikely(reader->any_given))
		reader_reset_given(reader);

	stored = Min((int) HeapTupleHeaderGetNatts(tuple), reader->n_columns);
	end = walk(reader, tuple, stored, batch->values + batch->n_rows, batch->stride);
	if (stored < reader->n_columns)
		end = add_absent(reader, stored, end);

	for (PendingCell *cell = reader->pending; reader->weight != NULL && cell < end; cell++)
		if (cell->column->path == PATH_WEIGHT)
			weight =
				checked_weight(reader, cell->is_null,
							   cell->is_null ? 0 : cell_number(&cell->column->type, cell->datum));
	if ((reader->design != NULL && !design_read_tuple(reader->design, tuple, weight, batch)) ||
		weight == 0)
		return false;

	for (PendingCell *cell = reader->pending; cell < end; cell++)
		if (cell->column->path != PATH_WEIGHT && cell->column->var == required)
			code_pending(reader, cell, batch);
	if (required >= 0 && !variable_is_answered(reader->schema->vars[required],
											   batch_column(batch, required)[batch->n_rows]))
		return false;

	for (PendingCell *cell = reader->pending; cell < end; cell++)
		if (cell->column->path != PATH_WEIGHT && cell->column->var != required)
			code_pending(reader, cell, batch);
	if (unlikely(reader->on_trial))
		reader_try_row(reader);
	batch->weights[batch->n_rows] = weight;
	batch->repeats[batch->n_rows++] = 1;
	return true;
}
