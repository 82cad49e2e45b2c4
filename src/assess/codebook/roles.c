/*
 * Columns that cannot be variables as they stand: identifiers, times, open answers and the like.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"
#include "catalog/pg_type.h"
#include "data/schema/selection.h"

/* With fewer answers, that none repeats may be chance. */
#define ENOUGH_ANSWERS 20
#define MANY_STATES 100
#define MOST_CHOICES 40

static double
share_of(const Entry *entry, ValueForm form)
{
	return (double) entry->tally->forms[form] / entry->cells;
}

/* Dates such as 20240131, or the seconds since 1970 or since SPSS's 1582, under a time's name. */
static bool
is_numbered_time(const Entry *entry)
{
	static const double ranges[][2] = {
		{19000101, 21001231}, {9e8, 4e9}, {9e11, 4e12}, {1e10, 1.6e10}};

	if (entry->number_cells < 0.9 * entry->cells ||
		!has_phrase(entry->hints, "date|time|timestamp|datetime|at|startdate|enddate|dob|"))
		return false;
	for (size_t i = 0; i < lengthof(ranges); i++)
		if (entry->low >= ranges[i][0] && entry->high <= ranges[i][1])
			return true;
	return false;
}

static bool
find_type(Entry *entry)
{
	const CellType *type = &entry->tally->type;
	bool is_text = type->form == CELL_TEXT || type->form == CELL_PADDED;

	if (cell_is_time(type) || type->base == TIMEOID || type->base == TIMETZOID ||
		share_of(entry, VALUE_TIME) >= 0.8 || is_numbered_time(entry))
		return entry_exclude(entry, "timestamp",
							 "Dates or times. To learn from them, add a column with the month, the "
							 "weekday or a duration.");
	if (type->form == CELL_OTHER || (type->is_array && !is_text))
		return entry_exclude(entry, "unsupported_type",
							 type->is_array && type->form != CELL_OTHER
								 ? "An array, which a learner reads only if it is in \"sets\" or "
								   "\"words\"."
								 : "No learner reads this type. To use it, cast it in a view.");
	return false;
}

static double
share_with_spaces(const Entry *entry)
{
	double spaced = 0;

	for (int i = 0; i < entry->n_answers; i++)
		if (entry->answers[i]->bytes != NULL)
		{
			Span text = label_trim(span_of(entry->answers[i]->bytes));

			spaced += memchr(text.data, ' ', text.length) != NULL;
		}
	return spaced / entry->n_answers;
}

/* Distinct answers for each cell. Among the values kept, this is surer than from their estimate. */
static double
uniqueness(const Entry *entry)
{
	double cells = 0;

	for (int i = 0; i < entry->n_answers; i++)
		cells += (double) entry->answers[i]->count;
	return entry->n_answers / cells;
}

static bool
is_identifier(const Entry *entry, double rows)
{
	const Tally *tally = entry->tally;
	double unique = uniqueness(entry);
	bool is_named = has_phrase(entry->hints, "id|uid|uuid|guid|respid|caseid|respondentid|"
											 "responseid|userid|hhid|serial|seqn|email|ip|"
											 "ipaddress|phone|");
	bool ends_in_id = strstr(entry->hints, "id ") != NULL;

	if (tally->has_fractions && entry->number_cells > entry->cells / 2)
		return false;
	if ((is_named || tally->type.form == CELL_UUID) &&
		(entry->distinct > MANY_STATES || (unique > 0.5 && entry->distinct >= ENOUGH_ANSWERS) ||
		 (entry->distinct == rows && rows > 2)))
		return true;
	if (entry->cells < ENOUGH_ANSWERS || unique < 0.98 || entry->cells < rows / 2)
		return false;
	if (entry->number_cells < 0.9 * entry->cells)
		return share_of(entry, VALUE_FORMATTED) < 0.9 && share_with_spaces(entry) < 0.1;

	/*
	 * Amounts can all differ too, but would repeat in so narrow a range, and seldom are all long
	 * and of like size.
	 */
	return ends_in_id || entry->high - entry->low < 5 * entry->cells ||
		   (entry->low >= 1e6 && entry->high < 2 * entry->low);
}

/* The separator, if the answers are a few choices in many combinations. */
static const char *
choice_separator(const Entry *entry)
{
	static const char *const separators[] = {";", "|", ","};

	for (size_t s = 0; s < lengthof(separators); s++)
	{
		Dictionary choices;
		int most = 0;

		dictionary_init(&choices, CurrentMemoryContext);
		for (int i = 0; i < entry->n_answers && choices.n <= MOST_CHOICES; i++)
		{
			const char *rest = entry->answers[i]->bytes;

			for (int n = 1; entry->answers[i]->form != VALUE_LONG && *rest != '\0'; n++)
			{
				int length = (int) strcspn(rest, separators[s]);
				Span choice = label_trim((Span){rest, length});

				if (dictionary_find(&choices, choice) < 0)
					dictionary_add(&choices, choice);
				rest += length + (rest[length] != '\0');
				most = Max(most, n);
			}
		}
		if (most >= 3 && choices.n <= MOST_CHOICES && 1.5 * choices.n <= entry->n_answers)
			return separators[s];
	}
	return NULL;
}

static bool
find_choices(Entry *entry)
{
	const char *separator = choice_separator(entry);
	const char *advice;

	if (separator == NULL)
		return false;
	advice = psprintf("Several choices in one cell. Split them at \"%s\" with string_to_array in a "
					  "view, and list the column in \"sets\".",
					  separator);
	if (entry->distinct > MOST_CHOICES)
		return entry_exclude(entry, "multiple_choice", advice);
	return entry_add(entry, "multiple_choice", REMEDY_NONE, advice);
}

/* Short comments repeat, so the name must say what they are, and not that they have been coded. */
static bool
is_comment(const Entry *entry)
{
	return has_phrase(entry->hints, "comment|comments|verbatim|feedback|remarks|open ended|") &&
		   !has_phrase(entry->hints, "code|coded|category|topic|theme|type|") &&
		   entry->distinct >= ENOUGH_ANSWERS && share_with_spaces(entry) >= 0.5;
}

static bool
is_free_text(const Entry *entry, double rows)
{
	static const char hints[] = "specify|text|open ended|oe|verbatim|comment|comments|describe|"
								"explain|other|";
	const char *label = entry->tally->label;
	double unique = entry->distinct / entry->cells;
	double singles = 0;

	for (int i = 0; i < entry->n_answers; i++)
		singles += entry->answers[i]->count == 1;
	singles /= entry->n_answers;
	if (entry->distinct < 2 || entry->number_cells > entry->cells / 2 || singles < 0.5)
		return false;
	if (has_phrase(entry->hints, hints) || (label != NULL && has_phrase(plain_words(label), hints)))
		return unique >= 0.1 && (entry->distinct >= 10 || entry->cells < rows / 2);
	if (entry->cells < rows / 5 && unique >= 0.6)
		return entry->distinct >= 3;
	return entry->distinct >= ENOUGH_ANSWERS && unique >= 0.3;
}

/* What only a column of text can be. */
static void
find_text_role(Entry *entry, double rows)
{
	double formatted = share_of(entry, VALUE_FORMATTED);

	if (find_choices(entry))
		return;
	if (formatted > 0.02 && formatted + entry->number_cells / entry->cells >= 0.9 &&
		entry->distinct >= ENOUGH_ANSWERS)
		entry_exclude(entry, "number",
					  "Numbers with decimal commas, separators or units, which no learner reads. "
					  "Convert them in a view, as with replace(x, ',', '.')::float8.");
	else if (is_comment(entry) || is_free_text(entry, rows))
		entry_exclude(entry, "free_text",
					  "Open answers. To learn from them, apply to_tsvector in a view.");
}

static bool
has_too_many_states(const Entry *entry)
{
	const Tally *tally = entry->tally;

	if (tally->type.form == CELL_ENUM || (tally_is_number(tally) && !entry_is_numbered_name(entry)))
		return false;
	return entry->distinct >= DEFAULT_MAX_STATES ||
		   (entry->distinct > MANY_STATES && entry->cells < 5 * entry->distinct);
}

void
find_role(Entry *entry, double rows)
{
	const Tally *tally = entry->tally;
	int before = list_length(entry->findings);

	if (tally->is_key)
		entry_exclude(entry, "identifier", "The table's primary key.");
	else if (find_type(entry) || tally->type.is_array || tally->type.form == CELL_TSVECTOR)
		return;
	else if (is_identifier(entry, rows))
		entry_exclude(entry, "identifier", "Its values name rows, and describe nothing.");
	else if (tally_is_text(tally) && !entry->is_measured)
		find_text_role(entry, rows);
	if (list_length(entry->findings) == before && !entry->is_measured && has_too_many_states(entry))
		entry_exclude(entry, "many_states",
					  "Too many different values to learn from. Group them in a view.");
}
