/*
 * Telling the codes for no answer from the answers. A number such as 9 or -1 is a code only where
 * it lies away from the column's other numbers.
 */
#include "assess/codebook/codebook.h"

/* The fewest rows that make a heap at one value more than chance. */
#define HEAP 5

/* Whether a suspect lies away from answers that end at "top". */
static bool
is_far_above(const Tally *tally, const Kept *value, Extreme top, bool has_nine)
{
	double gap = value->number - top.number;

	/* A count, such as of children, thins out towards its top and may skip a value. A scale does
	 * not. */
	if (value->number < 10)
		return !tally->has_fractions && gap >= (value->number == 7 && !has_nine ? 3 : 2) &&
			   (top.count >= Max(2 * HEAP, tally->answered / 50) ||
				value->count >= Max(HEAP, 2 * top.count));
	/* Prices run 19.99, 49.99, 99.99. */
	if (value->number != rint(value->number))
		return value->number >= 5 * top.number;
	if (value->number >= (value->count > 1 ? 2 : 5) * top.number)
		return true;
	return gap >= 4 && value->count >= HEAP && value->count > 2 * top.count &&
		   (value->number < 100 ? value->number > 90 : gap >= 0.05 * top.number);
}

static void
mark_high_codes(const Tally *tally, Kept *const *values, int n, bool *is_code, Extreme *top)
{
	bool has_nine = false;
	bool is_far = false;

	for (int i = 0; i < n; i++)
	{
		/* A scale's end is often labelled, as in "10 - Very likely". */
		double point = values[i]->form == VALUE_WORDS && values[i]->bytes != NULL
						   ? (double) strtol(values[i]->bytes, NULL, 10)
						   : 0;

		has_nine |= values[i]->number == 9;
		if (point > top->number && point > 0 && point <= 10)
			*top = (Extreme){point, values[i]->count};
	}
	for (int i = 0; i < n; i++)
	{
		if (values[i]->form != VALUE_SUSPECT || values[i]->number < 0 ||
			(top->count > 0 && values[i]->number <= top->number))
			continue;
		is_far = is_far || (top->count > 0 && is_far_above(tally, values[i], *top, has_nine));
		is_code[i] = is_far;
		if (!is_far)
			*top = (Extreme){values[i]->number, values[i]->count};
	}
}

/* The lowest answer: 0 or less. A scale can run from -3 to 3, and a temperature below zero. */
static double
lowest_answer(const Tally *tally, Kept *const *values, int n, double top)
{
	double bottom = 0;
	int64 below = 0;
	bool has_zero = tally->low.count > 0 && tally->low.number == 0;

	if (tally->low.count > 0 && tally->low.number < 0)
		return fmin(2 * tally->low.number, -10);
	for (int i = n - 1; i >= 0; i--)
		if (values[i]->form == VALUE_SUSPECT && values[i]->number == bottom - 1)
		{
			bottom--;
			below += values[i]->count;
		}
	if (has_zero && bottom <= -3)
		return -10;
	if (bottom == -top && (has_zero || top > 1))
		return (has_zero && top > 1) || below >= tally->answered / (has_zero ? 10 : 4) ? bottom : 0;
	return 0;
}

/* Among EU and APAC, or among countries, NA is a place. */
static bool
has_abbreviations(Kept *const *values, int n)
{
	int found = 0;

	for (int i = 0; i < n; i++)
		if (values[i]->form == VALUE_WORDS && values[i]->bytes != NULL)
		{
			size_t capitals = strspn(values[i]->bytes, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

			if (capitals < 2 || capitals > 5 || values[i]->bytes[capitals] != '\0' ||
				strcmp(values[i]->bytes, "YES") == 0 || strcmp(values[i]->bytes, "TRUE") == 0)
				return false;
			found++;
		}
	return found >= 2;
}

/*
 * A value with a label is an answer. But where the ordinary numbers have no labels, as with ages,
 * only a label such as "97 or more" says so.
 */
static bool
is_labelled_answer(const Tally *tally, double number)
{
	const char *label = declared_label(&tally->declared, NULL, number);

	return label != NULL &&
		   (tally->numbers.n <= Max(MOST_POINTS, 2 * tally->declared.categories->n) ||
			strpbrk(label, "0123456789") != NULL);
}

void
mark_codes(const Tally *tally, Kept *const *values, int n, bool *is_code)
{
	Extreme top = tally->high;
	bool abbreviated = has_abbreviations(values, n);
	bool is_worded = tally->forms[VALUE_WORDS] > 0 && tally->forms[VALUE_NUMBER] == 0;
	double bottom;

	mark_high_codes(tally, values, n, is_code, &top);
	bottom = top.count > 0 ? lowest_answer(tally, values, n, top.number) : -INFINITY;
	for (int i = 0; i < n; i++)
	{
		const Kept *value = values[i];

		/* Qualtrics writes -99 among worded answers for a question that was seen and skipped. */
		bool is_among_words = is_worded && (value->number < 0 || value->number > 90);

		if (value->form == VALUE_SUSPECT)
			is_code[i] = (is_code[i] || value->number < bottom || is_among_words) &&
						 !is_labelled_answer(tally, value->number);
		else if (value->form == VALUE_REFUSAL)
			is_code[i] = !(abbreviated &&
						   (strcmp(value->bytes, "NA") == 0 || strcmp(value->bytes, "DK") == 0));
		else
			is_code[i] =
				value->form == VALUE_DECLARED || (value->form == VALUE_HEADER && value->count == 1);
	}
}
