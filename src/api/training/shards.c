/*
 * Learning from rows that stay on their shards. Each shard finishes the learner's own aggregate as
 * a parallel worker would, without any rows that it has gathered; a learner that iterates then asks
 * for one pass after another.
 */
#include "api/training/expectation.h"

#include "api/convert/wire.h"
#include "api/training/training.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "learn/cautions.h"

#define ONE_NODE_HINT "To learn it on one node, copy the rows to a local table."

typedef struct QueriedShards
{
	KeptRows rows;
	const char *query; /* runs the aggregate call in $1 on each shard */
	const Json *options;
} QueriedShards;

SQL_FUNCTION(bayes_part_final)
{
	Training *training = (Training *) PG_GETARG_POINTER(0);
	Counts *counts = counter_partial(training->counter);

	counts->rows = NULL;
	counts->layer_rows = NULL;
	PG_RETURN_BYTEA_P(
		partial_state_write(&(PartialState){training->learner, training->options, counts}));
}

/* The text of each shard's result. A shard without rows gives NULL, or on Citus an empty text. */
static List *
run_on_shards(const char *query, const char *call)
{
	MemoryContext caller = CurrentMemoryContext;
	Datum argument = CStringGetTextDatum(call);
	List *results = NIL;

	SPI_connect();
	if (SPI_execute_with_args(query, 1, (Oid[]){TEXTOID}, &argument, NULL, false, 0) !=
			SPI_OK_SELECT ||
		SPI_tuptable->tupdesc->natts != 1)
		bad_argument(errmsg("the query of the shards must be a SELECT of one column"),
					 errhint("It runs the aggregate call in $1 on each shard, whose rows it names "
							 "\"source\", and gives a row for each."));
	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		char *result = SPI_getvalue(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1);

		if (result != NULL && result[0] != '\0')
			results = lappend(results, result);
	}
	SPI_finish();
	return results;
}

static char *
literal_of(const Json *json)
{
	return quote_literal_cstr(
		json->text != NULL ? json->text : OidOutputFunctionCall(F_JSONB_OUT, json_to_datum(json)));
}

static char *
literal_of_model(const Model *model)
{
	return quote_literal_cstr(OidOutputFunctionCall(F_RECORD_OUT, model_to_datum(model)));
}

static bytea *
bytes_of(const char *result)
{
	return DatumGetByteaPP(DirectFunctionCall1(byteain, CStringGetDatum(result)));
}

/* Adds the learner's options about weights to those of a pass. */
static Json *
with_weights(const QueriedShards *queried, Json *options)
{
	for (const OptionSpec *spec = weight_options; spec->name != NULL; spec++)
		if (json_get(queried->options, spec->name) != NULL)
			json_add(options, spec->name, json_get(queried->options, spec->name));
	return options;
}

__attribute__((noreturn)) static void
rows_changed(const Model *model, double rows)
{
	fail(ERRCODE_T_R_SERIALIZATION_FAILURE,
		 errmsg("the shards' rows changed during the run, from %.0f to %.0f", model->totals.rows,
				rows),
		 errhint("The rows are read once for each iteration. Train while nothing writes them."));
}

/* NULL if no shard has a row. */
static Expectation *
merged_expectation(const QueriedShards *queried, const char *aggregate, const Model *model,
				   Json *options)
{
	List *results = run_on_shards(
		queried->query, psprintf("bayes.%s(%s, source.*, %s)", aggregate, literal_of_model(model),
								 literal_of(with_weights(queried, options))));
	Expectation *sum = NULL;
	ListCell *cell;

	foreach(cell, results)
	{
		Expectation *part = expectation_from_datum(
			OidInputFunctionCall(F_RECORD_IN, lfirst(cell), type_named("expectation"), -1));

		if (sum == NULL)
			sum = part;
		else
			expectation_add(sum, part);
	}
	return sum;
}

static PassTotals
sum_on_shards(KeptRows *rows, RowPass *pass)
{
	Json *options = json_new_object();
	const Model *model = pass->request(pass, options);
	const Expectation *result =
		merged_expectation((QueriedShards *) rows, pass->aggregate, model, options);

	if (result == NULL || result->model->totals.rows != model->totals.rows)
		rows_changed(model, result != NULL ? result->model->totals.rows : 0);
	expectation_require_model(result, model);
	pass->receive(pass, result->model);
	return result->sums;
}

static List *
ask_shards(KeptRows *rows, const Model *model, StringInfo request)
{
	const QueriedShards *queried = (QueriedShards *) rows;
	char *hex = new_array(char, 2 * (int64) request->len + 1);
	double n_rows = 0;
	List *answers;
	ListCell *cell;

	hex_encode(request->data, request->len, hex);
	answers = run_on_shards(queried->query,
							psprintf("bayes_internal.classifier_pass(source.*, %s, E'\\\\x%s', %s)",
									 literal_of_model(model), hex,
									 literal_of(with_weights(queried, json_new_object()))));
	foreach(cell, answers)
	{
		StringInfo answer = new_object(StringInfoData);

		*answer = wire_of(bytes_of(lfirst(cell)));
		n_rows += (double) receive_integer(answer, 8);
		pfree(lfirst(cell));
		lfirst(cell) = answer;
	}
	if (n_rows != model->totals.rows)
		rows_changed(model, n_rows);
	return answers;
}

static void
require_shardable(const Learner *learner, const Json *options)
{
	if (!learner_runs_on_shards(learner))
		unsupported(errmsg("method \"%s\" cannot run on shards", learner->name),
					errdetail("Those that can are %s.", learners_that(learner_runs_on_shards)),
					errhint(ONE_NODE_HINT));
	if (learner->argument != NULL && json_get(options, learner->argument) == NULL)
		bad_argument(errmsg("method \"%s\" needs its %s", learner->name, learner->argument),
					 errhint("Give it in the options."));
	if (count_plan(learner->gather, options).binning)
		unsupported(errmsg("quantile bins cannot be cut on shards"),
					errhint("Give option \"bins\" cut points, as in {\"age\": [30, 50]}."));
}

static char *
part_call(const Learner *learner, const Json *options)
{
	Json *others = json_new_object();

	if (learner->argument == NULL)
		return psprintf("bayes.%s_part(source.*, %s)", learner->name, literal_of(options));
	for (int i = 0; i < options->n; i++)
		if (strcmp(options->keys[i], learner->argument) != 0)
			json_add(others, options->keys[i], options->items[i]);
	return psprintf("bayes.%s_part(source.*, %s, %s)", learner->name,
					literal_of(json_get(options, learner->argument)), literal_of(others));
}

/* Adds up the shards' counts. The learner's "prepare" changes the options here as on each shard. */
static Counts *
merged_counts(const char *query, const Learner *learner, Json *options)
{
	List *results = run_on_shards(query, part_call(learner, options));
	Training *training;
	ListCell *cell;

	if (learner->prepare != NULL)
		learner->prepare(options);
	training = training_create(learner, options);
	foreach(cell, results)
	{
		const PartialState *partial = partial_state_read(bytes_of(lfirst(cell)));

		training_absorb(training, partial->learner, partial->options, partial->counts,
						CurrentMemoryContext);
	}
	return results != NIL ? counter_finish(training->counter) : NULL;
}

/* A shard's row reader requires the target, but the caller's query could return any counts. */
static void
require_target(const Counts *counts, const Learner *learner, const Json *options)
{
	bool is_class = learner == &naive_bayes_learner && counts->rows == NULL;

	if (counts->schema->n == 0 || (json_get(options, "target") != NULL && counts->target < 0) ||
		(is_class && counts->schema->vars[counts->target]->kind != VAR_CATEGORICAL))
		bad_value("the shards' counts lack their variables or their target");
}

SQL_FUNCTION(bayes_learn_shards)
{
	const Learner *learner = learner_named(string_argument(fcinfo, 1));
	Json *options = options_argument(fcinfo, 2, learner->options);
	QueriedShards queried = {{sum_on_shards, ask_shards}, string_argument(fcinfo, 0), options};
	Notices *notices = notices_create(CurrentMemoryContext);
	Counts *counts;

	require_shardable(learner, options);
	counts = merged_counts(queried.query, learner, options);
	if (counts != NULL)
		notice_mistakes(counts, options, notices);
	if (counts == NULL || counts->totals.rows == 0)
		PG_RETURN_NULL();
	require_target(counts, learner, options);
	counts->shards = &queried.rows;
	return model_to_datum(fit_with_cautions(learner, counts, options, false, notices));
}
