/*
 * The text of a state. Nothing here depends on the database's locale.
 */
#include "data/label.h"

#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "nodes/value.h"
#include "utils/formatting.h"

const char *const order_names[N_ORDERS] = {"text", "number", "date", "mixed", "declared"};

static bool
is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool
is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Spreadsheets pad cells with U+00A0. */
static bool
is_no_break_space(const char *bytes)
{
	return memcmp(bytes, "\xC2\xA0", 2) == 0 && GetDatabaseEncoding() == PG_UTF8;
}

Span
label_trim(Span label)
{
	const char *start = label.data;
	const char *end = start + label.length;

	while (start < end && (is_space(*start) || (end - start >= 2 && is_no_break_space(start))))
		start += is_space(*start) ? 1 : 2;
	while (start < end && (is_space(end[-1]) || (end - start >= 2 && is_no_break_space(end - 2))))
		end -= is_space(end[-1]) ? 1 : 2;
	return (Span){start, (int) (end - start)};
}

/* Trims, and lowers the case: of all letters by ICU's root locale, or else of ASCII alone. */
Span
label_fold(Span label, bool unicode)
{
	label = label_trim(label);
	for (int i = 0; unicode && i < label.length; i++)
		if (IS_HIGHBIT_SET(label.data[i]))
		{
			List *name = list_make2(makeString("pg_catalog"), makeString("und-x-icu"));

			return span_of(str_tolower(label.data, label.length, get_collation_oid(name, false)));
		}
	return (Span){asc_tolower(label.data, label.length), label.length};
}

/* Drops the zeros that end a plain decimal: 1.50 becomes 1.5, and 2.0 becomes 2. */
Span
label_without_zeros(Span label)
{
	int points = 0;

	for (int i = 0; i < label.length; i++)
	{
		if (label.data[i] == '.' && i > 0)
			points++;
		else if (!is_digit(label.data[i]) && !(i == 0 && label.data[i] == '-'))
			return label;
	}
	if (points != 1)
		return label;
	while (label.data[label.length - 1] == '0')
		label.length--;
	if (label.data[label.length - 1] == '.')
		label.length--;
	return label;
}

/* Whether the whole label reads as a number, which may be infinite or NaN. */
bool
label_number(Span label, double *number)
{
	char *digits = span_string(label_trim(label));
	char *end;
	bool valid;

	*number = strtod(digits, &end);
	valid = end != digits && *end == '\0' && strpbrk(digits, "xX") == NULL;
	pfree(digits);
	return valid;
}

/* A number that sorts as the label does, or NaN if it has none. */
static double
sort_key(const char *label, StateOrder order)
{
	double key;
	char *rest;

	if (label_number(span_of(label), &key))
		return key;
	if (order != ORDER_DATE)
		return NAN;
	key = (double) strtol(label, &rest, 10);
	return strstr(rest, "BC") != NULL ? -key : key;
}

int
label_compare(const char *a, const char *b, StateOrder order)
{
	int missing = (strcmp(a, MISSING_LABEL) == 0) - (strcmp(b, MISSING_LABEL) == 0);
	double x;
	double y;

	if (missing != 0 || order == ORDER_DECLARED)
		return missing;
	if (order == ORDER_TEXT)
		return strcmp(a, b);

	x = sort_key(a, order);
	y = sort_key(b, order);
	if (isnan(x) != isnan(y))
		return isnan(x) ? 1 : -1;
	if (x < y || x > y)
		return x < y ? -1 : 1;
	/* Dates in one year, and integers too long for a double, differ in their digits. */
	return x < 0 && order != ORDER_DATE ? strcmp(b, a) : strcmp(a, b);
}
