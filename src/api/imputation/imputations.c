/*
 * bayes.imputations. A gap takes a copy of its donor's cell, so it has the column's own type and
 * spelling.
 */
#include "api/convert/output.h"

#include "api/imputation/choices.h"
#include "api/imputation/source.h"
#include "base/workers.h"
#include "catalog/pg_class.h"
#include "funcapi.h"
#include "learn/imputation/chain.h"
#include "learn/imputation/filters.h"
#include "learn/imputation/plan.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#define MAX_IMPUTATIONS 10000

/* A low guess at the time of an iteration, for each row of each target. */
#define SECONDS_PER_CELL 1e-7

static const OptionSpec imputation_options[] = {
	{"iterations", OPTION_INTEGER, "20", 1, 10000, .otherwise = 5},
	{"keep_skips", OPTION_BOOL, "false", .otherwise = true},
	SEED_OPTION,
	{NULL}};

/* Each imputation is a job, whose result is the donors of each target. */
typedef struct Chains
{
	Work work;
	const Survey *survey;
	int iterations;
	uint64 seed;
} Chains;

typedef struct Writer
{
	Chains chains;
	Output output;
	const Source *source;
	int *columns;		  /* of each item */
	int frequency_column; /* or -1 */
	Datum one;			  /* in its type */

	/* Each record's first row in the survey, and how many it has. */
	int32 *firsts;
	int32 *copies;
} Writer;

static Oid
source_argument(FunctionCallInfo fcinfo)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
	Oid table = get_typ_typrelid(type);

	if (!OidIsValid(table) || get_rel_relkind(table) == RELKIND_COMPOSITE_TYPE)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("type %s is not that of a table or view", format_type_be(type)),
			 errhint("For a table called survey, write bayes.imputations(NULL::survey, 20)."));
	if (!PG_ARGISNULL(0))
		bad_argument(
			errmsg("the first argument of bayes.imputations must be NULL, not a row"),
			errhint("Write NULL::%s. The function reads the rows itself.", format_type_be(type)));
	return table;
}

static void
map_columns(Writer *writer, const Json *options)
{
	const Source *source = writer->source;

	writer->columns = new_array(int, source->survey->n_items);
	for (int i = 0; i < source->reader->n_columns; i++)
	{
		const Column *column = &source->reader->columns[i];

		if (column->path != PATH_SKIP && column->path != PATH_WEIGHT)
			writer->columns[column->var] = i;
		if (column->path == PATH_WEIGHT && json_get(options, "weight") != NULL)
		{
			Oid input;
			Oid parameter;

			getTypeInputInfo(column->type.declared, &input, &parameter);
			writer->frequency_column = i;
			writer->one = OidInputFunctionCall(input, "1", parameter,
											   TupleDescAttr(source->descriptor, i)->atttypmod);
		}
	}
	for (int r = source->survey->n_rows - 1; r >= 0; r--)
	{
		writer->firsts[source->respondents[r].record] = r;
		writer->copies[source->respondents[r].record]++;
	}
}

static void
put_row(Writer *writer, int number, Datum row)
{
	CHECK_FOR_INTERRUPTS();
	put_integer(&writer->output, number);
	put_datum(&writer->output, row);
	end_row(&writer->output);
}

static bool
has_target(const Survey *survey, int row)
{
	for (int t = 0; t < survey->n_targets; t++)
		if (!survey->items[survey->targets[t]].answered[row])
			return true;
	return false;
}

static void
put_completed(Writer *writer, int number, int32 *const *sources, int row)
{
	const Source *source = writer->source;
	const Survey *survey = source->survey;
	size_t n = source->descriptor->natts;
	Datum *cells = copy_array(Datum, source->cells + source->respondents[row].record * n, n);
	bool *nulls = copy_array(bool, source->nulls + source->respondents[row].record * n, n);
	HeapTuple tuple;

	for (int t = 0; t < survey->n_targets; t++)
	{
		int column = writer->columns[survey->targets[t]];
		int donor = sources[survey->targets[t]][row];

		if (donor == row || donor == survey->n_rows)
			continue;
		cells[column] = source->cells[source->respondents[donor].record * n + column];
		nulls[column] = false;
	}
	if (writer->frequency_column >= 0)
		cells[writer->frequency_column] = writer->one;
	tuple = heap_form_tuple(source->descriptor, cells, nulls);
	put_row(writer, number, HeapTupleGetDatum(tuple));
	heap_freetuple(tuple);
	pfree(cells);
	pfree(nulls);
}

static void
put_imputation(Writer *writer, int number, int32 *const *sources)
{
	const Source *source = writer->source;

	for (int record = 0; record < source->n_records; record++)
	{
		int first = writer->firsts[record];

		if (sources == NULL || writer->copies[record] == 0 || !has_target(source->survey, first))
			put_row(writer, number, PointerGetDatum(source->records[record]));
		else
			for (int row = first; row < first + writer->copies[record]; row++)
				put_completed(writer, number, sources, row);
	}
}

static void
parcel_donors(Parcel *parcel, const Survey *survey, int32 **sources)
{
	for (int t = 0; t < survey->n_targets; t++)
		parcel_array(parcel, sources[survey->targets[t]], survey->n_rows);
}

static void
run_chain(Work *work, int job, Parcel *result)
{
	const Chains *chains = (Chains *) work;

	parcel_donors(result, chains->survey,
				  chain_run(chains->survey, chains->iterations, chains->seed, job + 1));
}

static bool
put_chain(Work *work, int job, Parcel *result)
{
	Writer *writer = (Writer *) work;
	MemoryContext caller = MemoryContextSwitchTo(memory_context(CurrentMemoryContext));
	int32 **sources = new_array(int32 *, writer->chains.survey->n_items);

	parcel_donors(result, writer->chains.survey, sources);
	put_imputation(writer, job + 1, sources);
	MemoryContextDelete(MemoryContextSwitchTo(caller));
	return true;
}

static void
parcel_chains(Work *work, Parcel *state)
{
	Chains *chains = (Chains *) work;

	parcel_survey(state, &chains->survey);
	parcel_value(state, chains->iterations);
	parcel_value(state, chains->seed);
}

WORK_UNPACKER(bayes_unpack_chains)
{
	Chains *chains = new_object(Chains);

	chains->work.run = run_chain;
	parcel_chains(&chains->work, state);
	return &chains->work;
}

SQL_FUNCTION(bayes_imputations)
{
	const Json *options = options_argument(
		fcinfo, 2,
		OPTION_LISTS(imputation_options, column_options, weight_options, design_options));
	int iterations = (int) spec_number(options, imputation_options, "iterations");
	Oid table = source_argument(fcinfo);
	Writer writer = {.frequency_column = -1};
	Source *source;

	if (PG_ARGISNULL(1) || PG_GETARG_INT32(1) < 1 || PG_GETARG_INT32(1) > MAX_IMPUTATIONS)
		bad_argument(errmsg("the number of imputations must be from 1 to %d", MAX_IMPUTATIONS),
					 errhint("Twenty serve most analyses."));
	output_begin(&writer.output, fcinfo);
	writer.source = source = source_read(table, options);
	writer.firsts = new_array(int32, source->n_records);
	writer.copies = new_array(int32, source->n_records);
	if (source->survey == NULL)
	{
		for (int number = 1; number <= PG_GETARG_INT32(1); number++)
			put_imputation(&writer, number, NULL);
		return 0;
	}
	source_require(source, chain_bytes(source->survey));
	if (spec_bool(options, imputation_options, "keep_skips"))
		filters_find(source->survey);
	notice_skips(source->survey);
	survey_plan(source->survey);
	notice_reach(source->survey);
	map_columns(&writer, options);
	writer.chains = (Chains){
		{"bayes_unpack_chains", parcel_chains, run_chain, put_chain, .bytes = source->bytes},
		source->survey,
		iterations,
		option_seed(options)};
	writer.chains.work.job_seconds =
		SECONDS_PER_CELL * source->survey->n_rows * source->survey->n_targets * iterations;
	work_run(&writer.chains.work, PG_GETARG_INT32(1));
	work_end(&writer.chains.work);
	return 0;
}
