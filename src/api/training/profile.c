/*
 * The aggregate bayes.profile. Each row is read twice: its items as scoring does, and its other
 * columns as a learner does. It is kept with its likelihood in each class in place of the items.
 */
#include "learn/profile/profile.h"

#include "api/scoring/scorer.h"
#include "api/training/training.h"
#include "learn/profile/items.h"
#include "learn/profile/confusion.h"

#define MODEL_ARGUMENT 1
#define ROW_ARGUMENT 2
#define OPTIONS_ARGUMENT 3

typedef struct Profiler
{
	Span passed[2]; /* the model and the options, as first passed */
	Span values[2]; /* the same, detoasted */
	Datum model;
	bool model_may_change;
	const Json *options;
	Counter *counter;
	Reader *reader;
	int64 impossible_rows;
} Profiler;

static void
prepare_items(Scorer *scorer)
{
	if (scorer->model->kind != &latent_class_kind || scorer->model->target < 0)
		unsupported(errmsg("bayes.profile does not apply to a model of kind \"%s\"",
						   scorer->model->kind->name),
					errhint("Pass the result of bayes.latent_class."));
	if (categorical_target(scorer)->n_states > MAX_PROFILED_CLASSES)
		too_large(errmsg("bayes.profile takes at most %d classes", MAX_PROFILED_CLASSES),
				  errhint("Learn fewer."));
	scorer->prepared = items_create(scorer->inference);
}

static const Use profiling = {
	OPTION_LISTS(column_options, weight_options, design_options, strict_option, profile_options),
	.hides_target = true, .prepare = prepare_items};

static Span
bytes_of(FunctionCallInfo fcinfo, int index, bool detoast)
{
	if (index >= PG_NARGS() || PG_ARGISNULL(index))
		return span_of("");
	if (index == MODEL_ARGUMENT)
		return detoast ? model_contents(PG_GETARG_DATUM(index)) : model_key(PG_GETARG_DATUM(index));
	return argument_bytes(detoast ? PointerGetDatum(PG_GETARG_VARLENA_P(index))
								  : PG_GETARG_DATUM(index));
}

/* Equal values can be passed as different bytes, when one is compressed or toasted. */
static void
require_unchanged(const Profiler *profiler, FunctionCallInfo fcinfo, int index)
{
	int place = index == OPTIONS_ARGUMENT;

	if (!spans_equal(bytes_of(fcinfo, index, false), profiler->passed[place]) &&
		!spans_equal(bytes_of(fcinfo, index, true), profiler->values[place]))
		bad_argument(
			errmsg("the model or the options of bayes.profile differ between rows"),
			errhint("Give the same ones for every row of a group, or GROUP BY what chooses them."));
}

/* The items and the class are no columns of the profile. */
static Dictionary *
withheld_columns(const Items *items, const Json *options)
{
	const Model *model = items->inference->model;
	Dictionary *names = new_object(Dictionary);

	dictionary_init(names, CurrentMemoryContext);
	for (int v = 0; v < model->schema->n; v++)
	{
		const char *name = model->schema->vars[v]->name;

		if (items->is_item[v] && json_lists(json_get(options, "columns"), name))
			bad_argument(
				errmsg("\"%s\", named in option \"columns\", is an item of the model", name),
				errhint("The model's own bayes.crosstab gives its items by class."));
		if (items->is_item[v])
			dictionary_add(names, span_of(name));
	}
	return names;
}

static Profiler *
profiler_create(FunctionCallInfo fcinfo, const Items *items)
{
	MemoryContext caller = MemoryContextSwitchTo(aggregate_context(fcinfo));
	Profiler *profiler = new_object(Profiler);
	Schema *schema;

	if (row_type_is_json(get_fn_expr_argtype(fcinfo->flinfo, ROW_ARGUMENT)))
		bad_argument(errmsg("bayes.profile reads the rows of a table or view"),
					 errhint("Turn jsonb into rows with jsonb_to_record."));
	profiler->model = PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(MODEL_ARGUMENT)));
	profiler->model_may_change = argument_constancy(fcinfo, MODEL_ARGUMENT) == MAY_CHANGE;
	profiler->passed[0] = span_copy(bytes_of(fcinfo, MODEL_ARGUMENT, false));
	profiler->passed[1] = span_copy(bytes_of(fcinfo, OPTIONS_ARGUMENT, false));
	profiler->values[0] = model_contents(profiler->model);
	profiler->values[1] = span_copy(bytes_of(fcinfo, OPTIONS_ARGUMENT, true));
	profiler->options = options_argument(fcinfo, OPTIONS_ARGUMENT, profiling.options);
	profiler->counter = counter_create(count_plan(GATHER_ROWS, profiler->options));
	schema = profiler->counter->schema;

	/* These names are too long to be any column's. */
	for (int c = 0; c < items->k; c++)
		schema_add(schema, psprintf("%0*d", NAMEDATALEN, c), VAR_GAUSSIAN)->hidden = true;
	profiler->reader = reader_for_training(schema, profiler->options, (Reading){0});
	profiler->reader->n_preset = items->k;
	profiler->reader->selection->withheld = withheld_columns(items, profiler->options);
	MemoryContextSwitchTo(caller);
	return profiler;
}

SQL_FUNCTION(bayes_profile_step)
{
	Profiler *profiler = PG_ARGISNULL(0) ? NULL : (Profiler *) PG_GETARG_POINTER(0);
	double likelihoods[MAX_PROFILED_CLASSES];
	Scorer *scorer;
	Items *items;
	Batch *batch;
	const Value *row;

	if (PG_ARGISNULL(MODEL_ARGUMENT) || PG_ARGISNULL(ROW_ARGUMENT))
		return state_unchanged(fcinfo);
	scorer = scorer_get(fcinfo, MODEL_ARGUMENT, OPTIONS_ARGUMENT, &profiling);
	items = scorer->prepared;
	if (profiler == NULL)
		profiler = profiler_create(fcinfo, items);
	if (profiler->model_may_change)
		require_unchanged(profiler, fcinfo, MODEL_ARGUMENT);
	require_unchanged(profiler, fcinfo, OPTIONS_ARGUMENT);

	/* A row that is taken back still counts towards its stratum, as one outside a subgroup does. */
	batch = counter_batch(profiler->counter);
	if (!read_tuple(profiler->reader, PG_GETARG_HEAPTUPLEHEADER(ROW_ARGUMENT), batch))
		PG_RETURN_POINTER(profiler);
	batch->n_rows--;
	row = scorer_read(scorer, fcinfo, ROW_ARGUMENT);
	if (row == NULL || !items_are_answered(items, row))
		PG_RETURN_POINTER(profiler);
	if (!(items_likelihoods(items, row, likelihoods) > -INFINITY))
	{
		profiler->impossible_rows++;
		PG_RETURN_POINTER(profiler);
	}
	for (int c = 0; c < items->k; c++)
		batch_column(batch, c)[batch->n_rows].number = likelihoods[c];
	batch->n_rows++;
	PG_RETURN_POINTER(profiler);
}

static void
warn_of_lost_design(const Totals *learnt, const Totals *given, Notices *notices)
{
	bool weights = learnt->weighting != WEIGHTING_NONE && given->weighting == WEIGHTING_NONE;

	if ((weights || (design_is_declared(learnt->design) && !design_is_declared(given->design))) &&
		notice_is_new(notices, "lost design", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the model was learnt with %s, but the profile has none",
					   weights ? "weights" : "a sample design"),
				errhint("Give bayes.profile the same options for them."));
}

static Model *
finish_profile(const Profiler *profiler, Notices *notices)
{
	const Counts *counts = counter_finish(profiler->counter);
	Model *segments = model_from_datum(PointerGetDatum(PG_DETOAST_DATUM_COPY(profiler->model)));
	const char *class = segments->schema->vars[segments->target]->name;

	if (schema_find(counts->schema, class) >= 0)
		fail(ERRCODE_DUPLICATE_COLUMN,
			 errmsg("the column \"%s\" has the name of the hidden class", class),
			 errhint("List it in option \"exclude\", or rename it in a subquery."));
	if (profiler->impossible_rows > 0 && notice_is_new(notices, "impossible", ""))
		ereport(WARNING, errcode(ERRCODE_WARNING),
				errmsg("the profile leaves out rows whose answers no class allows"),
				errdetail("They number " INT64_FORMAT ".", profiler->impossible_rows),
				errhint("Learn the model with some smoothing."));
	notice_mistakes(counts, profiler->options, notices);
	if (counts->totals.rows == 0)
		return NULL;
	warn_of_lost_design(&segments->totals, &counts->totals, notices);
	return profile_fit(segments, counts, profiler->options, notices);
}

SQL_FUNCTION(bayes_profile_final)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const Model *model;
	Datum value;

	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = notices_create(fcinfo->flinfo->fn_mcxt);
	model = finish_profile((Profiler *) PG_GETARG_POINTER(0), fcinfo->flinfo->fn_extra);
	MemoryContextSwitchTo(caller);
	value = model != NULL ? model_to_datum(model) : 0;
	MemoryContextDelete(scratch);
	fcinfo->isnull = model == NULL;
	return value;
}
