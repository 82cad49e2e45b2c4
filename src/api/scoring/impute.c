/*
 * Filling the gaps of a row, or of a jsonb object. Answers are kept, even ones the model never saw.
 */
#include "api/scoring/scorer_cache.h"

#include "api/training/training.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "data/read/fingerprint.h"
#include "funcapi.h"
#include "infer/sampling/forward.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

/* Past this many distinct rows, copies of a new row get the same draw. */
#define ROWS_REMEMBERED 200000

typedef struct Imputer
{
	const Ancestry *ancestry; /* NULL unless drawing */
} Imputer;

/* How many copies of each row have had a draw. */
typedef struct Draws
{
	Dictionary seen;
	int64 capacity;
	int64 *copies;
} Draws;

static const OptionSpec impute_options[] = {{"draw", OPTION_BOOL, "true"}, SEED_OPTION, {NULL}};

static void
prepare_imputer(Scorer *scorer)
{
	Imputer *imputer = scorer->prepared = new_object(Imputer);

	if (option_bool(scorer->options, "draw", false))
		imputer->ancestry = ancestry_create(scorer->model);
	scorer->reader->strict_keys = false;
	scorer->reader->marks_unseen = true;
}

static const Use imputing = {OPTION_LISTS(strict_option, do_option, impute_options),
							 .prepare = prepare_imputer};

/* A row's draw follows from its contents and how many copies of it came before: not from the order.
 */
static Random
row_random(Scorer *scorer, uint64 contents)
{
	Memo *memo = scorer_memo(scorer);
	Draws *draws = memo->contents;
	Span key = span_of(psprintf(UINT64_FORMAT, contents));
	int index;

	if (draws == NULL)
	{
		draws = memo->contents = new_array_in(memo->context, Draws, 1);
		dictionary_init(&draws->seen, memo->context);
	}
	index = dictionary_find(&draws->seen, key);
	if (index < 0 && draws->seen.n < ROWS_REMEMBERED)
	{
		reserve_array(memo->context, int64, draws->copies, draws->capacity, draws->seen.n + 1);
		index = dictionary_add(&draws->seen, key);
	}
	return random_stream(hash_combine64(option_seed(scorer->options), contents),
						 index >= 0 ? draws->copies[index]++ : 0);
}

/* The values for the gaps, with every other variable unknown; NULL if the row is impossible. */
static Value *
values_for_gaps(Scorer *scorer, Question question, uint64 contents)
{
	const Imputer *imputer = scorer->prepared;
	const Schema *schema = scorer->model->schema;
	Value *given = copy_array(Value, question.row, schema->n);
	Value *row = unknown_row(schema);
	const Value *read = question.row;

	for (int v = 0; v < schema->n; v++)
		if (schema->vars[v]->kind == VAR_CATEGORICAL)
			given[v].code = Max(given[v].code, UNKNOWN);
	question.row = given;
	if (imputer->ancestry == NULL ? !infer_likeliest(scorer->inference, question, row)
								  : infer(scorer->inference, &question) == -INFINITY)
		return NULL;
	if (imputer->ancestry != NULL)
	{
		Random random = row_random(scorer, contents);

		inferred_choice(scorer->inference, &random, row);
		draw_forward(imputer->ancestry, NULL, &random, row);
	}

	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];
		bool unfillable = kind_is_bag(var->kind) || var->cuts != NULL;
		bool is_gap = !variable_is_answered(var, read[v]);

		if (is_gap && unfillable && notice_is_new(scorer->notices, "unfilled", var->name))
			ereport(
				NOTICE, errmsg("gaps in \"%s\" are left as they are", var->name),
				errhint(
					"Bags and binned columns are not imputed. Train without \"bins\" to fill in a number."));
		if (!is_gap || unfillable || var->hidden ||
			(var->missing_as_state && var->kind == VAR_CATEGORICAL && row[v].code >= 0 &&
			 strcmp(var->states[row[v].code], MISSING_LABEL) == 0))
			row[v] = unknown_value(var->kind);
	}
	return row;
}

static char *
cell_text(const Variable *var, Value value, CellForm form)
{
	if (!form_is_integer(form))
		return pstrdup(value_label(var, value));
	if (var->kind != VAR_CATEGORICAL)
		return psprintf("%.0f", value.number);
	return span_string(label_without_zeros(span_of(value_label(var, value))));
}

static Datum
cell_datum(char *label, Form_pg_attribute column)
{
	Oid input;
	Oid parameter;

	getTypeInputInfo(column->atttypid, &input, &parameter);
	return OidInputFunctionCall(input, label, parameter, column->atttypmod);
}

static Datum
impute_tuple(Scorer *scorer, FunctionCallInfo fcinfo)
{
	Question question = scorer_question(scorer, fcinfo, 1);
	const Reader *reader = scorer->reader;
	HeapTupleHeader header = PG_GETARG_HEAPTUPLEHEADER(1);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	TupleDesc descriptor = lookup_rowtype_tupdesc(reader->type, reader->typmod);
	Datum *cells = new_array(Datum, descriptor->natts);
	bool *nulls = new_array(bool, descriptor->natts);
	char **labels = new_array(char *, descriptor->natts);
	uint64 contents = 0;
	const Value *filled;
	Datum result;

	heap_deform_tuple(&tuple, descriptor, cells, nulls);
	for (int i = 0; ((Imputer *) scorer->prepared)->ancestry != NULL && i < descriptor->natts; i++)
		if (!TupleDescAttr(descriptor, i)->attisdropped)
			contents = hash_combine64(
				contents, nulls[i] ? 0
								   : cell_fingerprint(&reader->columns[i].type, cells[i],
													  reader->columns[i].by_value,
													  reader->columns[i].length));
	filled = values_for_gaps(scorer, question, contents);
	for (int i = 0; filled != NULL && i < reader->n_columns; i++)
	{
		const Column *column = &reader->columns[i];
		const Variable *var = reader->schema->vars[column->var];

		if (column->path != PATH_SKIP && value_is_known(filled[column->var], var->kind))
			labels[i] = cell_text(var, filled[column->var], column->type.form);
	}
	/* A domain's check can score with other models, which may drop this scorer. */
	for (int i = 0; i < descriptor->natts; i++)
		if (labels[i] != NULL)
		{
			cells[i] = cell_datum(labels[i], TupleDescAttr(descriptor, i));
			nulls[i] = false;
		}
	result = HeapTupleGetDatum(heap_form_tuple(descriptor, cells, nulls));
	ReleaseTupleDesc(descriptor);
	fcinfo->isnull = filled == NULL;
	return result;
}

static Datum
impute_object(Scorer *scorer, Jsonb *jsonb, FunctionCallInfo fcinfo)
{
	const Schema *schema = scorer->model->schema;
	Json *object = json_from_jsonb(jsonb);
	bool draws = ((Imputer *) scorer->prepared)->ancestry != NULL;
	const Value *filled = values_for_gaps(scorer, scorer_object_question(scorer, jsonb),
										  draws ? json_fingerprint(object, 0) : 0);

	if (filled == NULL)
		PG_RETURN_NULL();
	for (int v = 0; v < schema->n; v++)
		if (value_is_known(filled[v], schema->vars[v]->kind))
			json_set(object, schema->vars[v]->name, value_json(schema->vars[v], filled[v]));
	return json_to_datum(object);
}

SQL_FUNCTION(bayes_impute)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &imputing);
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 1);
	Datum result;

	if (type == TEXTOID || type == JSONOID)
	{
		/* The function for text returns jsonb; json comes back as json. */
		result = impute_object(scorer, parsed_evidence(string_argument(fcinfo, 1)), fcinfo);
		if (type == JSONOID && !fcinfo->isnull)
			result = DirectFunctionCall1(json_in, DirectFunctionCall1(jsonb_out, result));
		return result;
	}
	result = row_type_is_json(type) ? impute_object(scorer, PG_GETARG_JSONB_P(1), fcinfo)
									: impute_tuple(scorer, fcinfo);
	if (!fcinfo->isnull && get_typtype(type) == TYPTYPE_DOMAIN)
		domain_check(result, false, type, NULL, NULL);
	return result;
}
