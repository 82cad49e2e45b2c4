/*
 * Reading a table for imputation, with the caller's rights.
 */
#include "api/imputation/source.h"

#include "api/imputation/choices.h"
#include "api/convert/source_rows.h"
#include "common/hashfn.h"
#include "data/read/fingerprint.h"
#include "data/schema/recoding.h"
#include "fmgr.h"
#include "utils/lsyscache.h"

/* A coded cell, its copy in order, and its number, level and flag in the survey. */
#define BYTES_PER_ANSWER (2 * sizeof(Value) + sizeof(double) + sizeof(int32) + sizeof(bool))

void
source_require(Source *source, double more_bytes)
{
	source->bytes += more_bytes;
	memory_require(source->bytes, "the rows to impute", "impute a view of fewer rows or columns");
}

typedef struct Fetching
{
	Source *source;
	MemoryContext context;
	int64 capacity;
} Fetching;

static void
keep_record(void *argument, Datum row)
{
	Fetching *fetching = argument;
	Source *source = fetching->source;
	MemoryContext caller = MemoryContextSwitchTo(fetching->context);
	HeapTupleHeader record = DatumGetHeapTupleHeaderCopy(row);

	if (source->n_records > INT_MAX / 2)
		too_large(errmsg("the source has too many rows to impute"),
				  errhint("Impute a view of fewer rows."));
	reserve_array(fetching->context, HeapTupleHeader, source->records, fetching->capacity,
				  (int64) source->n_records + 1);
	source->records[source->n_records++] = record;
	source_require(source, (double) (GetMemoryChunkSpace(record) +
									 source->descriptor->natts * (sizeof(Datum) + 1)));
	MemoryContextSwitchTo(caller);
}

/* Takes a record apart, and returns a hash of its cells. */
static uint64
deform_record(Source *source, int record)
{
	int n = source->descriptor->natts;
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(source->records[record]),
						   .t_data = source->records[record]};
	Datum *cells = source->cells + (size_t) record * n;
	bool *nulls = source->nulls + (size_t) record * n;
	uint64 hash = 0;

	heap_deform_tuple(&tuple, source->descriptor, cells, nulls);
	for (int i = 0; i < n; i++)
	{
		const Column *column = &source->reader->columns[i];

		if (!TupleDescAttr(source->descriptor, i)->attisdropped)
			hash =
				hash_combine64(hash, nulls[i] ? 0
											  : cell_fingerprint(&column->type, cells[i],
																 column->by_value, column->length));
	}
	return hash;
}

/* Fills the batch, and sets a respondent for each of its rows. */
static void
code_records(Source *source, Batch *batch)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int record = 0; record < source->n_records; record++)
	{
		int coded = batch->n_rows;

		CHECK_FOR_INTERRUPTS();
		if (read_tuple(source->reader, source->records[record], batch))
			source->respondents[coded] = (Respondent){
				.contents = deform_record(source, record), .record = record, .coded = coded};
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

/* The people behind one row may have answered differently, so each is imputed apart. */
static int
repeat_by_frequency(Source *source, const Batch *batch)
{
	const Respondent *once = source->respondents;
	double total = 0;
	int n = 0;

	for (int r = 0; r < batch->n_rows; r++)
	{
		if (batch->weights[r] != rint(batch->weights[r]))
			bad_data(errmsg("weight column \"%s\" has the value %s, which is not a frequency",
							source->reader->weight, number_text(batch->weights[r])),
					 errhint("Name design weights in option \"sampling_weight\"."));
		total += batch->weights[r];
	}
	if (total > INT_MAX / 2.0)
		too_large(errmsg("the frequencies in \"%s\" stand for too many rows to impute",
						 source->reader->weight),
				  errhint("Name design weights in option \"sampling_weight\"."));
	source_require(source,
				   total * (double) (sizeof(Respondent) + batch->n_vars * BYTES_PER_ANSWER));
	source->respondents = new_array(Respondent, (int64) total);
	for (int r = 0; r < batch->n_rows; r++)
		for (int copy = 0; copy < batch->weights[r]; copy++)
			source->respondents[n++] = once[r];
	return n;
}

/* Numbers the states in canonical order, and hashes each row. */
static const Schema *
recode_rows(Source *source, Batch *batch)
{
	const Schema *schema = source->reader->schema;
	const Recoding *recoding = recoding_sorted(schema, new_array(double *, schema->n), INT_MAX);

	for (int v = 0; v < schema->n; v++)
	{
		Value *column = batch_column(batch, v);
		VarKind kind = schema->vars[v]->kind;

		CHECK_FOR_INTERRUPTS();
		Assert(recoding->vars[v] == v);
		for (int r = 0; r < batch->n_rows && !kind_is_bag(kind); r++)
		{
			uint64 *hash = &source->respondents[r].answers;
			double x = kind_is_number(kind) ? column[r].number : 0;

			if (!value_is_known(column[r], kind))
				x = INFINITY;
			else if (kind == VAR_CATEGORICAL)
				x = column[r].code = recoded_state(recoding, v, column[r].code);
			*hash = hash_bytes_extended((const unsigned char *) &x, sizeof(x), *hash);
		}
	}
	return recoding->to;
}

static int
compare_respondents(const void *a, const void *b, void *unused)
{
	const Respondent *x = a;
	const Respondent *y = b;

	if (x->answers != y->answers)
		return x->answers < y->answers ? -1 : 1;
	if (x->contents != y->contents)
		return x->contents < y->contents ? -1 : 1;
	return x->record - y->record;
}

static void
set_groups(Source *source, const DesignCells *cells)
{
	const LayerMap *map = design_sorted(cells->design);
	int layers_each = cells->design->kind == DESIGN_STRATA ? 2 : 1;
	int32 *groups = new_array(int32, source->survey->n_rows);

	for (int r = 0; r < source->survey->n_rows; r++)
	{
		int layer = cells->units[source->respondents[r].coded] * layers_each;

		groups[r] = map->layers[layer] / layers_each;
	}
	source->survey->groups = groups;
	source->survey->n_groups = map->n / layers_each;
}

static void
make_survey(Source *source, Batch *batch, const Json *options)
{
	const Schema *schema = recode_rows(source, batch);
	int n =
		json_get(options, "weight") != NULL ? repeat_by_frequency(source, batch) : batch->n_rows;
	Batch *sorted = batch_create(schema, n);

	qsort_interruptible(source->respondents, n, sizeof(Respondent), compare_respondents, NULL);
	sorted->n_rows = n;
	for (int v = 0; v < schema->n; v++)
	{
		CHECK_FOR_INTERRUPTS();
		for (int r = 0; r < n; r++)
			batch_column(sorted, v)[r] = batch_column(batch, v)[source->respondents[r].coded];
	}
	for (int r = 0; r < n; r++)
		sorted->weights[r] = batch->weights[source->respondents[r].coded];
	source->survey = survey_create(schema, sorted, json_get(options, "sampling_weight") != NULL);
	memory_free(sorted->values);
	if (batch->design != NULL)
		set_groups(source, batch->design);
	for (int v = 0; v < schema->n; v++)
		source->survey->items[v].keeps_gaps =
			naming_match(source->reader->selection->naming, "missing_as_state",
						 schema->vars[v]->name)
				.rank > 0;
}

Source *
source_read(Oid table, const Json *options)
{
	Source *source = new_object(Source);
	Design *design = design_of(options);
	Schema *schema = schema_create();
	int64 n_cells;
	Batch *batch;

	source->descriptor = lookup_rowtype_tupdesc_copy(get_rel_type_id(table), -1);
	source_visit(table, keep_record, &(Fetching){source, CurrentMemoryContext});
	if (source->n_records == 0)
		return source;
	options = options_for_source(table, options);
	source->reader = reader_for_training(schema, options, IMPUTATION_READING);
	reader_bind(source->reader, HeapTupleHeaderGetTypeId(source->records[0]),
				HeapTupleHeaderGetTypMod(source->records[0]));

	source_require(source, (double) source->n_records *
							   (double) (3 * sizeof(Respondent) + schema->n * BYTES_PER_ANSWER));
	n_cells = (int64) source->n_records * source->descriptor->natts;
	source->cells = new_array(Datum, n_cells);
	source->nulls = new_array(bool, n_cells);
	source->respondents = new_array(Respondent, source->n_records);
	batch = batch_create(schema, source->n_records);
	if (design != NULL && (design->kind == DESIGN_STRATA || design->kind == DESIGN_CLUSTERS))
	{
		batch->design = new_object(DesignCells);
		*batch->design = (DesignCells){.context = CurrentMemoryContext, .design = design};
	}
	code_records(source, batch);
	if (batch->n_rows > 0)
		make_survey(source, batch, options);
	memory_free(batch->values);
	return source;
}
