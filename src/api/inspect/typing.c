/*
 * bayes.short_form, which reads its source once with the caller's rights, and bayes.scorecard.
 */
#include "api/convert/output.h"
#include "api/convert/source_rows.h"
#include "api/inspect/call_notices.h"
#include "api/scoring/scorer.h"
#include "assess/typing/scorecard.h"
#include "assess/typing/short_form.h"
#include "learn/learner.h"

static const OptionSpec form_options[] = {
	{"steps", OPTION_INTEGER, "10", 1, MAX_VARIABLES, .otherwise = 50},
	{"include", OPTION_NAMES, "[\"q1\", \"q7\"]"},
	{"exclude", OPTION_NAMES, "[\"income\"]"},
	{NULL}};

static const OptionSpec card_options[] = {{"variables", OPTION_NAMES, "[\"q1\", \"q7\"]"}, {NULL}};

static int
class_variable(FunctionCallInfo fcinfo, const Model *model, const Json *options)
{
	int target;

	require_form(model, FORM_NETWORK, psprintf("bayes.%s", called_name(fcinfo)));
	target = model_target(model, options, true);
	require_categorical(model, target);
	return target;
}

typedef struct Respondents
{
	Reader *reader;
	Batch *batch;
	Rows *rows;
} Respondents;

static void
keep_respondent(void *argument, Datum record)
{
	const Respondents *kept = argument;

	batch_clear(kept->batch);
	if (read_tuple(kept->reader, DatumGetHeapTupleHeader(record), kept->batch))
		row_store_add(kept->rows->store, kept->batch->values, kept->batch->weights[0], 1);
}

static Dataset *
read_source(Oid source, Reader *reader)
{
	Respondents kept = {reader, batch_create(reader->schema, 1), rows_create_copy(reader->schema)};

	source_visit(source, keep_respondent, &kept);
	return dataset_build(kept.rows, NULL, NULL);
}

/* The rest of a sample design is accepted, but has no bearing on a share. */
static Json *
only_weights(const Json *options)
{
	Json *weighting = json_new_object();

	for (const OptionSpec *spec = weight_options; spec->name != NULL; spec++)
		if (json_get(options, spec->name) != NULL)
			json_add(weighting, spec->name, json_get(options, spec->name));
	return weighting;
}

/* The questions that the search may add. */
static Questions
candidates_of(const Model *model, int target, const Json *options)
{
	Questions all = questions_all(model, target);
	Questions excluded = questions_named(model, target, options, "exclude");
	Questions candidates = questions_none(model);

	for (int i = 0; i < all.n; i++)
		if (!excluded.listed[all.vars[i]])
			questions_add(&candidates, all.vars[i]);
	return candidates;
}

static void
put_form(Output *output, const Schema *schema, const Variable *classes, const ShortForm *form)
{
	double weight = 0;

	for (int c = 0; c < classes->n_states; c++)
		weight += form->weights[c];
	if (weight == 0)
		bad_data(errmsg("the source has no rows that the model can put in a class"),
				 errhint("Give a table or view of respondents, with weights above 0."));
	for (int i = 0; i < form->questions.n; i++)
	{
		const double *kept = form->kept + (size_t) i * classes->n_states;
		Json *by_class = json_new_object();
		double all_kept = 0;

		CHECK_FOR_INTERRUPTS();
		for (int c = 0; c < classes->n_states; c++)
		{
			all_kept += kept[c];
			json_add(by_class, classes->states[c], json_number(kept[c] / form->weights[c]));
		}
		put_integer(output, i + 1);
		put_text(output, schema->vars[form->questions.vars[i]]->name);
		put_number(output, all_kept / weight);
		put_json(output, by_class);
		end_row(output);
	}
}

SQL_FUNCTION(bayes_short_form)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(
		fcinfo, 2,
		OPTION_LISTS(form_options, target_option, strict_option, weight_options, design_options));
	int target = class_variable(fcinfo, model, options);
	int steps = (int) spec_number(options, form_options, "steps");
	Questions first = questions_named(model, target, options, "include");
	Questions candidates = candidates_of(model, target, options);
	Notices *notices = call_notices(fcinfo);
	Reader *reader =
		reader_for_scoring(model->schema, spec_bool(options, strict_option, "strict"), notices);
	ShortForm form;
	Output output;

	reader->ignored = target;
	reader->optional = model->target;
	reader_use_weights(reader, only_weights(options));
	if (json_get(options, "steps") != NULL)
		first.n = Min(first.n, steps);
	if (model->totals.weighting != WEIGHTING_NONE && reader->weight == NULL &&
		notice_is_new(notices, "unweighted", ""))
		ereport(NOTICE, errmsg("the model was fitted with weights, but the agreement has none"),
				errhint("Name their column in option \"sampling_weight\" or \"weight\"."));
	form = short_form_find(model, target, read_source(PG_GETARG_OID(1), reader), first, &candidates,
						   steps);
	output_begin(&output, fcinfo);
	put_form(&output, model->schema, model->schema->vars[target], &form);
	return 0;
}

static void
put_card_line(void *output, const CardLine *line)
{
	put_text(output, line->class);
	put_text(output, line->variable);
	put_text(output, line->state);
	put_number(output, line->points);
	put_text(output, line->term);
	end_row(output);
}

SQL_FUNCTION(bayes_scorecard)
{
	const Model *model = model_from_datum(PG_GETARG_DATUM(0));
	const Json *options = options_argument(fcinfo, 1, OPTION_LISTS(card_options, target_option));
	int target = class_variable(fcinfo, model, options);
	Questions questions = json_get(options, "variables") != NULL
							  ? questions_named(model, target, options, "variables")
							  : questions_all(model, target);
	Output output;

	output_begin(&output, fcinfo);
	scorecard_write(model, target, &questions, put_card_line, &output);
	return 0;
}
