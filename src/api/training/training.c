/*
 * The support functions of every learner's aggregate.
 */
#include "api/training/training.h"

#include "api/planner/whole_rows.h"
#include "api/settings.h"
#include "catalog/pg_type.h"
#include "nodes/execnodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "learn/cautions.h"

/* The first batch of a group that has the aggregate's memory to itself. */
#define LONE_BATCH_ROWS 128

/* What a transition function keeps between groups. */
typedef struct Call
{
	const Learner *learner;
	bool has_started;
	const Training *blank; /* bound to the second group's arguments, with no rows; or NULL */
} Call;

MemoryContext
aggregate_context(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		unsupported(errmsg("this function serves an aggregate"), errhint("Call the aggregate."));
	return context;
}

/* The result of a transition function that has nothing to add. */
Datum
state_unchanged(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

Training *
training_create(const Learner *learner, const Json *options)
{
	Training *training = new_object(Training);

	training->learner = learner;
	training->options = options;
	training->counter = counter_create(count_plan(learner->gather, options));
	return training;
}

Reader *
training_reader(const Learner *learner, const Json *options, Schema *schema)
{
	Gathering gather = count_plan(learner->gather, options).gather;
	bool counts_by_class = gather == GATHER_TABLES || gather == GATHER_PAIRS;

	return reader_for_training(
		schema, options,
		(Reading){.needs_target =
					  counts_by_class || (learner->conditional && gather != GATHER_COMPLETE_ROWS),
				  .target_is_class = learner->conditional,
				  .ordered_numbers = learner->ordered_numbers});
}

bool
row_type_is_json(Oid type)
{
	if (!type_is_rowtype(type) && getBaseType(type) != JSONBOID)
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("expected a row or a jsonb object, but got a value of type %s",
					format_type_be(type)),
			 errhint("Pass the table's alias. If a column has the same name, it hides the row: "
					 "write alias.* instead."));
	return !type_is_rowtype(type);
}

/* Each learner has transition functions of its own, named after it with "_step". */
static Call *
call_of(FunctionCallInfo fcinfo)
{
	if (fcinfo->flinfo->fn_extra == NULL)
	{
		Call *call = new_array_in(fcinfo->flinfo->fn_mcxt, Call, 1);

		call->learner = learner_named(called_name(fcinfo));
		fcinfo->flinfo->fn_extra = call;
		hasten_whole_rows(fcinfo);
	}
	return fcinfo->flinfo->fn_extra;
}

static const Json *
own_argument(FunctionCallInfo fcinfo, const Learner *learner)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 2);

	if (PG_ARGISNULL(2))
		fail(ERRCODE_NULL_VALUE_NOT_ALLOWED,
			 errmsg("the %s of bayes.%s must not be NULL", learner->argument, learner->name),
			 errhint("Check the expression that gives the second argument."));
	if (type == INT4OID)
		return json_number(PG_GETARG_INT32(2));
	return type == TEXTOID ? json_string(string_argument(fcinfo, 2))
						   : json_from_datum(PG_GETARG_DATUM(2));
}

static Json *
learner_options(FunctionCallInfo fcinfo, const Learner *learner)
{
	Json *options = options_argument(fcinfo, learner->argument != NULL ? 3 : 2, learner->options);

	if (learner->argument == NULL)
		return options;
	if (json_get(options, learner->argument) != NULL)
		bad_argument(errmsg("option \"%s\" repeats the second argument", learner->argument),
					 errhint("Remove the option."));
	json_add(options, learner->argument, own_argument(fcinfo, learner));
	options_check(options, learner->options);
	return options;
}

static inline Span
passed_bytes(FunctionCallInfo fcinfo, int index, const Training *training)
{
	if (PG_ARGISNULL(index))
		return (Span){NULL, 0};
	if (index == 2 && training->argument_by_value)
		return (Span){(const char *) &fcinfo->args[index].value, sizeof(Datum)};
	return argument_bytes(PG_GETARG_DATUM(index));
}

/* Whether the first argument of a sequence learner is the array itself, not a row that holds it. */
static bool
is_bare_sequence(Oid type)
{
	if (type_is_rowtype(type) || getBaseType(type) == JSONBOID)
		return false;
	if (!type_is_array_domain(type))
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("expected an array of steps, but got a value of type %s", format_type_be(type)),
			 errhint("Gather each sequence in a subquery, with array_agg(value ORDER BY time)."));
	return true;
}

static Training *
training_of_arguments(FunctionCallInfo fcinfo, const Learner *learner, MemoryContext context)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 1);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Json *options = learner_options(fcinfo, learner);
	Training *training;

	prior_of(options, LAPLACE_PRIOR);
	if (learner->prepare != NULL)
		learner->prepare(options);
	training = training_create(learner, options);
	training->reader = training_reader(learner, options, training->counter->schema);
	if (training->reader->selection->steps != NULL && is_bare_sequence(type))
		training->array_type = type;
	else
		training->rows_are_json = row_type_is_json(type);
	training->argument_by_value =
		learner->argument != NULL && strcmp(learner_argument_type(learner), "integer") == 0;
	for (int i = 2; i < PG_NARGS(); i++)
	{
		training->constancy[i - 2] = argument_constancy(fcinfo, i);
		if (training->constancy[i - 2] != NEVER_CHANGES)
			training->arguments[i - 2] = span_copy(passed_bytes(fcinfo, i, training));
	}
	MemoryContextSwitchTo(caller);
	return training;
}

static inline bool
passes_same_bytes(FunctionCallInfo fcinfo, const Training *training, bool is_new_state)
{
	for (int i = 2; i < PG_NARGS(); i++)
	{
		Constancy constancy = training->constancy[i - 2];

		if ((constancy == MAY_CHANGE || (constancy == CHANGES_WITH_NEW_STATE && is_new_state)) &&
			!spans_equal(passed_bytes(fcinfo, i, training), training->arguments[i - 2]))
			return false;
	}
	return true;
}

/* Whether the groups come one after another, so that the size of a state hardly matters. */
static bool
groups_take_turns(FunctionCallInfo fcinfo)
{
	const AggState *node = (const AggState *) fcinfo->context;

	return node != NULL && IsA(node, AggState) &&
		   (node->aggstrategy == AGG_PLAIN || node->aggstrategy == AGG_SORTED);
}

/*
 * The call's blank state, if it suits this group; else NULL. Copying it spares each group the
 * parsing of options and the choice of variables, which cost as much as hundreds of rows.
 */
static const Training *
suitable_blank(FunctionCallInfo fcinfo, Call *call)
{
	HeapTupleHeader row;

	if (PG_ARGISNULL(1) || !type_is_rowtype(get_fn_expr_argtype(fcinfo->flinfo, 1)))
		return NULL;
	row = PG_GETARG_HEAPTUPLEHEADER(1);
	if (call->blank == NULL)
	{
		Training *blank = training_of_arguments(fcinfo, call->learner, fcinfo->flinfo->fn_mcxt);
		MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

		reader_bind(blank->reader, HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row));
		MemoryContextSwitchTo(caller);
		call->blank = blank;
	}
	return call->blank->reader->design == NULL && reader_is_bound(call->blank->reader, row) &&
				   passes_same_bytes(fcinfo, call->blank, true)
			   ? call->blank
			   : NULL;
}

static Training *
training_like(const Training *blank, bool alone, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	Training *training = copy_array(Training, blank, 1);
	Counter *counter = training->counter = counter_create(blank->counter->plan);
	Gathering gather = plan_gathers(&counter->plan);

	training->reader = reader_like(blank->reader, counter->schema, alone);
	batch_resize(counter->batch, counter->schema,
				 alone && (gather == GATHER_TABLES || gather == GATHER_PAIRS)
					 ? LONE_BATCH_ROWS
					 : counter->batch->capacity);
	MemoryContextSwitchTo(caller);
	return training;
}

static Training *
start_training(FunctionCallInfo fcinfo)
{
	Call *call = call_of(fcinfo);
	MemoryContext context = aggregate_context(fcinfo);
	const Training *blank =
		call->has_started && bayes_enable_shortcuts ? suitable_blank(fcinfo, call) : NULL;

	call->has_started = true;
	return blank != NULL ? training_like(blank, groups_take_turns(fcinfo), context)
						 : training_of_arguments(fcinfo, call->learner, context);
}

static bool
same_options(const Json *a, const Json *b)
{
	return compareJsonbContainers(&json_to_jsonb(a)->root, &json_to_jsonb(b)->root) == 0;
}

/* Equal values can be passed as different bytes, when one is compressed or toasted. */
static void
require_same_arguments(FunctionCallInfo fcinfo, const Training *training)
{
	Json *options = learner_options(fcinfo, training->learner);

	if (training->learner->prepare != NULL)
		training->learner->prepare(options);
	if (!same_options(options, training->options))
		bad_argument(errmsg("the arguments of bayes.%s after the row differ between rows",
							training->learner->name),
					 errhint("Give the same ones for every row of a group, or GROUP BY them."));
}

SQL_FUNCTION(bayes_learn_step)
{
	Training *training =
		PG_ARGISNULL(0) ? start_training(fcinfo) : (Training *) PG_GETARG_POINTER(0);

	if (!passes_same_bytes(fcinfo, training, false))
		require_same_arguments(fcinfo, training);
	if (PG_ARGISNULL(1))
		PG_RETURN_POINTER(training);
	if (OidIsValid(training->array_type))
		read_array(training->reader, training->array_type, PG_GETARG_DATUM(1),
				   counter_batch(training->counter));
	else if (training->rows_are_json)
		read_object(training->reader, PG_GETARG_JSONB_P(1), counter_batch(training->counter));
	else
		read_tuple(training->reader, PG_GETARG_HEAPTUPLEHEADER(1),
				   counter_batch(training->counter));
	PG_RETURN_POINTER(training);
}

Training *
training_absorb(Training *training, const Learner *learner, const Json *options,
				const Counts *counts, MemoryContext context)
{
	if (training == NULL)
	{
		Jsonb *jsonb = json_to_jsonb(options);
		MemoryContext caller = MemoryContextSwitchTo(context);

		training = training_create(learner, json_from_jsonb(jsonb));
		MemoryContextSwitchTo(caller);
	}
	else if (learner != training->learner || !same_options(options, training->options))
		bad_argument(errmsg("cannot merge parts that were learnt in different ways"),
					 errhint("Learn every part with the same learner, target, structure, smoothing "
							 "and kind of weight."));
	counter_absorb(training->counter, counts);
	return training;
}

/* The second argument is not a Training but a PartialState, from bayes_learn_deserialize. */
SQL_FUNCTION(bayes_learn_combine)
{
	Training *training = PG_ARGISNULL(0) ? NULL : (Training *) PG_GETARG_POINTER(0);
	const PartialState *partial = PG_ARGISNULL(1) ? NULL : (PartialState *) PG_GETARG_POINTER(1);

	if (partial == NULL)
		return state_unchanged(fcinfo);
	PG_RETURN_POINTER(training_absorb(training, partial->learner, partial->options, partial->counts,
									  aggregate_context(fcinfo)));
}

/*
 * Whether a state that is being finished or serialised will never be read again. A window goes on
 * from it, a hash table can be scanned twice, and aggregates with the same arguments share one.
 */
static bool
is_last_use(FunctionCallInfo fcinfo)
{
	const AggState *node = (const AggState *) fcinfo->context;

	return groups_take_turns(fcinfo) && node->numaggs == node->numtrans;
}

SQL_FUNCTION(bayes_learn_serialize)
{
	Training *training = (Training *) PG_GETARG_POINTER(0);
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const Counts *counts = counter_partial(training->counter);
	bytea *bytes;

	if (is_last_use(fcinfo))
		counter_release(training->counter);
	MemoryContextSwitchTo(caller);
	bytes = partial_state_write(&(PartialState){training->learner, training->options, counts});
	MemoryContextDelete(scratch);
	PG_RETURN_BYTEA_P(bytes);
}

SQL_FUNCTION(bayes_learn_deserialize)
{
	PG_RETURN_POINTER(partial_state_read(PG_GETARG_BYTEA_PP(0)));
}

/* Whether the query may learn several models: under GROUP BY, or in a window. */
static bool
is_grouped(FunctionCallInfo fcinfo)
{
	const AggState *node = (const AggState *) fcinfo->context;

	return node == NULL || !IsA(node, AggState) || node->aggstrategy != AGG_PLAIN;
}

/* The value is made in "context"; 0 if there were no rows. */
static Datum
learnt_value(const Training *training, bool last_use, bool is_part, Notices *notices,
			 MemoryContext context)
{
	const Counts *counts = counter_finish(training->counter);
	const Model *model;

	if (last_use)
		counter_release(training->counter);
	notice_mistakes(counts, training->options, notices);
	if (counts->totals.rows == 0)
		return 0;
	if (counts->schema->n == 0)
		bad_data(errmsg("no row has a value to learn from"),
				 errhint("Check the keys of the rows, and options \"columns\" and \"exclude\"."));
	model = fit_with_cautions(training->learner, counts, training->options, is_part, notices);
	MemoryContextSwitchTo(context);
	if (model == NULL)
		return counts_to_datum(counts, training->options);

	/* A model has its own copy of the pairs that it keeps. */
	if (counts->pairs != NULL)
	{
		memory_free(counts->pairs->counts);
		memory_free(counts->pairs->base);
	}
	return model_to_datum(model);
}

/* The fit's memory is freed here, before the server makes its own copies of the value. */
SQL_FUNCTION(bayes_learn_final)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Datum value;

	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = notices_create(fcinfo->flinfo->fn_mcxt);
	value = learnt_value((Training *) PG_GETARG_POINTER(0), is_last_use(fcinfo), is_grouped(fcinfo),
						 fcinfo->flinfo->fn_extra, caller);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	fcinfo->isnull = value == 0;
	return value;
}
