/*
 * Parts of error messages.
 */
#include "base/base.h"

#include "common/shortest_dec.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/varlena.h"

#define CLIPPED_BYTES 80
#define NAMES_LISTED 12
#define SHORT_WORD 4

/* Reports a stored value that breaks its format. */
void
bad_value(const char *format, ...)
{
	char cause[1024];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	cause[pg_mbcliplen(cause, Min(length, (int) sizeof(cause) - 1), sizeof(cause) - 8)] = '\0';
	bad_argument(errmsg("invalid model: %s", cause),
				 errhint("Take the value from a learner, or write its tables with bayes.cpt and "
						 "bayes.assemble."));
}

/* A user's text, cut to a length that suits a message. */
const char *
clipped(const char *label)
{
	int length = (int) strnlen(label, 2 * (size_t) CLIPPED_BYTES);

	if (length <= CLIPPED_BYTES)
		return label;
	return psprintf("%.*s...", pg_mbcliplen(label, length, CLIPPED_BYTES), label);
}

/* The shortest text that reads back as x, whatever extra_float_digits says. */
char *
number_text(double x)
{
	return double_to_shortest_decimal(x == 0 ? 0 : x);
}

static char *
lowered(const char *word)
{
	char *copy = pstrdup(clipped(word));

	for (char *c = copy; *c != '\0'; c++)
		*c = (char) pg_ascii_tolower((unsigned char) *c);
	return copy;
}

/* Two edits turn one short word into another, as "net" into "dot", unless they only swap letters.
 */
static bool
is_slip(const char *typed, const char *name, int distance)
{
	size_t length = strlen(typed);

	if (length > SHORT_WORD || distance < 2 || strncmp(typed, name, length) == 0)
		return distance < (int) length;
	return strlen(name) == length && strspn(typed, name) == length && strspn(name, typed) == length;
}

/* An errhint that offers the known name nearest to a word, or else lists the first few. */
int
errhint_nearest(const char *word, const char *const *known, int n, const char *plural)
{
	const char *typed = lowered(word);
	int length = (int) strlen(typed);
	int least = Max(2, length / 2) + 1;
	int nearest = -1;
	StringInfoData list;

	for (int i = 0; i < Min(n, MAX_VARIABLES); i++)
	{
		char *name = lowered(known[i]);
		int distance = varstr_levenshtein(typed, length, name, (int) strlen(name), 1, 1, 1, true);

		if (distance < least && is_slip(typed, name, distance))
		{
			least = distance;
			nearest = i;
		}
		pfree(name);
	}
	if (nearest >= 0)
		return errhint("Did you mean \"%s\"?", clipped(known[nearest]));
	if (n == 0)
		return errhint("There are no %s.", plural);

	initStringInfo(&list);
	for (int i = 0; i < Min(n, NAMES_LISTED); i++)
		appendStringInfo(&list, "%s\"%s\"", i > 0 ? ", " : "", clipped(known[i]));
	return errhint("The %s are %s%s.", plural, list.data, n > NAMES_LISTED ? " and more" : "");
}
