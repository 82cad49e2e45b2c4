/*
 * Whole rows as jsonb: the likeliest, and random ones.
 */
#include "api/convert/output.h"
#include "api/scoring/scorer.h"
#include "infer/answers.h"

/* Sweeps between the rows that one Gibbs chain gives. */
#define THINNING 10

/* The server builds a jsonb array in one allocation, which it doubles. */
#define MAX_WORDS_IN_BAG (1 << 24)

/* A bag holds a count for each word, but its document repeats the word that many times. */
static void
require_room_for_bags(const Schema *schema, const Value *row)
{
	double bytes = 0;

	for (int v = 0; v < schema->n; v++)
	{
		const Variable *var = schema->vars[v];
		double words = 0;

		if (!kind_is_bag(var->kind) || !value_is_known(row[v], var->kind))
			continue;
		for (const BagItem *item = row[v].bag->items; item < row[v].bag->items + row[v].bag->n;
			 item++)
		{
			words += item->amount;
			bytes += item->amount * (double) (sizeof(Json *) + sizeof(JsonbValue) + sizeof(JEntry) +
											  strlen(var->states[item->code]));
		}
		if (bytes > memory_limit())
			memory_require(bytes,
						   psprintf("a row with %.0f words in \"%s\"", words, clipped(var->name)),
						   "learn the model from shorter documents");
		if (words > MAX_WORDS_IN_BAG)
			too_large(errmsg("a row would have %.0f words in \"%s\", more than the limit of %d",
							 words, clipped(var->name), MAX_WORDS_IN_BAG),
					  errhint("Learn the model from shorter documents."));
	}
}

static Json *
row_json(const Schema *schema, const Value *row)
{
	Json *object = json_new_object();

	require_room_for_bags(schema, row);
	for (int v = 0; v < schema->n; v++)
		if (value_is_known(row[v], schema->vars[v]->kind))
			json_add(object, schema->vars[v]->name, value_json(schema->vars[v], row[v]));
	return object;
}

static const Use completing = {OPTION_LISTS(strict_option, do_option), .takes_soft = true};

SQL_FUNCTION(bayes_most_probable)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &completing);
	Value *row = unknown_row(scorer->model->schema);

	if (!infer_likeliest(scorer->inference, scorer_question(scorer, fcinfo, 1), row))
		PG_RETURN_NULL();
	return json_to_datum(row_json(scorer->model->schema, row));
}

static const OptionSpec sample_options[] = {
	{"evidence", OPTION_OBJECT, "{\"region\": \"north\"}"},
	{"method", OPTION_TEXT, "\"gibbs\"", .choices = OPTION_CHOICES("exact", "gibbs")},
	{NULL}};

static const Use sampling = {
	OPTION_LISTS(strict_option, do_option, sample_options, sampling_options), .takes_soft = true};

/* NULL if the draws are to be exact, which the inference is then ready for. */
static Sampler *
start_sampling(Scorer *scorer, const Question *question, Random *random)
{
	Sampler *sampler;

	if (!option_is(scorer->options, "method", "gibbs"))
	{
		if (infer(scorer->inference, question) == -INFINITY)
			impossible_evidence();
		return NULL;
	}
	sampler = sampler_create(scorer->model);
	sampler_ask(sampler, question);
	sampler_warn_of_zeros(sampler, scorer->notices);
	sampler_start(sampler, (int) spec_number(scorer->options, sampling_options, "burn_in"), random);
	return sampler;
}

/* Only the ancestors of the evidence need inference; the rest are drawn given them. */
SQL_FUNCTION(bayes_sample)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &sampling);
	const Schema *schema = scorer->model->schema;
	const Json *evidence = json_get(scorer->options, "evidence");
	Question question = scorer_object_question(
		scorer, json_to_jsonb(evidence != NULL ? evidence : json_new_object()));
	const Ancestry *ancestry = ancestry_create(scorer->model);
	Random random = random_stream(option_seed(scorer->options), 0);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bayes sample", ALLOCSET_DEFAULT_SIZES);
	Value *row = unknown_row(schema);
	MemoryContext caller;
	Sampler *sampler;
	Output output;

	if (PG_GETARG_INT64(1) < 0)
		bad_argument(errmsg("the number of rows to sample is negative"),
					 errhint("Ask for 0 rows or more."));
	refuse_ranges(&question, schema);
	question.remedy = "set option \"method\" to \"gibbs\"";
	sampler = start_sampling(scorer, &question, &random);
	output_begin(&output, fcinfo);
	caller = MemoryContextSwitchTo(scratch);
	for (int64 i = 0; i < PG_GETARG_INT64(1); i++)
	{
		for (int sweep = 0; sampler != NULL && sweep < THINNING; sweep++)
			sampler_sweep(sampler, &random);
		if (sampler != NULL)
			memcpy(row, sampler->row, schema->n * sizeof(Value));
		else
			inferred_choice(scorer->inference, &random, row);
		draw_forward(ancestry, NULL, &random, row);
		put_json(&output, row_json(schema, row));
		end_row(&output);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	return 0;
}
