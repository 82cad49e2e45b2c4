/*
 * The cache of compiled models, and reading evidence.
 */
#include "api/scorer.h"

#include "api/shelf.h"
#include "api/training.h"
#include "api/whole_rows.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#define BUCKETS 1024
#define HASHED_BYTES 512

typedef enum EvidenceForm
{
	EVIDENCE_UNCHECKED,
	EVIDENCE_ROW,
	EVIDENCE_JSONB,
	EVIDENCE_TEXT,	 /* json or text */
	EVIDENCE_LITERAL /* an untyped constant, passed as a C string */
} EvidenceForm;

/* One place in a query; kept in fn_extra. */
typedef struct CallSite
{
	MemoryContext models;
	double bytes;
	Scorer **buckets;
	Scorer *last;
	Constancy constancy; /* of the model */
	EvidenceForm evidence;
	Notices *notices;
} CallSite;

const OptionSpec strict_option[] = {{"strict", OPTION_BOOL, "false"}, {NULL}};

const OptionSpec do_option[] = {{"do", OPTION_OBJECT, "{\"price\": \"low\"}"}, {NULL}};

static CallSite *
call_site(FunctionCallInfo fcinfo, int model_index)
{
	FmgrInfo *function = fcinfo->flinfo;
	CallSite *site = function->fn_extra;

	if (site == NULL)
	{
		site = new_array_in(function->fn_mcxt, CallSite, 1);
		site->models = memory_context(function->fn_mcxt);
		site->notices = notices_create(function->fn_mcxt);
		site->constancy = argument_constancy(fcinfo, model_index);
		function->fn_extra = site;
		hasten_whole_rows(fcinfo);
	}
	return site;
}

/* Models differ at their end, where the meta holds the rows and the likelihood. */
static uint32
hash_of(Span key)
{
	int hashed = Min(key.length, HASHED_BYTES);

	return hash_bytes((const unsigned char *) key.data + key.length - hashed, hashed) + key.length;
}

static Scorer *
compile(CallSite *site, Datum datum, Span key)
{
	/* Until it is complete it belongs to this call, so that an error leaves nothing behind. */
	MemoryContext context = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Scorer *scorer = new_object(Scorer);

	scorer->context = context;
	scorer->key = span_copy(key);
	scorer->model = shelf_borrow(datum, &site->bytes);
	if (model_has_steps(scorer->model))
		scorer->sequences = sequence_engine_create(scorer->model);
	else if (model_form(scorer->model) == FORM_LINEAR)
		scorer->regression = regression_of(scorer->model);
	else
		scorer->inference = inference_create(scorer->model);
	scorer->notices = site->notices;
	scorer->binding = memory_context(context);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(context, site->models);
	site->bytes += (double) MemoryContextMemAllocated(context, true);
	return scorer;
}

static Scorer *
find_scorer(CallSite *site, Datum datum)
{
	Span key;
	Scorer **bucket;
	Scorer *scorer;

	key = argument_bytes(datum);
	if (site->last != NULL && spans_equal(key, site->last->key))
		return site->last;

	if (site->buckets == NULL)
		site->buckets = new_array_in(site->models, Scorer *, BUCKETS);
	bucket = &site->buckets[hash_of(key) % BUCKETS];
	for (scorer = *bucket; scorer != NULL; scorer = scorer->next)
		if (spans_equal(key, scorer->key))
			return scorer;

	if (site->bytes > memory_limit())
	{
		MemoryContextReset(site->models);
		site->buckets = NULL;
		site->last = NULL;
		site->bytes = 0;
		return find_scorer(site, datum);
	}
	scorer = compile(site, datum, key);
	scorer->next = *bucket;
	return *bucket = scorer;
}

static void
bind_interventions(Scorer *scorer, const Doc *interventions)
{
	Schema *schema = scorer->model->schema;
	Batch *batch = batch_create(schema, 1);

	read_object(reader_for_scoring(schema, true, NULL), doc_to_jsonb(interventions), batch);
	scorer->forced_row = batch->values;
	scorer->forced = new_array(bool, schema->n);
	for (int i = 0; i < interventions->n; i++)
	{
		int var = schema_require(schema, interventions->keys[i], "option \"do\"");

		if (!value_is_known(batch->values[var], schema->vars[var]->kind))
			bad_argument(errmsg("option \"do\" gives \"%s\" no value", interventions->keys[i]),
						 errhint("Set it to a state or a number, or leave it out."));
		scorer->forced[var] = true;
	}
}

/* The support functions of an aggregate are named after it, with "_step". */
static const char *
function_name(FunctionCallInfo fcinfo)
{
	char *name = get_func_name(fcinfo->flinfo->fn_oid);
	char *suffix = strstr(name, "_step");

	if (suffix != NULL)
		*suffix = '\0';
	return name;
}

static void
bind_row(Scorer *scorer, const Doc *options, const Use *use)
{
	Model *model = scorer->model;

	scorer->target = model_target(model, options, use->needs_target);
	if (scorer->target != model->target)
		require_form(model, FORM_AVERAGE, "option \"target\"");
	scorer->reader =
		reader_for_scoring(model->schema, option_bool(options, "strict", true), scorer->notices);
	scorer->reader->optional = model->target;
	scorer->reader->ignored = use->hides_target ? scorer->target : -1;
	scorer->batch = batch_create(model->schema, 1);
	scorer->reader->soft = use->takes_soft && scorer->regression == NULL
							   ? new_array(double *, model->schema->n)
							   : NULL;
	scorer->forced = NULL;
	if (doc_get(options, "do") != NULL)
		bind_interventions(scorer, doc_get(options, "do"));
}

static void
bind_sequence(Scorer *scorer, const Doc *options, const Use *use)
{
	Schema *schema = sequence_row_schema(scorer->model);

	scorer->target = use->needs_target ? sequence_target(scorer->model, options) : -1;
	scorer->reader =
		reader_for_scoring(schema, option_bool(options, "strict", true), scorer->notices);
	scorer->batch = batch_create(schema, 1);
}

static void
bind_options(Scorer *scorer, FunctionCallInfo fcinfo, int index, Span bytes, const Use *use)
{
	MemoryContext caller;
	const Doc *options;

	if (model_form(scorer->model) != FORM_NETWORK)
		require_form(scorer->model, use->takes, psprintf("bayes.%s", function_name(fcinfo)));
	scorer->options = NULL;
	MemoryContextReset(scorer->binding);
	caller = MemoryContextSwitchTo(scorer->binding);
	options = options_argument(fcinfo, index, use->options);
	if (doc_get(options, "do") != NULL)
		require_form(scorer->model, FORM_AVERAGE, "option \"do\"");
	if (scorer->sequences != NULL)
		bind_sequence(scorer, options, use);
	else
		bind_row(scorer, options, use);
	/* No bytes match until "prepare" has succeeded. */
	scorer->options_bytes = (Span){NULL, -1};
	scorer->options = options;
	if (use->prepare != NULL)
		use->prepare(scorer);
	scorer->options_bytes = span_copy(bytes);
	MemoryContextSwitchTo(caller);
}

Scorer *
scorer_get(FunctionCallInfo fcinfo, int model_index, int options_index, const Use *use)
{
	CallSite *site = call_site(fcinfo, model_index);
	bool same =
		site->last != NULL && (site->constancy == NEVER_CHANGES ||
							   (site->constancy == CHANGES_WITH_NEW_STATE && !PG_ARGISNULL(0)));
	Scorer *scorer = site->last =
		same ? site->last : find_scorer(site, PG_GETARG_DATUM(model_index));
	Span bytes = {NULL, 0};

	if (options_index < PG_NARGS() && !PG_ARGISNULL(options_index))
		bytes = argument_bytes(PG_GETARG_DATUM(options_index));
	if (scorer->options == NULL || !spans_equal(bytes, scorer->options_bytes))
		bind_options(scorer, fcinfo, options_index, bytes, use);
	return scorer;
}

static EvidenceForm
evidence_form(Oid type)
{
	if (type_is_array_domain(type))
		fail(
			ERRCODE_DATATYPE_MISMATCH,
			errmsg("the evidence is an array, but the model is not of sequences"),
			errhint(
				"Pass the table's alias or a jsonb object. If a column has the same name as the table, write alias.* instead."));
	if (type == UNKNOWNOID)
		return EVIDENCE_LITERAL;
	if (getBaseType(type) == JSONOID || getBaseType(type) == TEXTOID)
		return EVIDENCE_TEXT;
	return row_type_is_json(type) ? EVIDENCE_JSONB : EVIDENCE_ROW;
}

static Jsonb *
parsed_evidence(const char *json)
{
	if (label_trim(span_of(json)).data[0] != '{')
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("expected a row or a JSON object, but got the text \"%s\"", clipped(json)),
			 errhint("Pass the table's alias. If a column has the same name, it hides the row: "
					 "write alias.* instead."));
	return DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(json)));
}

Value *
scorer_read(Scorer *scorer, FunctionCallInfo fcinfo, int index)
{
	CallSite *site = fcinfo->flinfo->fn_extra;
	Jsonb *object;

	if (site->evidence == EVIDENCE_UNCHECKED)
		site->evidence = evidence_form(get_fn_expr_argtype(fcinfo->flinfo, index));
	batch_clear(scorer->batch);
	if (site->evidence == EVIDENCE_ROW)
		return read_tuple(scorer->reader, PG_GETARG_HEAPTUPLEHEADER(index), scorer->batch)
				   ? scorer->batch->values
				   : NULL;

	if (site->evidence == EVIDENCE_JSONB)
		object = PG_GETARG_JSONB_P(index);
	else
		object = parsed_evidence(site->evidence == EVIDENCE_TEXT ? string_argument(fcinfo, index)
																 : PG_GETARG_CSTRING(index));
	return read_object(scorer->reader, object, scorer->batch) ? scorer->batch->values : NULL;
}

static void
read_json_steps(Scorer *scorer, Jsonb *json)
{
	if (JB_ROOT_IS_ARRAY(json) && !JB_ROOT_IS_SCALAR(json))
	{
		Doc *object = doc_object();

		doc_add(object, scorer->reader->schema->vars[0]->name, doc_from_jsonb(json));
		json = doc_to_jsonb(object);
	}
	read_object(scorer->reader, json, scorer->batch);
}

/* A constant without a type is a JSON array if it opens with a bracket, and else an SQL array. */
static void
read_literal_steps(Scorer *scorer, char *literal)
{
	if (label_trim(span_of(literal)).data[0] == '[')
		read_json_steps(scorer,
						DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(literal))));
	else
		read_array(scorer->reader, TEXTARRAYOID,
				   OidInputFunctionCall(F_ARRAY_IN, literal, TEXTOID, -1), scorer->batch);
}

const Bag *
scorer_steps(Scorer *scorer, FunctionCallInfo fcinfo, int index)
{
	static const Bag no_steps = {0};
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, index);

	batch_clear(scorer->batch);
	if (type == UNKNOWNOID)
		read_literal_steps(scorer, PG_GETARG_CSTRING(index));
	else if (type_is_array_domain(type))
		read_array(scorer->reader, type, PG_GETARG_DATUM(index), scorer->batch);
	else if (type_is_rowtype(type))
		read_tuple(scorer->reader, PG_GETARG_HEAPTUPLEHEADER(index), scorer->batch);
	else if (getBaseType(type) == JSONBOID)
		read_json_steps(scorer, PG_GETARG_JSONB_P(index));
	else
		fail(ERRCODE_DATATYPE_MISMATCH,
			 errmsg("expected an array of steps, but got a value of type %s", format_type_be(type)),
			 errhint("Pass an array, a jsonb array, or a row that holds the array."));
	return scorer->batch->values->bag != NULL ? scorer->batch->values->bag : &no_steps;
}

/* An intervention replaces whatever the evidence says of its variable. */
static Question
question_read(Scorer *scorer, double **soft)
{
	for (int v = 0; scorer->forced != NULL && v < scorer->model->schema->n; v++)
	{
		if (scorer->forced[v])
			scorer->batch->values[v] = scorer->forced_row[v];
		if (scorer->forced[v] && soft != NULL)
			soft[v] = NULL;
	}
	return (Question){.row = scorer->batch->values, .soft = soft, .forced = scorer->forced};
}

Question
scorer_question(Scorer *scorer, FunctionCallInfo fcinfo, int index)
{
	const CallSite *site = fcinfo->flinfo->fn_extra;

	scorer_read(scorer, fcinfo, index);
	return question_read(scorer, site->evidence == EVIDENCE_ROW ? NULL : scorer->reader->soft);
}

Question
scorer_object_question(Scorer *scorer, Jsonb *object)
{
	batch_clear(scorer->batch);
	read_object(scorer->reader, object, scorer->batch);
	return question_read(scorer, scorer->reader->soft);
}

Variable *
categorical_target(const Scorer *scorer)
{
	return require_categorical(scorer->model, scorer->target);
}
