/*
 * A column's entry in the codebook: its values, parted into answers and codes, and its findings.
 */
#include "assess/codebook/codebook.h"

#include "assess/codebook/phrases.h"
#include "lib/stringinfo.h"

#define MOST_LISTED 12

static int
compare_values(const void *a, const void *b)
{
	const Kept *x = *(Kept *const *) a;
	const Kept *y = *(Kept *const *) b;

	if (isnan(x->number) != isnan(y->number))
		return isnan(x->number) ? 1 : -1;
	if (x->number < y->number || x->number > y->number)
		return x->number < y->number ? -1 : 1;
	if ((x->bytes == NULL) != (y->bytes == NULL))
		return x->bytes == NULL ? 1 : -1;
	if (x->bytes != NULL && strcmp(x->bytes, y->bytes) != 0)
		return strcmp(x->bytes, y->bytes);
	return (x->hash > y->hash) - (x->hash < y->hash);
}

static Kept **
sorted_values(const Tally *tally, int *n)
{
	const Distinct *parts[] = {&tally->numbers, &tally->words, &tally->codes};
	Kept **values = new_array(Kept *, tally->numbers.n + tally->words.n + tally->codes.n);

	*n = 0;
	for (size_t i = 0; i < lengthof(parts); i++)
	{
		Kept **part = distinct_list(parts[i]);

		memcpy(values + *n, part, parts[i]->n * sizeof(Kept *));
		*n += parts[i]->n;
		pfree(part);
	}
	qsort(values, *n, sizeof(Kept *), compare_values);
	return values;
}

void
entry_init(Entry *entry, const Tally *tally)
{
	int n;
	Kept **values = sorted_values(tally, &n);
	bool *is_code = new_array(bool, n);
	bool has_numbers = tally->forms[VALUE_NUMBER] > 0;

	*entry = (Entry){.tally = tally,
					 .hints = name_words(tally->name),
					 .answers = values,
					 .codes = new_array(Kept *, tally->codes.n),
					 .cells = (double) tally->answered,
					 .number_cells = (double) tally->forms[VALUE_NUMBER],
					 .low = has_numbers ? tally->low.number : INFINITY,
					 .high = has_numbers ? tally->high.number : -INFINITY};
	mark_codes(tally, values, n, is_code);
	for (int i = 0; i < n; i++)
	{
		Kept *value = values[i];

		if (is_code[i])
		{
			entry->codes[entry->n_codes++] = value;
			entry->cells -= (double) value->count;
			continue;
		}
		entry->answers[entry->n_answers++] = value;
		if (value->form != VALUE_SUSPECT)
			continue;
		entry->number_cells += (double) value->count;
		entry->low = fmin(entry->low, value->number);
		entry->high = fmax(entry->high, value->number);
	}
	entry->distinct = tally_distinct(tally) - entry->n_codes;
}

Finding *
entry_add(Entry *entry, const char *name, Remedy remedy, const char *advice)
{
	Finding *finding = new_object(Finding);

	*finding = (Finding){name, advice, remedy};
	entry->findings = lappend(entry->findings, finding);
	return finding;
}

/* The one way in which a column is dropped. */
Finding *
entry_exclude(Entry *entry, const char *name, const char *reason)
{
	if (entry->is_target)
		return entry_add(entry, name, REMEDY_NONE,
						 psprintf("%s It is kept, because it is the target.", reason));
	entry->is_settled = true;
	return entry_add(entry, name, REMEDY_EXCLUDE, psprintf("%s It is left out.", reason));
}

/* Whether its name, without spaces, is one of these phrases. */
bool
entry_is_named(const Entry *entry, const char *names)
{
	char *joined = palloc0(strlen(entry->hints) + 2);
	int n = 0;

	for (const char *c = entry->hints; *c != '\0'; c++)
		if (*c != ' ')
			joined[n++] = *c;
	joined[n] = ' ';
	return phrase_index(joined, names) >= 0;
}

/* Whether its whole numbers are names, as postcodes are. Only the column's name can show that. */
bool
entry_is_numbered_name(const Entry *entry)
{
	const char *last = entry->hints;

	for (const char *c = last; *c != '\0'; c++)
		if (c[0] == ' ' && c[1] != '\0')
			last = c + 1;

	/* With few values it may be a scale, as "party_id" is. */
	return entry->distinct > MOST_POINTS && !entry->tally->has_fractions &&
		   phrase_index(last, "id|code|zip|zipcode|postcode|fips|") >= 0;
}

const char *
value_text(const Kept *value)
{
	return value->bytes != NULL ? value->bytes : number_text(value->number);
}

Json *
value_list(Kept *const *values, int n)
{
	Json *list = json_new_array();

	for (int i = 0; i < n; i++)
		json_append(list, values[i]->bytes == NULL && isfinite(values[i]->number)
							  ? json_number(values[i]->number)
							  : json_string(value_text(values[i])));
	return list;
}

/* Labels for a sentence. */
const char *
listed(const Json *labels)
{
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < Min(labels->n, MOST_LISTED); i++)
	{
		const Json *label = labels->items[i];

		appendStringInfoString(&text, i > 0 ? ", " : "");
		if (label->kind == JSON_NUMBER)
			appendStringInfoString(&text, number_text(label->number));
		else
			appendStringInfo(&text, "\"%s\"", clipped(label->text));
	}
	if (labels->n > MOST_LISTED)
		appendStringInfo(&text, " and %d more", labels->n - MOST_LISTED);
	return pstrdup(text.data);
}
