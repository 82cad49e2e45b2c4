/*
 * A row that gives every input is scored directly. Lists of values are summed over here, and
 * inputs that are left out in partial.c.
 */
#include "infer/logit/logit_engine.h"

#include "infer/logit/partial.h"
#include "infer/logit/whole_row.h"
#include "math/random.h"
#include "math/special.h"
#include "math/truncated.h"
#include "math/vector.h"
#include "model/nodes/scale.h"

/* Lists with more combinations than this are sampled. */
#define MAX_COMBINATIONS 256

struct LogitEngine
{
	const Logit *logit;
	const Schema *schema;

	/* The inputs that every training row answered. A gap there can only mean "not known". */
	int n_answered;
	int *answered;

	WholeRow *whole_row;
	bool *absent;
	Value *row; /* a copy, in which lists take each of their values in turn */
	uint8 *places;
	MemoryContext context;
	Partial *partial; /* built for the first row that needs it */
	const double *own_constant;
	double *constant;
	double *parts;
	double *probabilities;
	double *mixture;
};

LogitEngine *
logit_engine_create(const Model *model)
{
	LogitEngine *engine = new_object(LogitEngine);
	const Logit *logit = engine->logit = model->own;
	const Slots *slots = logit->slots;

	engine->schema = model->schema;
	engine->answered = new_array(int, slots->n_inputs);
	for (int i = 0; i < slots->n_inputs; i++)
		if (!logit_has_gaps(logit, &slots->inputs[i]))
			engine->answered[engine->n_answered++] = i;
	engine->whole_row = whole_row_create(logit, model->schema);
	engine->absent = new_array(bool, slots->n_inputs);
	engine->row = unknown_row(model->schema);
	engine->places = new_array(uint8, slots->n_inputs);
	engine->context = CurrentMemoryContext;
	engine->own_constant = logit_constant(logit);
	engine->constant = new_array(double, slots->width);
	engine->parts = new_array(double, (int64) slots->n_inputs * slots->width);
	engine->probabilities = new_array(double, slots->n_classes);
	engine->mixture = new_array(double, slots->n_classes);
	return engine;
}

/* Returns whether any input is absent. */
static bool
find_absent(LogitEngine *engine, const Value *row, const Given *given)
{
	const Slots *slots = engine->logit->slots;
	bool any = false;

	for (int i = 0; i < slots->n_inputs; i++)
		any |= engine->absent[i] = given != NULL && given[slots->inputs[i].var].absent;
	for (int a = 0; a < engine->n_answered; a++)
	{
		int var = slots->inputs[engine->answered[a]].var;

		if (!value_is_known(row[var], engine->schema->vars[var]->kind))
			any = engine->absent[engine->answered[a]] = true;
	}
	return any;
}

static Partial *
engine_partial(LogitEngine *engine)
{
	if (engine->partial == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(engine->context);

		engine->partial = partial_create(engine->logit);
		MemoryContextSwitchTo(caller);
	}
	return engine->partial;
}

static LogitParts
split_scores(LogitEngine *engine, const Value *row, bool any_absent)
{
	logit_credits(engine->logit, row, engine->absent, engine->places, engine->parts);
	set_equal(engine->constant, engine->own_constant, engine->logit->slots->width);
	if (any_absent && engine->logit->spread != NULL)
		partial_adjust(engine_partial(engine), row, engine->absent, engine->constant,
					   engine->parts);
	return (LogitParts){engine->constant, engine->parts, engine->absent};
}

LogitParts
logit_parts(LogitEngine *engine, const Question *question)
{
	return split_scores(engine, question->row, find_absent(engine, question->row, question->given));
}

/* Sets the engine's probabilities from a row without lists, and returns the log of one. */
static double
classify(LogitEngine *engine, const Value *row, const Given *given, int class)
{
	const Slots *slots = engine->logit->slots;
	double *scores = engine->probabilities;

	if ((given != NULL && find_absent(engine, row, given)) ||
		!whole_row_scores(engine->whole_row, row, scores))
	{
		LogitParts parts = logit_parts(engine, &(Question){.row = (Value *) row, .given = given});

		set_equal(scores, parts.constant, slots->width);
		for (int i = 0; i < slots->n_inputs; i++)
			add_scaled(scores, parts.parts + (size_t) i * slots->width, 1, slots->width);
	}
	return logit_probabilities(engine->logit, scores, class);
}

/*
 * How likely each listed value is: its likelihood, times its share of the training rows. The inputs
 * are taken to be independent for this purpose alone.
 */
static double *
listed_shares(const Logit *logit, const Input *input, const Given *list)
{
	double *shares = new_array(double, list->n);

	for (int c = 0; c < list->n; c++)
		shares[c] =
			list->likelihoods[c] *
			fmax(slot_weight(logit, input->first + input_place(input, list->values[c])), 1e-9);
	normalize_sum(shares, list->n);
	return shares;
}

/* Gives each list one of its values, and returns the weight of that combination. */
static double
choose_values(LogitEngine *engine, const Given *given, double *const *shares, int combination,
			  Random *random)
{
	const Slots *slots = engine->logit->slots;
	double weight = 1;

	for (int i = 0; i < slots->n_inputs; i++)
	{
		const Given *list = &given[slots->inputs[i].var];
		int choice;

		if (list->n == 0)
			continue;
		choice = random != NULL ? random_choice(random, shares[i], list->n) : combination % list->n;
		combination /= list->n;
		weight *= random != NULL ? 1 : shares[i][choice];
		engine->row[slots->inputs[i].var] = list->values[choice];
	}
	return weight;
}

static double
count_combinations(const Slots *slots, const Given *given)
{
	double n = 1;

	for (int i = 0; given != NULL && i < slots->n_inputs; i++)
		n = fmin(n * Max(given[slots->inputs[i].var].n, 1), MAX_VALUE);
	return n;
}

static bool
has_lists(const Slots *slots, const Given *given)
{
	for (int i = 0; given != NULL && i < slots->n_inputs; i++)
		if (given_is_several(&given[slots->inputs[i].var]))
			return true;
	return false;
}

/* A number from each bin that the range touches. */
static Given
bins_in_range(const Input *input, const double *range)
{
	int first = input_place(input, (Value){.number = range[0]});
	int n = input_place(input, (Value){.number = range[1]}) - first + 1;
	Value *values = new_array(Value, n);
	double *likelihoods = new_array(double, n);

	for (int i = 0; i < n; i++)
	{
		values[i].number = i == 0 ? fmax(range[0], -MAX_VALUE) : input->cuts[first + i - 1];
		likelihoods[i] = 1;
	}
	return (Given){false, n, values, likelihoods};
}

/* A line has no bins, so the number is taken to be normal, with the column's mean and variance. */
static Given
points_in_range(const Variable *var, const double *range)
{
	double mean = column_mean(var);
	double sd = sqrt(column_variance(var));
	Value *values = new_array(Value, TRUNCATED_POINTS);
	double *weights = new_array(double, TRUNCATED_POINTS);
	double offsets[TRUNCATED_POINTS];
	double peak =
		truncated_points((range[0] - mean) / sd, (range[1] - mean) / sd, offsets, weights);

	for (int i = 0; i < TRUNCATED_POINTS; i++)
		values[i].number = mean + sd * (peak + offsets[i]);
	return (Given){false, TRUNCATED_POINTS, values, weights};
}

static const Given *
ranges_to_lists(const LogitEngine *engine, const Given *given)
{
	const Slots *slots = engine->logit->slots;
	Given *lists = copy_array(Given, given, engine->schema->n);

	for (const Input *input = slots->inputs; input < slots->inputs + slots->n_inputs; input++)
		if (given[input->var].range != NULL)
			lists[input->var] =
				input->kind == INPUT_BINS
					? bins_in_range(input, given[input->var].range)
					: points_in_range(engine->schema->vars[input->var], given[input->var].range);
	return lists;
}

static const double *
sum_over_lists(LogitEngine *engine, const Question *question)
{
	const Slots *slots = engine->logit->slots;
	const Given *given = ranges_to_lists(engine, question->given);
	double combinations = count_combinations(slots, given);
	double **shares = new_array(double *, slots->n_inputs);
	Random random = random_stream(0, 0);
	bool samples = combinations > MAX_COMBINATIONS;

	memcpy(engine->row, question->row, engine->schema->n * sizeof(Value));
	for (int i = 0; i < slots->n_inputs; i++)
		if (given[slots->inputs[i].var].n > 0)
			shares[i] =
				listed_shares(engine->logit, &slots->inputs[i], &given[slots->inputs[i].var]);
	set_zero(engine->mixture, slots->n_classes);
	for (int c = 0; c < (samples ? 4 * MAX_COMBINATIONS : (int) combinations); c++)
	{
		double weight = choose_values(engine, given, shares, c, samples ? &random : NULL);

		CHECK_FOR_INTERRUPTS();
		classify(engine, engine->row, given, 0);
		add_scaled(engine->mixture, engine->probabilities, weight, slots->n_classes);
	}
	normalize_sum(engine->mixture, slots->n_classes);
	return engine->mixture;
}

/* Moves probabilities to the model's class prior, and returns the log of their divisor. */
static double
shift_classes(const Logit *logit, double *probabilities)
{
	for (int k = 0; k < logit->slots->n_classes; k++)
		probabilities[k] *= exp(logit->shifts[k]);
	return log(normalize_sum(probabilities, logit->slots->n_classes));
}

/* Given the inputs alone. Sets the engine's probabilities, and returns the log of one. */
static double
answer(LogitEngine *engine, const Question *question, int class)
{
	const Logit *logit = engine->logit;
	double log_probability;

	if (has_lists(logit->slots, question->given))
	{
		set_equal(engine->probabilities, sum_over_lists(engine, question), logit->slots->n_classes);
		log_probability = log(engine->probabilities[class]);
	}
	else
		log_probability = classify(engine, question->row, question->given, class);
	if (logit->shifts != NULL)
		log_probability += logit->shifts[class] - shift_classes(logit, engine->probabilities);
	return log_probability;
}

const double *
logit_posterior(LogitEngine *engine, const Question *question)
{
	answer(engine, question, 0);
	return engine->probabilities;
}

double
logit_log_posterior(LogitEngine *engine, const Question *question, int class)
{
	return answer(engine, question, class);
}
