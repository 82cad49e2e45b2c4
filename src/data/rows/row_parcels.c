/*
 * Rows and pages cross one at a time, so that neither end holds more than its budget.
 */
#include "data/rows/row_parcels.h"

/* What comes before a packed row. The length is END_OF_ROWS after the last. */
typedef struct RowHeader
{
	int32 length;
	int32 layer;
	double weight;
	double repeats;
} RowHeader;

#define END_OF_ROWS (-1)

typedef struct RowStream
{
	Parcel *parcel;
	const Schema *schema;
	StringInfoData packed;
	RowHeader header;
} RowStream;

/* Returns whether there are rows to pass. */
static bool
begin_rows(RowStream *stream, const void *rows)
{
	bool is_present = rows != NULL;

	parcel_value(stream->parcel, is_present);
	initStringInfo(&stream->packed);
	return is_present;
}

static void
write_row(void *argument, Value *row, double weight, double repeats)
{
	RowStream *stream = argument;

	resetStringInfo(&stream->packed);
	row_pack(&stream->packed, stream->schema, row);
	stream->header = (RowHeader){stream->packed.len, stream->header.layer, weight, repeats};
	parcel_value(stream->parcel, stream->header);
	parcel_bytes(stream->parcel, stream->packed.data, stream->packed.len);
}

static void
write_layer_row(void *argument, int layer, Value *row, double weight)
{
	((RowStream *) argument)->header.layer = layer;
	write_row(argument, row, weight, 1);
}

static void
end_rows(RowStream *stream)
{
	stream->header.length = END_OF_ROWS;
	parcel_value(stream->parcel, stream->header);
}

static void
read_bytes(Parcel *parcel, StringInfo bytes, int length)
{
	resetStringInfo(bytes);
	enlargeStringInfo(bytes, length);
	parcel_bytes(parcel, bytes->data, length);
	bytes->len = length;
	bytes->data[length] = '\0';
}

/* The row's bags are in "scratch", until the next is read. */
static bool
read_row(RowStream *stream, Value *row, MemoryContext scratch)
{
	MemoryContext caller;

	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(scratch);
	parcel_value(stream->parcel, stream->header);
	if (stream->header.length == END_OF_ROWS)
		return false;
	read_bytes(stream->parcel, &stream->packed, stream->header.length);
	caller = MemoryContextSwitchTo(scratch);
	row_unpack(&stream->packed, stream->schema, row);
	MemoryContextSwitchTo(caller);
	return true;
}

void
parcel_rows(Parcel *parcel, Rows **rows, Schema *schema)
{
	RowStream stream = {parcel, schema};
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Value *row = unknown_row(schema);

	if (!begin_rows(&stream, *rows))
		return;
	if (!parcel->is_read)
	{
		rows_visit(*rows, write_row, &stream);
		end_rows(&stream);
		return;
	}
	*rows = new_object(Rows);
	**rows = (Rows){row_store_create(schema), recoding_into(schema, schema), 1};
	while (read_row(&stream, row, scratch))
		row_store_add((*rows)->store, row, stream.header.weight, stream.header.repeats);
}

void
parcel_layer_rows(Parcel *parcel, LayerRows **rows, const Schema *schema)
{
	RowStream stream = {parcel, schema};
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	Value *row = unknown_row(schema);

	if (!begin_rows(&stream, *rows))
		return;
	if (!parcel->is_read)
	{
		layer_rows_visit(*rows, write_layer_row, &stream);
		end_rows(&stream);
		return;
	}
	*rows = new_object(LayerRows);
	**rows = (LayerRows){layer_store_create(schema), NULL, 1};
	while (read_row(&stream, row, scratch))
		layer_store_add((*rows)->store, stream.header.layer, row, stream.header.weight);
}

void
parcel_dataset(Parcel *parcel, Dataset **dataset, const Schema *schema, double budget)
{
	if (parcel->is_read)
		*dataset = dataset_create(schema, budget);
	parcel_value(parcel, (*dataset)->n_rows);
	parcel_value(parcel, (*dataset)->weight);
	parcel_spool(parcel, &(*dataset)->pages, budget);
}
