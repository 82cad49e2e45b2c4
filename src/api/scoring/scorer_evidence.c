/*
 * Reading the evidence of a scoring call, in whichever form it comes.
 */
#include "api/scoring/scorer.h"

#include "api/training/training.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

/* Other kinds of string arrive as text, through the functions of text_evidence.sql. */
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

Jsonb *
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
	Jsonb *object;

	if (scorer->evidence == EVIDENCE_UNCHECKED)
		scorer->evidence = evidence_form(get_fn_expr_argtype(fcinfo->flinfo, index));
	batch_clear(scorer->batch);
	if (scorer->evidence == EVIDENCE_ROW)
		return read_tuple(scorer->reader, PG_GETARG_HEAPTUPLEHEADER(index), scorer->batch)
				   ? scorer->batch->values
				   : NULL;

	if (scorer->evidence == EVIDENCE_JSONB)
		object = PG_GETARG_JSONB_P(index);
	else
		object = parsed_evidence(scorer->evidence == EVIDENCE_TEXT ? string_argument(fcinfo, index)
																   : PG_GETARG_CSTRING(index));
	return read_object(scorer->reader, object, scorer->batch) ? scorer->batch->values : NULL;
}

static void
read_json_steps(Scorer *scorer, Jsonb *json)
{
	if (JB_ROOT_IS_ARRAY(json) && !JB_ROOT_IS_SCALAR(json))
	{
		Json *object = json_new_object();

		json_add(object, scorer->reader->schema->vars[0]->name, json_from_jsonb(json));
		json = json_to_jsonb(object);
	}
	read_object(scorer->reader, json, scorer->batch);
}

/* Text is a JSON array if it opens with a bracket, and else an SQL array. */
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

Question
scorer_steps_question(Scorer *scorer, FunctionCallInfo fcinfo, int index)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, index);

	batch_clear(scorer->batch);
	if (type == UNKNOWNOID)
		read_literal_steps(scorer, PG_GETARG_CSTRING(index));
	else if (getBaseType(type) == TEXTOID)
		read_literal_steps(scorer, string_argument(fcinfo, index));
	else if (getBaseType(type) == JSONOID)
		read_json_steps(scorer, DatumGetJsonbP(DirectFunctionCall1(
									jsonb_in, CStringGetDatum(string_argument(fcinfo, index)))));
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
	return (Question){.row = scorer->batch->values};
}

const Bag *
question_steps(const Question *question)
{
	static const Bag no_steps = {0};

	return question->row->bag != NULL ? question->row->bag : &no_steps;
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
		if (scorer->forced[v] && scorer->reader->given != NULL)
			scorer->reader->given[v] = (Given){0};
	}
	return (Question){.row = scorer->batch->values,
					  .soft = soft,
					  .given = reader_given(scorer->reader),
					  .forced = scorer->forced};
}

Question
scorer_question(Scorer *scorer, FunctionCallInfo fcinfo, int index)
{
	scorer_read(scorer, fcinfo, index);
	return question_read(scorer, scorer->evidence == EVIDENCE_ROW ? NULL : scorer->reader->soft);
}

Question
scorer_object_question(Scorer *scorer, Jsonb *object)
{
	batch_clear(scorer->batch);
	read_object(scorer->reader, object, scorer->batch);
	return question_read(scorer, scorer->reader->soft);
}

const double *
target_likelihoods(const Scorer *scorer, const Question *question)
{
	const Given *list = question->given != NULL ? &question->given[scorer->target] : NULL;
	double *likelihoods;

	if (list == NULL || list->values == NULL)
		return question->soft != NULL ? question->soft[scorer->target] : NULL;
	likelihoods = new_array(double, categorical_target(scorer)->n_states);
	for (int i = 0; i < list->n; i++)
		if (list->values[i].code >= 0)
			likelihoods[list->values[i].code] = list->likelihoods[i];
	return likelihoods;
}
