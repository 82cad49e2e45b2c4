/*
 * Exact and sampled posteriors.
 *
 * Samples come in independent runs, which for Gibbs sampling are separate chains. The standard
 * error is from the spread between runs, so it includes any correlation within a chain.
 */
#include "infer/answers.h"

#include "math/special.h"

#define RUNS 32
#define DEFAULT_SAMPLES 10000
#define FEW_EFFECTIVE_SAMPLES 50

/* A junction tree of this size runs in less time than it takes to plan one for each variable. */
#define SMALL_TREE_BYTES 32e6

const OptionSpec sampling_options[] = {
	SEED_OPTION, {"burn_in", OPTION_INTEGER, "1000", 0, 1e9, .otherwise = 200}, {NULL}};

/* Weighted sums, in units of exp(log_scale). */
typedef struct Run
{
	double log_scale;
	double weight;
	double squares;
	double *cells;
} Run;

int
answer_width(const Variable *var)
{
	return var->kind == VAR_CATEGORICAL ? var->n_states : 2;
}

static Answers
empty_answers(const Schema *schema, const Question *question, int copies)
{
	double n = question->jointly;

	for (int i = 0; i < question->n_wanted; i++)
	{
		int width = answer_width(schema->vars[question->wanted[i]]);

		n = question->jointly ? n * width : n + width;
	}
	memory_require(n * copies * sizeof(double), "the posterior", "name fewer \"variables\"");
	if (n > MAX_TABLE_CELLS)
		too_large(errmsg("the posterior would have more than %d cells", MAX_TABLE_CELLS),
				  errhint("Name fewer \"variables\"."));
	return (Answers){(int64) n, new_array(double, (int64) n *copies)};
}

void
impossible_evidence(void)
{
	bad_data(
		errmsg("the evidence is impossible under the model"),
		errhint(
			"Check the evidence, or train with \"alpha\" above 0 so that nothing is ruled out."));
}

/* The same question, with only its wanted variable number "index". */
static Question
question_about(Question question, int index)
{
	question.wanted += index;
	question.n_wanted = 1;
	return question;
}

/*
 * A marginal needs only the ancestors of its variable and of the evidence. So one small tree for
 * each variable can cost far less than the one tree that holds them all.
 */
static bool
is_cheaper_one_by_one(Inference *inference, const Question *question)
{
	double together;
	double apart = 0;

	if (question->jointly || question->n_wanted < 2 || inference->model->kind->undirected)
		return false;
	together = inference_bytes(inference, question);
	if (together > memory_limit())
		return true;
	if (together < SMALL_TREE_BYTES)
		return false;
	for (int i = 0; i < question->n_wanted && apart < together; i++)
	{
		Question one = question_about(*question, i);

		apart += inference_bytes(inference, &one);
	}
	return apart < together;
}

/* Fills the cells of the question's answers, and returns the end of them. */
static double *
answer_exactly(Inference *inference, Question question, double *cells)
{
	question.relative = true;
	if (infer(inference, &question) == -INFINITY)
		impossible_evidence();
	if (question.jointly)
		inferred_joint(inference, cells);
	for (int i = 0; !question.jointly && i < question.n_wanted; i++)
	{
		const Variable *var = inference->model->schema->vars[question.wanted[i]];

		if (var->kind == VAR_CATEGORICAL)
			memcpy(cells, inferred_marginal(inference, question.wanted[i]),
				   var->n_states * sizeof(double));
		else
			inferred_moments(inference, question.wanted[i], &cells[0], &cells[1]);
		cells += answer_width(var);
	}
	return cells;
}

Answers
exact_answers(Inference *inference, const Question *question)
{
	Answers answers = empty_answers(inference->model->schema, question, 1);
	double *cells = answers.cells;

	if (!is_cheaper_one_by_one(inference, question))
		answer_exactly(inference, *question, cells);
	else
		for (int i = 0; i < question->n_wanted; i++)
			cells = answer_exactly(inference, question_about(*question, i), cells);
	return answers;
}

static void
rescale(Run *run, int64 n, double log_scale)
{
	double factor = exp(run->log_scale - log_scale);

	for (int64 i = 0; i < n; i++)
		run->cells[i] *= factor;
	run->weight *= factor;
	run->squares *= factor * factor;
	run->log_scale = log_scale;
}

/*
 * Adds one weighted draw. Numbers are summed as differences from an earlier draw, "origin", so that
 * their squares keep their digits.
 */
static void
add_draw(Run *run, int64 n, const Sampler *sampler, const Value *origin, double log_weight)
{
	const Question *question = sampler->question;
	int64 place = 0;
	double weight;

	if (log_weight > run->log_scale)
		rescale(run, n, log_weight);
	weight = exp(log_weight - run->log_scale);
	run->weight += weight;
	run->squares += weight * weight;
	for (int i = 0; i < question->n_wanted; i++)
	{
		int index = question->wanted[i];
		const Variable *var = sampler->model->schema->vars[index];

		if (question->jointly)
		{
			place = place * var->n_states + sampler->row[index].code;
			continue;
		}
		if (var->kind == VAR_CATEGORICAL)
			run->cells[place + sampler->row[index].code] += weight;
		else
		{
			double x = sampler->row[index].number - origin[index].number;

			run->cells[place] += weight * x;
			run->cells[place + 1] += weight * x * x;
		}
		place += answer_width(var);
	}
	if (question->jointly)
		run->cells[place] += weight;
}

/* A ratio of sums, with its error by the delta method. Returns the effective number of samples. */
static double
pool_runs(Run *runs, Answers *answers)
{
	double log_scale = -INFINITY;
	double weight = 0;
	double squares = 0;

	for (int r = 0; r < RUNS; r++)
		log_scale = Max(log_scale, runs[r].log_scale);
	if (log_scale == -INFINITY)
		no_draw_fits();
	for (int r = 0; r < RUNS; r++)
	{
		rescale(&runs[r], answers->n, log_scale);
		weight += runs[r].weight;
		squares += runs[r].squares;
	}
	for (int64 i = 0; i < answers->n; i++)
	{
		for (int r = 0; r < RUNS; r++)
			answers->cells[i] += runs[r].cells[i];
		answers->cells[i] /= weight;
		for (int r = 0; r < RUNS; r++)
			answers->errors[i] += pow(runs[r].cells[i] - answers->cells[i] * runs[r].weight, 2);
		answers->errors[i] = sqrt(answers->errors[i] * RUNS / (RUNS - 1)) / weight;
	}
	return weight * weight / squares;
}

static void
finish_numbers(const Sampler *sampler, const Value *origin, double *cells)
{
	for (int i = 0; !sampler->question->jointly && i < sampler->question->n_wanted; i++)
	{
		int index = sampler->question->wanted[i];
		const Variable *var = sampler->model->schema->vars[index];

		if (var->kind != VAR_CATEGORICAL)
		{
			cells[1] = fmax(cells[1] - cells[0] * cells[0], 0);
			cells[0] += origin[index].number;
		}
		cells += answer_width(var);
	}
}

Answers
sampled_answers(Sampler *sampler, const Question *question, const Json *options, Notices *notices)
{
	const Schema *schema = sampler->model->schema;
	Answers answers = empty_answers(schema, question, RUNS + 2);
	bool gibbs = option_is(options, "method", "gibbs");
	int per_run = (int) ceil(option_number(options, "samples", DEFAULT_SAMPLES) / RUNS);
	Random random = random_stream(option_seed(options), 0);
	const Value *origin;
	Run runs[RUNS];
	double effective;

	if (!gibbs && sampler->model->kind->undirected)
		unsupported(errmsg("likelihood weighting needs a directed model"),
					errhint("For a Markov network, set option \"method\" to \"gibbs\"."));
	sampler_ask(sampler, question);
	if (gibbs)
		sampler_warn_of_zeros(sampler, notices);
	sampler_weigh(sampler, &random);
	origin = copy_array(Value, sampler->row, schema->n);
	answers.errors = answers.cells + answers.n;
	for (int r = 0; r < RUNS; r++)
	{
		runs[r] = (Run){.log_scale = -INFINITY, .cells = answers.cells + (r + 2) * answers.n};
		if (gibbs)
			sampler_start(sampler, (int) spec_number(options, sampling_options, "burn_in"),
						  &random);
		for (int i = 0; i < per_run; i++)
		{
			double log_weight = gibbs ? 0 : sampler_weigh(sampler, &random);

			if (gibbs)
				sampler_sweep(sampler, &random);
			if (log_weight > -INFINITY)
				add_draw(&runs[r], answers.n, sampler, origin, log_weight);
		}
	}

	effective = pool_runs(runs, &answers);
	finish_numbers(sampler, origin, answers.cells);
	if (!gibbs && effective < FEW_EFFECTIVE_SAMPLES && notice_is_new(notices, "effective", ""))
		ereport(
			WARNING, errcode(ERRCODE_WARNING),
			errmsg(
				"the weighted samples are worth only %.0f, so even their standard errors are unreliable",
				effective),
			errhint("Raise option \"samples\", or use another \"method\"."));
	return answers;
}
