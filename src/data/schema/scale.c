/*
 * Ordering states as they were declared, or else by the numbers in their labels.
 */
#include "data/schema/scale.h"

#define DIGITS "0123456789"

/* A label's first two numbers. One alone is both, so "Under 40" comes before "40-75". */
typedef struct Band
{
	double low;
	double high;
	int code;
} Band;

/* The text must start with a digit. A comma before three digits separates thousands. */
static double
take_number(const char **text)
{
	const char *next = *text;
	double number = 0;
	double unit = 1;

	for (; isdigit((unsigned char) *next) || (*next == ',' && strspn(next + 1, DIGITS) == 3);
		 next++)
		if (*next != ',')
			number = 10 * number + (*next - '0');
	if (*next == '.' || *next == ',')
		for (next++; isdigit((unsigned char) *next); next++)
		{
			unit /= 10;
			number += unit * (*next - '0');
		}
	*text = next;
	return number;
}

/* Only a label's first character can be a minus sign; any later dash joins a range. */
static bool
read_band(const char *label, Band *band)
{
	const char *text = strpbrk(label, DIGITS);
	const char *start = label_trim(span_of(label)).data;
	int sign;

	if (text == NULL)
		return false;
	sign = *start == '-' && text == start + 1 ? -1 : 1;
	band->low = sign * take_number(&text);
	text = strpbrk(text, DIGITS);
	band->high = text != NULL ? take_number(&text) : band->low;
	return true;
}

static int
compare_bands(const void *a, const void *b)
{
	const Band *x = a;
	const Band *y = b;

	if (x->low != y->low)
		return x->low < y->low ? -1 : 1;
	if (x->high != y->high)
		return x->high < y->high ? -1 : 1;
	return x->code - y->code;
}

/* Most labels must have a number. The rest, such as "Don't know", lie off the scale. */
static int
order_by_labels(const Variable *var, int *codes)
{
	Band *bands = new_array(Band, var->n_states);
	int n = 0;

	for (int s = 0; s < var->n_states; s++)
		if (read_band(var->states[s], &bands[n]))
			bands[n++].code = s;
	qsort(bands, n, sizeof(Band), compare_bands);
	for (int i = 0; i < n; i++)
		codes[i] = bands[i].code;
	pfree(bands);
	return 2 * n > var->n_states ? n : 0;
}

int
variable_scale(const Variable *var, int *codes)
{
	int n = 0;

	/* To list a column in option "categorical" is to say that its numbers are only names. */
	if (var->order != ORDER_DECLARED && !var->unconfirmed && !var->missing_as_state)
		return 0;
	if (var->order != ORDER_DECLARED && var->order != ORDER_DATE)
		return order_by_labels(var, codes);
	for (int s = 0; s < var->n_states; s++)
		if (strcmp(var->states[s], MISSING_LABEL) != 0)
			codes[n++] = s;
	return n;
}
