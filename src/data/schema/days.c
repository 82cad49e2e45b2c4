/*
 * Dates and timestamps as numbers of days, and their ISO text.
 */
#include "data/schema/days.h"

#include "base/json.h"
#include "utils/datetime.h"

#define DAYS_TO_POSTGRES_EPOCH (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)
#define LAST_YEAR 9999

double
days_of_date(DateADT date)
{
	if (DATE_NOT_FINITE(date))
		return DATE_IS_NOBEGIN(date) ? -INFINITY : INFINITY;
	return (double) date + DAYS_TO_POSTGRES_EPOCH;
}

double
days_of_timestamp(Timestamp timestamp)
{
	int64 whole = timestamp / USECS_PER_DAY + DAYS_TO_POSTGRES_EPOCH;

	if (TIMESTAMP_NOT_FINITE(timestamp))
		return TIMESTAMP_IS_NOBEGIN(timestamp) ? -INFINITY : INFINITY;
	return (double) whole + (double) (timestamp % USECS_PER_DAY) / USECS_PER_DAY;
}

/* Each of these steps over what it expects, if that comes next. */
static bool
take_one_of(const char **text, const char *characters)
{
	if (**text == '\0' || strchr(characters, **text) == NULL)
		return false;
	(*text)++;
	return true;
}

static bool
take_digits(const char **text, size_t n, int highest, int *number)
{
	if (strspn(*text, "0123456789") < n)
		return false;
	for (*number = 0; n > 0; n--)
		*number = 10 * *number + *(*text)++ - '0';
	return *number <= highest;
}

/* Hours, then any minutes, seconds and fraction. It serves for a zone's offset too. */
static bool
take_clock(const char **text, int64 *microseconds)
{
	int64 unit = USECS_PER_HOUR;
	int number;

	if (!take_digits(text, 2, HOURS_PER_DAY - 1, &number))
		return false;
	*microseconds = number * unit;
	while (unit > USECS_PER_SEC && (take_one_of(text, ":") || isdigit((unsigned char) **text)))
	{
		if (!take_digits(text, 2, SECS_PER_MINUTE - 1, &number))
			return false;
		unit /= SECS_PER_MINUTE;
		*microseconds += number * unit;
	}
	if (unit == USECS_PER_SEC && take_one_of(text, "."))
		for (unit /= 10; take_digits(text, 1, 9, &number); unit /= 10)
			*microseconds += number * unit;
	return true;
}

/*
 * Whether the whole label is an ISO 8601 date, with or without a time and a zone, or an infinity.
 * The server's own parser would take "today", and read 01/02/03 by DateStyle.
 */
bool
label_days(Span label, double *days)
{
	const char *text = span_string(label_trim(label));
	int64 time = 0;
	int64 offset = 0;
	int year;
	int month;
	int day;

	if (label_number(label, days))
		return !isfinite(*days);
	if (!take_digits(&text, 4, LAST_YEAR, &year) || !take_one_of(&text, "-") ||
		!take_digits(&text, 2, MONTHS_PER_YEAR, &month) || month == 0 || !take_one_of(&text, "-") ||
		!take_digits(&text, 2, day_tab[isleap(year)][month - 1], &day) || day == 0)
		return false;
	if (take_one_of(&text, "Tt "))
	{
		bool is_east;

		if (!take_clock(&text, &time))
			return false;
		take_one_of(&text, " ");
		is_east = *text == '+';
		if (!take_one_of(&text, "Zz") && take_one_of(&text, "+-") && !take_clock(&text, &offset))
			return false;
		time += is_east ? -offset : offset;
	}
	*days =
		days_of_timestamp((date2j(year, month, day) - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY + time);
	return *text == '\0';
}

/* To the second, and without the time at midnight. Beyond the years 1 to 9999, the bare number. */
const char *
days_text(double days)
{
	double seconds = rint(days * SECS_PER_DAY);
	double whole = floor(seconds / SECS_PER_DAY);
	double julian = whole + UNIX_EPOCH_JDATE;
	int time;
	int year;
	int month;
	int day;

	if (!(julian >= date2j(1, 1, 1) && julian <= date2j(LAST_YEAR, MONTHS_PER_YEAR, 31)))
		return number_text(days);
	j2date((int) julian, &year, &month, &day);
	time = (int) (seconds - whole * SECS_PER_DAY);
	if (time == 0)
		return psprintf("%04d-%02d-%02d", year, month, day);
	return psprintf("%04d-%02d-%02d %02d:%02d:%02d", year, month, day, time / SECS_PER_HOUR,
					time / SECS_PER_MINUTE % MINS_PER_HOUR, time % SECS_PER_MINUTE);
}
