/*
 * Finding the scorer for a call, and binding it to its options.
 */
#include "api/scoring/scorer.h"

#include "api/scoring/operations.h"
#include "api/scoring/scorer_cache.h"
#include "api/planner/whole_rows.h"

/* One place in a query; kept in fn_extra. */
typedef struct CallSite
{
	ScorerCache *scorers;
	Constancy constancy; /* of the model */
} CallSite;

const OptionSpec strict_option[] = {{"strict", OPTION_BOOL, "false", .otherwise = true}, {NULL}};

const OptionSpec do_option[] = {{"do", OPTION_OBJECT, "{\"price\": \"low\"}"}, {NULL}};

static CallSite *
call_site(FunctionCallInfo fcinfo, int model_index)
{
	FmgrInfo *function = fcinfo->flinfo;
	CallSite *site = function->fn_extra;

	if (site == NULL)
	{
		site = new_array_in(function->fn_mcxt, CallSite, 1);
		site->scorers = scorer_cache_create(function->fn_mcxt);
		site->constancy = argument_constancy(fcinfo, model_index);
		function->fn_extra = site;
		hasten_whole_rows(fcinfo);
	}
	return site;
}

/* Whether the model is sure to be that of the previous call, so that it need not be compared. */
static inline bool
model_is_unchanged(const CallSite *site, FunctionCallInfo fcinfo)
{
	return site->constancy == NEVER_CHANGES ||
		   (site->constancy == CHANGES_WITH_NEW_STATE && !PG_ARGISNULL(0));
}

static void
bind_interventions(Scorer *scorer, const Json *interventions)
{
	Schema *schema = scorer->model->schema;
	Batch *batch = batch_create(schema, 1);

	read_object(reader_for_scoring(schema, true, NULL), json_to_jsonb(interventions), batch);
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

void
scorer_bind_reader(Scorer *scorer, Schema *schema, const Json *options)
{
	scorer->reader =
		reader_for_scoring(schema, spec_bool(options, strict_option, "strict"), scorer->notices);
	scorer->batch = batch_create(schema, 1);
}

void
scorer_bind_row(Scorer *scorer, const Json *options, const Use *use)
{
	Model *model = scorer->model;

	scorer->target = model_target(model, options, use->needs_target);
	if (scorer->target != model->target)
		require_form(model, FORM_AVERAGE, "option \"target\"");
	scorer_bind_reader(scorer, model->schema, options);
	scorer->reader->optional = model->target;
	scorer->reader->ignored = use->hides_target ? scorer->target : -1;
	scorer->reader->soft = use->takes_soft ? new_array(double *, model->schema->n) : NULL;
	scorer->forced = NULL;
	if (json_get(options, "do") != NULL)
		bind_interventions(scorer, json_get(options, "do"));
}

static void
bind_options(Scorer *scorer, FunctionCallInfo fcinfo, int index, Span bytes, const Use *use)
{
	MemoryContext caller;
	const Json *options;

	if (!scorer_serves(scorer, use))
		refuse_model(scorer->model, psprintf("bayes.%s", called_name(fcinfo)));
	scorer->options = NULL;
	MemoryContextReset(scorer->binding);
	caller = MemoryContextSwitchTo(scorer->binding);
	options = options_argument(fcinfo, index, use->options);
	if (json_get(options, "do") != NULL)
		require_form(scorer->model, FORM_AVERAGE, "option \"do\"");
	scorer->operations->bind(scorer, options, use);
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
	Scorer *scorer = scorer_cache_get(site->scorers, PG_GETARG_DATUM(model_index),
									  model_is_unchanged(site, fcinfo));
	Span bytes = {NULL, 0};

	if (options_index < PG_NARGS() && !PG_ARGISNULL(options_index))
		bytes = argument_bytes(PG_GETARG_DATUM(options_index));
	if (scorer->options == NULL || !spans_equal(bytes, scorer->options_bytes))
		bind_options(scorer, fcinfo, options_index, bytes, use);
	return scorer;
}

Variable *
categorical_target(const Scorer *scorer)
{
	return require_categorical(scorer->model, scorer->target);
}
