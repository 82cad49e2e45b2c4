/*
 * The posterior of every unknown variable, or the joint posterior of some.
 */
#include "api/convert/output.h"
#include "api/scoring/operations.h"
#include "infer/answers.h"
#include "utils/builtins.h"

static const OptionSpec posterior_options[] = {
	{"variables", OPTION_NAMES, "[\"vote\", \"region\"]"},
	{"joint", OPTION_BOOL, "true"},
	{"method", OPTION_TEXT, "\"gibbs\"",
	 .choices = OPTION_CHOICES("exact", "likelihood_weighting", "gibbs")},
	{"samples", OPTION_INTEGER, "100000", 1, 2e9},
	{NULL}};

typedef struct Asked
{
	int n;
	int *vars;
	int *unknown; /* those of them that the present row does not know */
	bool jointly;
	Sampler *sampler; /* NULL for exact inference */
	Datum **texts;	  /* for each variable its name, then its states */
} Asked;

static void
ask_for(Asked *asked, const Variable *var, int index)
{
	Datum *texts = new_array(Datum, 1 + var->n_states);

	if (asked->texts[index] != NULL)
		bad_argument(errmsg("option \"variables\" names \"%s\" twice", var->name),
					 errhint("Name each variable once."));
	if (kind_is_bag(var->kind) || variable_is_empty(var))
		bad_argument(
			errmsg("\"%s\" has no posterior", var->name),
			errhint(
				"Leave bags, and columns that no training row knew, out of option \"variables\"."));
	for (int s = -1; s < var->n_states; s++)
		texts[1 + s] = CStringGetTextDatum(s < 0 ? var->name : var->states[s]);
	asked->texts[index] = texts;
	asked->vars[asked->n++] = index;
}

static void
prepare_asked(Scorer *scorer)
{
	const Schema *schema = scorer->model->schema;
	const Json *names = json_get(scorer->options, "variables");
	Asked *asked = scorer->prepared = new_object(Asked);

	asked->vars = new_array(int, schema->n);
	asked->unknown = new_array(int, schema->n);
	asked->texts = new_array(Datum *, schema->n);
	asked->jointly = option_bool(scorer->options, "joint", false);
	if (asked->jointly && (names == NULL || names->n == 0))
		bad_argument(errmsg("option \"joint\" needs option \"variables\""),
					 errhint("For example: {\"variables\": [\"a\", \"b\"], \"joint\": true}."));
	for (int v = 0; names == NULL && v < schema->n; v++)
		if (model_explains(scorer->model, v) && !kind_is_bag(schema->vars[v]->kind) &&
			!variable_is_empty(schema->vars[v]))
			ask_for(asked, schema->vars[v], v);
	for (int i = 0; names != NULL && i < names->n; i++)
	{
		int var = schema_require(schema, names->items[i]->text, "option \"variables\"");

		if (scorer->model->kind->conditional && !model_explains(scorer->model, var))
			refuse_model(scorer->model, "the posterior of an input");
		ask_for(asked, asked->jointly ? require_categorical(scorer->model, var) : schema->vars[var],
				var);
	}
	if (strcmp(spec_choice(scorer->options, posterior_options, "method"), "exact") != 0)
	{
		require_form(scorer->model, FORM_NETWORK, "option \"method\"");
		asked->sampler = sampler_create(scorer->model);
	}
}

static const Use asking = {
	OPTION_LISTS(strict_option, do_option, posterior_options, sampling_options),
	.prepare = prepare_asked, .takes_soft = true, .asks = ASKS_POSTERIORS};

/* A question about the class alone, which is all that a conditional model has, needs no engine. */
static Answers
answer_exactly(Scorer *scorer, Question question)
{
	const Model *model = scorer->model;
	bool only_class = !question.jointly && question.n_wanted == 1 &&
					  question.wanted[0] == scorer->target &&
					  model->schema->vars[scorer->target]->kind == VAR_CATEGORICAL;
	const double *posterior;
	int n;

	if (!only_class && !model->kind->conditional)
		return exact_answers(scorer->inference, &question);
	question.relative = true;
	posterior = scorer->operations->class_posterior(scorer, &question);
	if (posterior == NULL)
		impossible_evidence();
	n = categorical_target(scorer)->n_states;
	return (Answers){n, copy_array(double, posterior, n)};
}

/* A number has a mean and a variance in place of a probability. */
static void
put_answer(Output *output, const Answers *answers, int64 cell, bool is_number, const Json *states)
{
	put_number(output, is_number ? NAN : fmin(answers->cells[cell], 1));
	put_number(output, answers->errors != NULL ? answers->errors[cell] : NAN);
	put_number(output, is_number ? answers->cells[cell] : NAN);
	put_number(output, is_number ? sqrt(answers->cells[cell + 1]) : NAN);
	put_json(output, states);
	end_row(output);
}

static void
put_marginals(Output *output, const Schema *schema, const Asked *asked, const Question *question,
			  const Answers *answers)
{
	int64 cell = 0;

	for (int i = 0; i < question->n_wanted; i++)
	{
		const Variable *var = schema->vars[question->wanted[i]];
		const Datum *texts = asked->texts[question->wanted[i]];
		bool is_number = var->kind != VAR_CATEGORICAL;

		for (int s = 0; s < Max(var->n_states, 1); s++)
		{
			put_datum(output, texts[0]);
			if (is_number)
				put_null(output);
			else
				put_datum(output, texts[1 + s]);
			put_answer(output, answers, cell + s, is_number, NULL);
		}
		cell += answer_width(var);
	}
}

/* The items of an object, or its keys, as one label for a chart. */
static const char *
joined(const Json *object, bool keys)
{
	StringInfoData label;

	initStringInfo(&label);
	for (int i = 0; i < object->n; i++)
		appendStringInfo(&label, "%s%s", i > 0 ? ", " : "",
						 keys ? object->keys[i] : object->items[i]->text);
	return label.data;
}

static void
put_joint(Output *output, const Schema *schema, const Asked *asked, const Answers *answers)
{
	MemoryContext scratch = memory_context(CurrentMemoryContext);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (int64 cell = 0; cell < answers->n; cell++)
	{
		Json *states = json_new_object();
		int64 stride = answers->n;

		for (int i = 0; i < asked->n; i++)
		{
			const Variable *var = schema->vars[asked->vars[i]];

			stride /= var->n_states;
			json_add(states, var->name, json_string(var->states[cell / stride % var->n_states]));
		}
		put_text(output, joined(states, true));
		put_text(output, joined(states, false));
		put_answer(output, answers, cell, false, states);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
}

SQL_FUNCTION(bayes_posterior)
{
	Scorer *scorer = scorer_get(fcinfo, 0, 2, &asking);
	const Schema *schema = scorer->model->schema;
	const Asked *asked = scorer->prepared;
	Question question = scorer_question(scorer, fcinfo, 1);
	Answers answers;
	Output output;

	for (int i = 0; i < asked->n; i++)
		if (asked->jointly ||
			!value_is_known(question.row[asked->vars[i]], schema->vars[asked->vars[i]]->kind))
			asked->unknown[question.n_wanted++] = asked->vars[i];
	question.wanted = asked->unknown;
	question.jointly = asked->jointly;
	question.remedy = SAMPLING_REMEDY;
	answers = asked->sampler != NULL
				  ? sampled_answers(asked->sampler, &question, scorer->options, scorer->notices)
				  : answer_exactly(scorer, question);

	output_begin(&output, fcinfo);
	if (asked->jointly)
		put_joint(&output, schema, asked, &answers);
	else
		put_marginals(&output, schema, asked, &question, &answers);
	return 0;
}
