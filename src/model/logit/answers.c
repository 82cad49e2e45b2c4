/*
 * A classifier's answers in its array "answers"; docs/storage.md gives the layout.
 */
#include "model/logit/answers.h"

#include "math/special.h"
#include "math/vector.h"
#include "model/stored/stored.h"

#include <float.h>

/* The numbers that come before an answer's effects. */
#define HEAD 4

#define FEWEST_DIGITS 6

void
answers_store(Model *model, const Answers *answers, int width)
{
	int64 length = HEAD + 2 * (int64) width;
	double *record = new_array(double, answers->n *length);

	model_add_array(model, "answers", record, answers->n * length);
	for (const Answer *answer = answers->items; answer < answers->items + answers->n;
		 answer++, record += length)
	{
		set_equal(record, (double[]){answer->first, answer->base, answer->low, answer->high}, HEAD);
		set_equal(record + HEAD, answer->effects, width);
		set_equal(record + HEAD + width, answer->variances, width);
	}
}

Answers
answers_load(const Model *model, const Slots *slots)
{
	Numbers numbers = model_array(model, "answers", -1, -MAX_VALUE, MAX_VALUE);
	int64 length = HEAD + 2 * (int64) slots->width;
	Answers answers = {0, new_array(Answer, numbers.n / length)};
	const Input *input = slots->inputs;
	int slot = 0;

	for (int64 at = 0; at < numbers.n; at += length)
	{
		double *record = numbers.items + at;
		bool sound = at + length <= numbers.n && record[0] >= slot + 1 && record[0] < slots->n &&
					 record[1] >= 0 && record[2] <= record[3];

		for (int k = 0; sound && k < slots->width; k++)
			sound = record[HEAD + slots->width + k] >= 0;
		if (!sound)
			bad_value("its array \"answers\" is malformed");
		slot = (int) record[0];
		while (slot >= input->first + input->size)
			input++;
		answers.items[answers.n++] = (Answer){input,
											  slot,
											  record[1],
											  record[2],
											  record[3],
											  record + HEAD,
											  record + HEAD + slots->width};
	}
	return answers;
}

static bool
is_range(const Answer *answer)
{
	return answer->input->kind == INPUT_BINS &&
		   answer->first - answer->input->first < input_gap(answer->input);
}

/* The whole part of a number is never rounded. */
static char *
rounded(double x, int digits)
{
	int whole = is_within(fabs(x), 1, 1e15) ? (int) log10(fabs(x)) + 2 : 0;

	return psprintf("%.*g", Max(digits, whole), x);
}

static const char *
end_label(const Variable *var, double x, int digits)
{
	return variable_is_time(var) ? value_label(var, (Value){.number = x}) : rounded(x, digits);
}

/* Enough digits to tell where one range ends and the next begins. */
static int
digits_between(const Answer *before, const Answer *after)
{
	int digits = FEWEST_DIGITS;

	while (before->input == after->input && is_range(after) && digits < DBL_DECIMAL_DIG &&
		   strcmp(rounded(before->high, digits), rounded(after->low, digits)) == 0)
		digits++;
	return digits;
}

static const char *
range_label(const Answers *answers, int i, const Variable *var)
{
	const Answer *answer = &answers->items[i];
	int below = i > 0 ? digits_between(answer - 1, answer) : FEWEST_DIGITS;
	int above = i + 1 < answers->n ? digits_between(answer, answer + 1) : FEWEST_DIGITS;

	if (answer->low == answer->high)
		return end_label(var, answer->low, Max(below, above));
	return psprintf("%s to %s", end_label(var, answer->low, below),
					end_label(var, answer->high, above));
}

void
answers_label(Answers *answers, const Schema *schema)
{
	for (int i = 0; i < answers->n; i++)
	{
		Answer *answer = &answers->items[i];
		const Variable *var = schema->vars[answer->input->var];
		int place = answer->first - answer->input->first;

		CHECK_FOR_INTERRUPTS();
		if (place == input_gap(answer->input))
			answer->label = MISSING_LABEL;
		else
			answer->label = is_range(answer) ? range_label(answers, i, var) : var->states[place];
	}
}
