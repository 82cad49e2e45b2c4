/*
 * The text of a state. Nothing here depends on the database's locale.
 */
#include "data/schema/label.h"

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

/* What cannot be converted, as in SQL_ASCII, stays as it is. */
Span
label_in_utf8(Span label)
{
	int encoding = GetDatabaseEncoding();
	int ascii = 0;
	int64 room = (int64) label.length * MAX_CONVERSION_GROWTH + 1;
	Oid conversion;
	char *converted;

	if (encoding == PG_UTF8)
		return label;
	while (ascii < label.length && !IS_HIGHBIT_SET(label.data[ascii]))
		ascii++;
	if (ascii == label.length || !AllocSizeIsValid(room))
		return label;
	conversion = FindDefaultConversionProc(encoding, PG_UTF8);
	if (!OidIsValid(conversion))
		return label;
	converted = palloc(room);
	if (pg_do_encoding_conversion_buf(
			conversion, encoding, PG_UTF8, (unsigned char *) unconstify(char *, label.data),
			label.length, (unsigned char *) converted, (int) room, true) < label.length)
		return label;
	return span_of(converted);
}

/* Spreadsheets pad cells with U+00A0. SQL_ASCII is taken to hold UTF-8. */
static Span
no_break_space(void)
{
	switch (GetDatabaseEncoding())
	{
		case PG_UTF8:
		case PG_SQL_ASCII:
			return span_of("\xC2\xA0");
		case PG_KOI8R:
		case PG_KOI8U:
			return span_of("\x9A");
		case PG_WIN866:
			return span_of("\xFF");
		default:
			return span_of(pg_database_encoding_max_length() == 1 ? "\xA0" : "");
	}
}

/* The bytes of the white space that starts or ends the label, which is not empty; or 0. */
static inline int
space_at(Span label, bool at_end)
{
	char c = label.data[at_end ? label.length - 1 : 0];
	Span space;

	if (!IS_HIGHBIT_SET(c))
		return is_space(c);
	space = no_break_space();
	if (space.length > label.length ||
		memcmp(label.data + (at_end ? label.length - space.length : 0), space.data, space.length) !=
			0)
		return 0;
	return space.length;
}

Span
label_trim(Span label)
{
	int n;

	while (label.length > 0 && (n = space_at(label, false)) > 0)
		label = (Span){label.data + n, label.length - n};
	while (label.length > 0 && (n = space_at(label, true)) > 0)
		label.length -= n;
	return label;
}

static Oid
root_collation(Span label)
{
	Oid collation =
		get_collation_oid(list_make2(makeString("pg_catalog"), makeString("und-x-icu")), true);

	if (!OidIsValid(collation))
		unsupported(
			errmsg("option \"normalize\" cannot lower the case of \"%s\" in this database",
				   clipped(span_string(label))),
			errhint("Past ASCII it needs a server built with ICU, and an encoding that ICU knows, "
					"unlike SQL_ASCII. Clean the labels in a view instead."));
	return collation;
}

/* Trims, and lowers the case: of all letters by ICU's root locale, or else of ASCII alone. */
Span
label_fold(Span label, bool unicode)
{
	label = label_trim(label);
	for (int i = 0; unicode && i < label.length; i++)
		if (IS_HIGHBIT_SET(label.data[i]))
			return span_of(str_tolower(label.data, label.length, root_collation(label)));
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
	/*
	 * Equal sort keys, as of dates in one year or of integers too long for a double, are decided by
	 * the digits.
	 */
	return x < 0 && order != ORDER_DATE ? strcmp(b, a) : strcmp(a, b);
}
